// SPDX-License-Identifier: GPL-2.0-only
// sources: userspace/tool/top/settings.c userspace/tool/text.c
// runs: 4000
/* Any bytes as top's settings file and as umr's. What is accepted must survive being saved. */
#include <assert.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/fuzz.h"
#include "tool.h"
#include "top/settings.h"

struct attempt {
	bool as_umr;
	struct settings settings;
};

static char *home;
static char *paths[2];

static void remove_home(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		unlink(paths[i]);
	rmdir(dirname(paths[0]));
	rmdir(home);
}

/* Saving shows where each file belongs. */
static void make_home(void)
{
	home = must(mkdtemp(must(strdup("/dev/shm/gpubusy-fuzz-XXXXXX"))));
	setenv("HOME", home, 1);
	setenv("XDG_CONFIG_HOME", home, 1);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		assert(!save_settings(&(struct settings){}, i, &paths[i]));
	atexit(remove_home);
}

static void load(void *argument)
{
	struct attempt *attempt = argument;

	load_settings(&attempt->settings, attempt->as_umr);
}

static void try_file(bool as_umr, const uint8_t *data, size_t size)
{
	struct attempt first = { .as_umr = as_umr }, again = first;
	FILE *file = must(fopen(paths[as_umr], "we"));
	char *path;

	fwrite(data, 1, size, file);
	assert(!fclose(file));
	if (!fuzz_accepts(load, &first))
		return;
	assert(!save_settings(&first.settings, as_umr, &path));
	free(path);
	load(&again);
	assert(!memcmp(first.settings.on, again.settings.on, sizeof(first.settings.on)));
	assert(first.settings.sort == again.settings.sort);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!paths[0])
		make_home();
	try_file(false, data, size);
	try_file(true, data, size);
	return 0;
}
