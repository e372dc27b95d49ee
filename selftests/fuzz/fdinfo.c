// SPDX-License-Identifier: GPL-2.0-only
// sources: userspace/lib/parse.c
// runs: 60000
// options: -max_len=8192
/* Any bytes as each text that the library parses: fdinfo, a cgroup, clock levels and pci.ids. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "harness/fuzz.h"
#include "lib/parse.h"

static void try_fdinfo(char *text)
{
	struct fdinfo info;

	parse_fdinfo(&info, text);
	assert(!(info.vram_bytes < 0) && !(info.system_bytes < 0) && !(info.visible_vram_bytes < 0));
	assert(info.classes.count <= MAX_CLASSES);
	for (unsigned int i = 0; i < info.classes.count; i++) {
		struct class_use *use = &info.classes.uses[i];

		assert(use->timed && use_of(&info.classes, use->name) == use);
		for (const char *c = use->name; *c; c++)
			assert(*c > ' ' && *c < 0x7f && !strchr("\"\\,<&", *c));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	const char *cgroup = parse_cgroup(text), *name;
	unsigned int mhz[MAX_CLOCK_LEVELS];
	size_t length;

	assert(!cgroup || !strchr(cgroup, '\n'));
	assert(parse_clock_levels(text, mhz) <= MAX_CLOCK_LEVELS);
	name = parse_pci_name((const char *)data, size, 0x1002, 0x665c, &length);
	assert(!name || (length && !memchr(name, '\n', length)));
	try_fdinfo(text);
	free(text);
	return 0;
}
