/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures behind "report". Times are nanoseconds. */
#ifndef TRACE_ANALYSIS_H
#define TRACE_ANALYSIS_H

#include "histogram.h"
#include "recording.h"

#define LONGEST_KEPT 5

/* The time for which at least one of some jobs ran. */
struct occupancy {
	unsigned int running;
	uint64_t since, total;
	double share;		/* what a job that ran all along would have been given */
};

struct durations {
	struct histogram runs, waits;
};

/* The jobs of one engine, or of one process or cgroup on one engine. */
struct tally {
	struct tally *next;	/* of the same process or cgroup */
	const struct gpu *gpu;
	unsigned int engine;
	const struct process *process;
	const struct cgroup *cgroup;
	uint64_t jobs;
	double busy;		/* jobs that overlap share the time */
	double lifetimes;	/* from submit to end, of the jobs whose waits are known */
	double wait_behind_others;
	struct occupancy occupancy;
	struct durations *durations;	/* NULL until find_durations() */
};

struct stretch {
	struct span span;
	const struct process *process;	/* that waited, or whose submit ended the gap; or NULL */
	unsigned int engine;
};

struct longest {
	struct stretch stretches[LONGEST_KEPT];
	unsigned int count;
};

struct gpu_analysis {
	double *means;			/* by counter; NAN if not measured */
	struct tally *engines;		/* by counter */
	uint64_t samples, jobs, never_ran;
	uint64_t incomplete;		/* of the sampled time */
	uint64_t asleep, unreadable;
	uint64_t running, stalled, idle; /* with a job running, only queued ones, or none */
	uint64_t *idle_before;		/* by the process whose next submit ended it */
	uint32_t slowest_hz;
	struct longest job_gaps, sampled_gaps, waits;
};

struct analysis {
	struct recording *recording;
	struct gpu_analysis *gpus;
	struct tally **by_process, **by_cgroup;
};

struct analysis *analyse(struct recording *recording);
/* A further pass, for a GPU's engines and these of its processes: all would take much memory. */
void find_durations(struct analysis *analysis, const struct gpu *gpu, struct tally **processes,
		    size_t count);
void analysis_free(struct analysis *analysis);

#endif
