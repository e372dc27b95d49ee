/* SPDX-License-Identifier: GPL-2.0-only */
/* An open recording: all that it defines, and what one pass over it found. */
#ifndef TRACE_RECORDING_H
#define TRACE_RECORDING_H

#include "frames.h"

/* Every string here is safe to print. */

/* The jobs that a driver does for a process count as those of another, named "NAME [driver]". */
struct process {
	char *name;
	const struct process *real;	/* itself, or the one that the driver worked for */
	uint32_t pid;
	uint32_t number;
};

struct cgroup {
	char *path;
	uint32_t number;
};

struct owner {
	const struct process *process, *driver;
	const struct cgroup *cgroup;
};

struct state_change {
	uint64_t time;
	uint32_t state;
};

struct gpu {
	struct gpu_description about;
	unsigned int number;
	struct counter *counters;
	unsigned int counter_count;
	unsigned int first_counter;	/* numbers the counters of all GPUs in one series */
	char **labels;			/* by counter: its name, and its kind where that is needed */
	uint64_t *engine_jobs;		/* by counter */
	struct state_change *changes;
	size_t change_count;
	uint64_t samples, jobs, totals;
	uint64_t notes;			/* other than changes of state */
	struct losses lost;
	uint32_t job_flags;		/* of all its jobs together */
	uint32_t words_needed;
	bool chosen;
};

struct counter_kind {
	const char *name;
	const char *unit;	/* of a meter's values */
	bool is_level;		/* a sample holds a number, not a yes or no */
	double total_scale;	/* from a total's growth a nanosecond */
};

/* NULL for a kind from a later release. */
const struct counter_kind *counter_kind(const struct counter *counter);

/* Whether LEVEL records are what holds it. */
static inline bool is_read_as_levels(const struct counter *counter)
{
	return counter->kind == GPUBUSY_FREQUENCY && !counter->mask &&
	       !(counter->flags & COUNTER_HAS_TOTAL);
}

struct span {
	uint64_t begin, end;		/* the end is outside it */
};

struct recording {
	struct trace_file file;
	char *tool, *kernel, *command;
	struct gpu *gpus;
	struct owner *owners;
	struct process **processes;
	struct cgroup **cgroups;
	struct clocks *clocks;		/* the first reading, and each that follows a sleep */
	unsigned int gpu_count, counter_count, owner_count, process_count, cgroup_count, clock_count;
	void *process_tree, *cgroup_tree;	/* only while it is being opened */
	uint64_t unknown_records;
	struct span whole;
	struct span jobs;		/* from the first submit to the last end */

	/* What the user chose. */
	struct span filter;		/* jobs may begin before the recording, so this may too */
	struct span span;		/* the part of the recording inside the filter */
	bool *chosen_engines;		/* by first_counter + engine */
	bool some_engines;		/* other engines' jobs are hidden */
};

struct recording *recording_open(const char *path, bool force);
void recording_close(struct recording *recording);

#define for_each_chosen_gpu(each, recording) \
	for (const struct gpu *each = NULL; (each = next_chosen_gpu(recording, each));)

const struct gpu *next_chosen_gpu(const struct recording *recording, const struct gpu *previous);
const char *state_name(uint32_t state);

static inline bool within(struct span span, uint64_t time)
{
	return time >= span.begin && time < span.end;
}

static inline uint64_t clip(struct span span, uint64_t time)
{
	return time < span.begin ? span.begin : time > span.end ? span.end : time;
}

static inline unsigned int job_engine_number(const struct recording *recording,
					     const struct job *job)
{
	return recording->gpus[job->gpu].first_counter + job->engine;
}

static inline const struct process *job_process(const struct recording *recording,
						const struct job *job)
{
	const struct owner *owner = &recording->owners[job->owner];

	return job->flags & GPUBUSY_JOB_BY_DRIVER ? owner->driver : owner->process;
}

/* Whether it is known to have run from its start to its end. */
static inline bool job_has_run_time(const struct job *job)
{
	return !(job->flags & (JOB_NO_START | GPUBUSY_JOB_NEVER_RAN));
}

static inline bool job_has_wait(const struct job *job)
{
	return job_has_run_time(job) && !(job->flags & GPUBUSY_JOB_EARLY);
}

/* Names for the bits of a job's flags; NULL for one that has none. */
const char *job_flag_name(unsigned int bit);

#endif
