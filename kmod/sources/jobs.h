/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows jobs from submission to their end, for the sources that see them go by. An engine is
 * busy while any job runs on it, and the jobs that do share that time equally.
 */
#ifndef GPUBUSY_JOBS_H
#define GPUBUSY_JOBS_H

#include "source.h"

#define GPUBUSY_MAX_RINGS	128

/**
 * struct gpubusy_job_event - what a source knows of a job
 * @context: with @seqno, its name
 * @seqno: see @context
 * @engine: its number
 * @ring: optional; any address that stands for a queue whose jobs run one at a time, in order.
 *	Without one a job counts from its hand-over, which gives an upper bound.
 * @fence: optional; signals when the job is over, even if no event says so
 * @by_driver: it is the driver's own work
 * @early: the job was found, not seen: it began before the watch
 * @handed_ns: if so, when it was handed over, which orders it on its ring
 */
struct gpubusy_job_event {
	u64 context, seqno;
	unsigned int engine;
	const void *ring;
	struct dma_fence *fence;
	bool by_driver, early;
	u64 handed_ns;
};

/**
 * struct gpubusy_jobs_engine - one engine's clocks
 * @running: jobs on it now
 * @updated_ns: when the two below were last advanced
 * @busy_ns: since the last collection
 * @share_ns: what a job would have been credited that had always been running
 */
struct gpubusy_jobs_engine {
	unsigned int running;
	u64 updated_ns, busy_ns, share_ns;
};

/**
 * struct gpubusy_jobs - the first member of such a source's state. Under &gpubusy_accounts.lock.
 * @source: its core part
 * @own_engines: those whose figures come from jobs; on the rest, jobs only say who is busy
 * @busy_engines: those with a job running; sampled without the lock
 * @engines: by number
 * @rings: those seen so far, each with the jobs handed to it, oldest first
 * @nr_rings: how many
 * @chunks: the memory of all jobs; under &gpubusy_gpu.lock, as is @capacity
 * @capacity: the jobs in it
 * @free: those not in flight
 * @nr_free: how many
 * @nr_in_flight: the rest; also read without the lock, as are @peak and the heads in @by_name
 * @peak: the most that have been in flight
 * @hash_key: secret, since users choose their jobs' names and could fill one bucket
 * @by_name: those in flight
 */
struct gpubusy_jobs {
	struct gpubusy_source source;
	u32 own_engines, busy_engines;
	struct gpubusy_jobs_engine engines[GPUBUSY_ACCOUNT_ENGINES];
	struct {
		const void *key;
		struct list_head handed;
	} rings[GPUBUSY_MAX_RINGS];
	unsigned int nr_rings;
	struct list_head chunks, free;
	unsigned int capacity, nr_free, nr_in_flight, peak;
	u64 hash_key[2];
	DECLARE_HASHTABLE(by_name, 9);
};

int gpubusy_jobs_add_engine(struct gpubusy_jobs *jobs, const char *name);
int gpubusy_jobs_attach(struct gpubusy_jobs *jobs, bool upper_bound);
int gpubusy_jobs_start(struct gpubusy_jobs *jobs);
void gpubusy_jobs_stop(struct gpubusy_jobs *jobs);
void gpubusy_jobs_collect(struct gpubusy_jobs *jobs, u64 all_over_before_ns);
void gpubusy_jobs_restock(struct gpubusy_jobs *jobs);

/* These may be called in any context. */
void gpubusy_job_submitted(struct gpubusy_jobs *jobs, const struct gpubusy_job_event *event,
			   struct task_struct *owner);
void gpubusy_job_handed(struct gpubusy_jobs *jobs, const struct gpubusy_job_event *event);
bool gpubusy_known_job_handed(struct gpubusy_jobs *jobs, u64 context, u64 seqno);
bool gpubusy_job_ended(struct gpubusy_jobs *jobs, u64 context, u64 seqno);

#endif
