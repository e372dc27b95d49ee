/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes the timed records of a recording, in the order of the file. */
#ifndef TRACE_CURSOR_H
#define TRACE_CURSOR_H

#include "recording.h"

enum event_type {
	EVENT_SUBMIT,
	EVENT_START,
	EVENT_END,
	EVENT_SAMPLE,
	/* The rest are notes. */
	EVENT_STATE,
	EVENT_RATE,
	EVENT_LOST,
	EVENT_TOTALS,
	EVENT_LEVEL,
};

struct event {
	enum event_type type;
	uint64_t time;
	const struct gpu *gpu;
	union {
		struct flight *flight;
		const struct sample *sample;
		uint32_t value;
		struct losses lost;
		struct level level;
		const struct totals *totals;
	};
};

struct sample_block {
	uint64_t begin, end;
	uint32_t count, word_count;
	struct plane {
		const uint8_t *bytes;
		uint32_t index_mask;	/* 0 if one byte stands for all */
	} planes[4 * (COLUMN_WORDS + MAX_WORDS)];
};

struct gpu *get_gpu(const struct recording *recording, struct records *records);
void get_job(const struct recording *recording, struct records *records, struct job *job);
/* These two follow get_gpu(). */
void get_sample_block(const struct gpu *gpu, struct records *records, struct sample_block *block);
void get_note(const struct gpu *gpu, struct records *records, struct event *event,
	      struct totals *totals);

/* The next job that is on a chosen engine and overlaps the chosen time. */
bool next_job(const struct recording *recording, struct records *records, struct job *job);

#define CURSOR_SAMPLES	(1 << 0)	/* with the changes of state, in time order among them */
#define CURSOR_NOTES	(1 << 1)	/* the other notes */

/*
 * Goes over one GPU, or with NULL over each chosen one. Only events of one kind and one GPU are sure
 * to be in time order. It may give some that lie outside the chosen time.
 */
struct cursor *cursor_open(struct recording *recording, const struct gpu *only, unsigned int what);
/* Valid until the next call; NULL at the end. */
const struct event *cursor_next(struct cursor *cursor);
void cursor_close(struct cursor *cursor);

#endif
