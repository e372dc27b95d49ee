/* SPDX-License-Identifier: GPL-2.0-only */
/* The container of a recording: its header, frames, records and fields. Errors are fatal. */
#ifndef TRACE_FRAMES_H
#define TRACE_FRAMES_H

#include <sys/types.h>
#include <zstd.h>

#include "format.h"

struct trace_file {
	char *name;
	int fd;
	bool force;		/* take a corrupt frame as the end */
	bool whole;		/* ends with the trailer */
	bool warned;
	unsigned int major, minor;
	off_t end;
	ZSTD_DCtx *zstd;
	uint8_t *compressed;
};

/* One of any number of places in a file. */
struct records {
	struct trace_file *file;
	off_t frame, next_frame;
	uint8_t *content;
	const uint8_t *content_end;
	const uint8_t *at, *end;	/* the fields of this record that are yet to be read */
	uint64_t type;
	uint64_t last_job_end;
};

/* PATH may be "-". What cannot seek is copied first, since readers make several passes. */
void trace_file_open(struct trace_file *file, const char *path, bool force);
void trace_file_close(struct trace_file *file);

/* An unnamed file in $TMPDIR, or else /var/tmp. */
int scratch_file(void);
void scratch_write(int fd, const void *data, size_t size);

void records_open(struct records *records, struct trace_file *file);
bool records_next(struct records *records);
void records_close(struct records *records);

__attribute__((noreturn)) void records_invalid(const struct records *records, const char *why);
const uint8_t *get_bytes(struct records *records, size_t size);
/* Returns a copy that is safe to print, for the caller to free. */
char *get_string(struct records *records);

static inline uint64_t get_number(struct records *records)
{
	const uint8_t *at = records->at;
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64 && at < records->end; shift += 7) {
		value |= (uint64_t)(*at & 0x7f) << shift;
		if (*at++ < 0x80) {
			records->at = at;
			return value;
		}
	}
	records_invalid(records, "a number is cut short or too long");
}

static inline uint64_t get_below(struct records *records, uint64_t limit, const char *why)
{
	uint64_t value = get_number(records);

	if (value >= limit)
		records_invalid(records, why);
	return value;
}

static inline uint32_t get_u32(struct records *records)
{
	return get_below(records, UINT64_C(1) << 32, "a number is over 32 bits");
}

static inline uint64_t get_time(struct records *records)
{
	return get_below(records, MAX_TIME, "a time is out of range");
}

#endif
