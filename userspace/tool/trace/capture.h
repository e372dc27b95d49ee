/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies one GPU's stream, and on i915 its jobs, into a recording. */
#ifndef TRACE_CAPTURE_H
#define TRACE_CAPTURE_H

#include <gpubusy.h>

#include "writer.h"

struct capture_request {
	uint32_t sample_hz;	/* 0 for jobs alone */
	bool all_units;
};

/* What the captures of one recording share. */
struct session {
	struct gpubusy *context;
	struct writer *writer;
	struct capture *captures;
	unsigned int capture_count;
	struct i915_jobs *i915;
	void *owners;
	unsigned int owner_count;
	uint64_t end;		/* what happens later is not wanted */
	uint64_t samples, jobs;
	struct losses lost;
};

struct capture {
	struct gpubusy_gpu *gpu;
	struct gpubusy_reader *reader;	/* NULL once the GPU has gone, or if it has i915 jobs alone */
	struct gpubusy_stream stream;
	struct gpu_clocks *clocks;	/* NULL unless sensors give them */
	bool has_i915_jobs;
	unsigned int number;
	struct sample masks;		/* the bits that some counter names */
	char (*names)[32];		/* by counter; empty unless it is an engine */
	unsigned int counter_count;
};

/* Starts the stream of every chosen GPU. Warns of those that give less, and exits if all do. */
void captures_open(struct session *session, const struct capture_request *request);
void captures_describe(struct session *session);
/* Returns its number. */
unsigned int capture_add_counter(struct session *session, struct capture *capture,
				 const struct counter *counter);
/* Writes what is pending. Returns whether any GPU is left. */
bool captures_drain(struct session *session);
void captures_close(struct session *session);

#endif
