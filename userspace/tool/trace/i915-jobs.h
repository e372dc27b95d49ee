/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The jobs of every i915 GPU, from its submit to its fence's signal. A stock kernel has no
 * tracepoint for a job's start.
 */
#ifndef TRACE_I915_JOBS_H
#define TRACE_I915_JOBS_H

#include <linux/gpubusy.h>
#include <stdbool.h>
#include <stdint.h>

struct i915_job {
	struct gpubusy_job job;		/* without its engine; its start is its submit */
	int card;
	char engine[16];		/* as the module names it; without a number if it is virtual */
};

/* On failure says why, under this label, and returns NULL. */
struct i915_jobs *i915_jobs_open(const char *label);
int i915_jobs_fd(const struct i915_jobs *jobs);
/* Gives the jobs that have finished, and returns how many events were lost meanwhile. */
uint64_t i915_jobs_drain(struct i915_jobs *jobs, bool last,
			 void (*take)(void *context, const struct i915_job *job), void *context);
void i915_jobs_close(struct i915_jobs *jobs);

#endif
