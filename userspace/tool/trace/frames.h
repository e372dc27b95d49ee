/* SPDX-License-Identifier: GPL-2.0-only */
/* The container of a recording: its header, frames, records and fields. Errors are fatal. */
#ifndef TRACE_FRAMES_H
#define TRACE_FRAMES_H

#include <sys/types.h>
#include <zstd.h>

#include "format.h"

/* What frames hold, so that a pass can leave out those that it has no use for. GPUs share bits. */
#define HOLDS_JOBS		UINT64_C(1)
#define HOLDS_SAMPLES(gpu)	(UINT64_C(2) << 2 * ((gpu) % 31))
#define HOLDS_NOTES(gpu)	(UINT64_C(4) << 2 * ((gpu) % 31))
#define HOLDS_ANYTHING		UINT64_MAX

/* The frames from the end of the extent before. */
struct extent {
	off_t end;
	uint64_t holds;
};

struct trace_file {
	char *name;
	int fd;
	bool force;		/* take a corrupt frame as the end, and ignore the budget */
	bool whole;		/* ends with the trailer */
	bool warned;
	unsigned int major, minor;
	mode_t mode;		/* of what was opened; 0 unless that is a regular file */
	off_t end;
	uint64_t budget;	/* what is left of it */
	struct extent *extents;
	size_t extent_count;
	ZSTD_DCtx *zstd;
};

/* One of any number of places in a file. */
struct records {
	struct trace_file *file;
	uint64_t wanted;		/* HOLDS_* */
	bool spends;			/* what it unpacks comes out of the budget */
	size_t extent;
	off_t frame, next_frame;
	ZSTD_inBuffer input;		/* its position is at next_frame */
	uint8_t *content;
	const uint8_t *content_end;
	const uint8_t *at, *end;	/* the fields of this record that are yet to be read */
	uint64_t type;
	uint64_t last_job_end;
};

/* PATH may be "-". What cannot seek is copied first, since readers make several passes. */
void trace_file_open(struct trace_file *file, const char *path, bool force);
void trace_file_close(struct trace_file *file);
/*
 * A file's budget follows its size, and bounds the time, memory and output that it can cause.
 * Refuses the file if COUNT things at this COST are over it.
 */
void trace_file_spend(struct trace_file *file, uint64_t count, uint64_t cost);

/* An unnamed file in $TMPDIR, or else /var/tmp. */
int scratch_file(void);
void scratch_write(int fd, const void *data, size_t size);

/* The first pass wants HOLDS_ANYTHING, and marks what it finds. Any pass may get more than it wants. */
void records_open(struct records *records, struct trace_file *file, uint64_t wanted);
bool records_next(struct records *records);
void records_mark(const struct records *records, uint64_t holds);
void records_close(struct records *records);

__attribute__((noreturn)) void records_invalid(const struct records *records, const char *why);
const uint8_t *get_bytes(struct records *records, size_t size);
/* Returns a copy of at most LONGEST bytes that is safe to print, for the caller to free. */
char *get_string(struct records *records, size_t longest);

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
