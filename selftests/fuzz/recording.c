// SPDX-License-Identifier: GPL-2.0-only
// runs: 2500
// options: -max_len=4096 -detect_leaks=0
/*
 * Any bytes as a recording, through each view and export. An input's first byte chooses the view and
 * its second the options. The rest is the records, which are framed here, or else the file itself.
 * Leaks are looked for only at the end, since every refusal would set off a search.
 * Its sources are listed in selftests/trace/build.mk.
 */
#include <assert.h>
#include <time.h>
#include <zstd.h>

#include "harness/fuzz.h"
/* For their state, which has to be forgotten between runs. */
#include "tool/main.c"	/* NOLINT(bugprone-suspicious-include) */
#include "tool/trace/input.c"	/* NOLINT(bugprone-suspicious-include) */

#define LONGEST		8192
#define NEW_FRAME	"\xfe\xfe"

#define AS_FILE		(1 << 0)
#define CUT_OFF		(1 << 1)

static const char *const views[][4] = {
	{ "report" },
	{ "sched", "latency", "--merge" },
	{ "sched", "map" },
	{ "sched", "script" },
	{ "sched", "replay", "-r1" },
	{ "sched", "-D" },
	{ "export", "--format=perfetto" },
	{ "export", "--format=perfetto", "--step=1000" },
	{ "export", "--format=csv" },
	{ "export", "--format=csv", "--step=1" },
	{ "export", "--format=svg" },
};

/* By the bits after CUT_OFF. */
static const char *const flags[] = { "-v", "-d0", "-egfx", "--time=30%,60%" };

/* So that a replay does not take as long as its recording. */
int clock_nanosleep(clockid_t clock, int how, const struct timespec *until, struct timespec *left)
{
	return 0;
}

static void run_afresh(void *argument)
{
	char **argv = argument;
	int argc = 0;

	free(devices.list);
	free(engines.list);
	devices = (struct names){};
	engines = devices;
	start = (struct moment){};
	stop = start;
	verbose = false;
	dump = false;
	path = NULL;
	running_command = NULL;
	while (argv[argc])
		argc++;
	dispatch(argc, argv);
}

static size_t frame(uint8_t *file, size_t room, const uint8_t *records, size_t size)
{
	static const uint8_t header[HEADER_SIZE] = HEADER_MAGIC "\1";
	size_t used = HEADER_SIZE;

	memcpy(file, header, HEADER_SIZE);
	while (size) {
		const uint8_t *mark = memmem(records, size, NEW_FRAME, strlen(NEW_FRAME));
		size_t length = mark ? (size_t)(mark - records) : size;
		size_t packed = ZSTD_compress(file + used, room - used, records, length, 1);

		assert(!ZSTD_isError(packed));
		used += packed;
		length = MIN(length + strlen(NEW_FRAME), size);
		records += length;
		size -= length;
	}
	return used;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t file[16 * LONGEST];
	const char *argv[16] = { "gpubusy" }, **next = argv + 1;
	size_t length = size - 2;

	if (size < 2 || size > LONGEST)
		return 0;
	for (const char *const *word = views[data[0] % ARRAY_SIZE(views)]; *word; word++)
		*next++ = *word;
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (data[1] >> (2 + i) & 1)
			*next++ = flags[i];
	}
	if (data[1] & AS_FILE)
		memcpy(file, data + 2, length);
	else
		length = frame(file, sizeof(file) - MAGIC_SIZE, data + 2, length);
	if (!(data[1] & CUT_OFF))
		length = (uint8_t *)mempcpy(file + length, TRAILER, MAGIC_SIZE) - file;
	*next++ = "-i";
	*next = fuzz_file(file, length);
	fuzz_accepts(run_afresh, argv);
	/* It was not the command line that was refused. */
	assert(path);
	return 0;
}
