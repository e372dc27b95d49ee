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
	struct tally *next;	/* in its bucket */
	uint64_t key;
	unsigned int engine;
	const struct process *process;
	const struct cgroup *cgroup;
	uint64_t jobs;
	double busy;		/* jobs that overlap share the time */
	double lifetimes;	/* from submit to end, of the jobs whose waits are known */
	double wait_behind_others;
	struct occupancy occupancy;
	struct durations *durations;	/* of engines, and of the processes that are shown */
};

/* Busiest first. */
struct ranking {
	struct tally **tallies;
	size_t count;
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
	struct ranking processes, cgroups;
	uint64_t samples, jobs, never_ran;
	uint64_t incomplete;		/* of the sampled time */
	uint64_t asleep, unreadable;	/* the other sums leave unreadable time out */
	uint64_t running, stalled, idle; /* with a job running, only queued ones, or none */
	const struct process *awaited;	/* whose submits ended the most idle time; or NULL */
	uint64_t awaited_for;
	uint32_t slowest_hz;
	struct longest job_gaps, sampled_gaps, waits;
};

struct analysis {
	struct recording *recording;
	struct gpu_analysis *gpus;
	struct tally **buckets;		/* a hash table of all but the engines' tallies */
	size_t tally_count, bucket_count;
};

/* Only so many processes of each GPU get durations, since those take much memory. */
struct analysis *analyse(struct recording *recording, size_t shown);
void analysis_free(struct analysis *analysis);

#endif
