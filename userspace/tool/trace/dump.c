// SPDX-License-Identifier: GPL-2.0-only
/* -D: the records as they are stored. It needs no valid whole, so it helps with a damaged file. */
#include <inttypes.h>
#include <stdlib.h>

#include "input.h"

/* The record's name, then its fields: '$' marks a string. */
static const char *const layouts[RECORD_TYPES][11] = {
	[RECORD_INFO] = { "INFO", "$tool", "$kernel", "$command" },
	[RECORD_CLOCK] = { "CLOCK", "monotonic", "boottime", "realtime" },
	[RECORD_GPU] = { "GPU", "index", "$card", "$render", "$driver", "$address", "$model",
			 "$source", "sample_hz", "flags" },
	[RECORD_COUNTER] = { "COUNTER", "gpu", "$name", "$group", "kind", "flags", "engine", "word",
			     "mask" },
	[RECORD_OWNER] = { "OWNER", "pid", "$name", "cgroup", "$cgroup_path" },
	[RECORD_SAMPLES] = { "SAMPLES", "gpu", "begin", "length", "count", "words" },
	[RECORD_JOB] = { "JOB", "gpu", "engine", "ring", "flags", "owner", "context", "seqno",
			 "end_step", "run", "wait" },
	[RECORD_STATE] = { "STATE", "gpu", "time", "state" },
	[RECORD_RATE] = { "RATE", "gpu", "time", "hz" },
	[RECORD_LOST] = { "LOST", "gpu", "time", "samples", "jobs", "others" },
	[RECORD_TOTALS] = { "TOTALS", "gpu", "time", "measured", "count" },
	[RECORD_LEVEL] = { "LEVEL", "gpu", "time", "length", "counter", "value" },
};

static void dump_field(struct records *records, const char *field)
{
	if (*field == '$') {
		char *text = get_string(records, MAX_STRING);

		printf(" %s=\"%s\"", field + 1, text);
		free(text);
	} else {
		printf(" %s=%" PRIu64, field, get_number(records));
	}
}

static void dump_record(struct records *records)
{
	const char *const *layout = layouts[records->type < RECORD_TYPES ? records->type : 0];

	if (layout[0])
		printf("  %s", layout[0]);
	else
		printf("  UNKNOWN type=%" PRIu64, records->type);
	for (size_t i = 1; i < ARRAY_SIZE(layouts[0]) && layout[i]; i++)
		dump_field(records, layout[i]);
	if (records->at < records->end)
		printf(" +%td bytes", records->end - records->at);
	for (size_t i = 0; verbose && records->at + i < records->end; i++)
		printf("%s%02x", i % 32 ? " " : "\n    ", records->at[i]);
	putchar('\n');
}

void dump_recording(const char *path, bool force)
{
	struct trace_file file;
	struct records records;
	off_t frame = 0;

	trace_file_open(&file, path, force);
	printf("format %u.%u\n", file.major, file.minor);
	records_open(&records, &file, HOLDS_ANYTHING);
	while (records_next(&records)) {
		if (records.frame != frame)
			printf("frame at byte %lld: %lld bytes, holding %td\n",
			       (long long)records.frame,
			       (long long)(records.next_frame - records.frame),
			       records.content_end - records.content);
		frame = records.frame;
		dump_record(&records);
	}
	if (file.whole)
		puts("trailer");
	records_close(&records);
	trace_file_close(&file);
}
