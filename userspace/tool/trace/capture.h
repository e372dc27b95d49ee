/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies one GPU's stream, and on i915 its jobs, into a recording. */
#ifndef TRACE_CAPTURE_H
#define TRACE_CAPTURE_H

#include <gpubusy.h>

#include "i915-jobs.h"
#include "writer.h"

struct capture_request {
	uint32_t sample_hz;	/* 0 for jobs alone */
	bool all_units;
};

/* What the captures of one recording share. */
struct session {
	struct gpubusy *context;
	struct capture_request request;
	struct writer *writer;
	struct capture *captures;	/* one for each chosen GPU, recorded or not */
	struct gpu_entry *entries;
	struct i915_jobs *i915;
	void *owners;
	unsigned int owner_count;
	uint64_t began;			/* 0 until then */
	uint64_t end;			/* what happens later is not wanted */
	uint64_t looked;		/* for GPUs */
	uint64_t samples, jobs;
	struct losses lost;
};

/* A GPU as the recording defines it. One that comes back unchanged goes on in the same entry. */
struct gpu_entry {
	struct gpu_entry *next;
	unsigned int number;
	int card;
	char *identity;
	struct sample masks;		/* the bits that some counter names */
	unsigned int stream_counters, counter_count;
	struct gpubusy_counter counters[MAX_COUNTERS];
	/* The module's totals start again with the GPU, and the recording's must not. */
	struct totals written, offsets;
	bool restarted;
};

struct capture {
	struct capture *next;
	struct gpubusy_gpu *gpu;
	unsigned int generation;	/* of the GPU, when it was last opened or given up */
	struct gpubusy_reader *reader;	/* NULL also if it has i915's jobs alone */
	struct gpubusy_stream stream;
	struct gpu_clocks *clocks;	/* NULL unless sensors give them */
	bool has_i915_jobs;
	struct gpu_entry *entry;
};

static inline bool capture_is_live(const struct capture *capture)
{
	return capture->reader || capture->has_i915_jobs;
}

/* Both return whether it is live, and warn of what it lacks. */
bool capture_open(struct session *session, struct capture *capture);
bool capture_describe(struct session *session, struct capture *capture);
/* The number of a counter, which is defined now if the stream does not have it. */
unsigned int capture_counter(struct session *session, const struct capture *capture,
			     enum gpubusy_kind kind, const char *name);

void capture_drain(struct session *session, struct capture *capture);
void capture_i915_job(struct session *session, const struct capture *capture,
		      const struct i915_job *source);

/* Says why, marks the GPU as unreadable, and closes. A closed capture may be opened again. */
void capture_end(struct session *session, struct capture *capture, const char *why);
void capture_close(struct capture *capture);

#endif
