/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the sources that somebody needs, and no others, and publishes their figures on each tick. */
#ifndef GPUBUSY_WATCH_H
#define GPUBUSY_WATCH_H

#include <linux/wait.h>
#include <linux/workqueue.h>

#include "sampler.h"

struct pid;

#define GPUBUSY_LEASE		(10 * HZ)

#define GPUBUSY_NEED_TOTALS	BIT(0)
#define GPUBUSY_NEED_JOBS	BIT(1)
#define GPUBUSY_NEED_TICK	BIT(2)	/* and nothing else; any need brings ticks */

/* For those who read now and then, and never say when they have finished. */
enum gpubusy_lease {
	GPUBUSY_LEASE_TOTALS,
	GPUBUSY_LEASE_CLIENTS,
	GPUBUSY_NR_LEASES
};

/**
 * struct gpubusy_listener - keeps the watch running for as long as it is added
 * @node: in &gpubusy_watch.listeners
 * @needs: GPUBUSY_NEED_*
 * @tap: added and removed with it, if it has a period
 * @tick: optional; new figures are out. Called under &gpubusy_gpu.lock.
 * @job: optional; a job has ended, or if it is NULL, one could not be followed. Called with
 *	interrupts off, on any CPU. Its pid field is for the listener to fill in from @pid.
 * @hang_up: optional; the GPU is gone, and this listener has been removed
 */
struct gpubusy_listener {
	struct list_head node;
	u32 needs;
	struct gpubusy_tap tap;
	void (*tick)(struct gpubusy_listener *listener);
	void (*job)(struct gpubusy_listener *listener, struct gpubusy_job *job, struct pid *pid);
	void (*hang_up)(struct gpubusy_listener *listener);
};

/**
 * struct gpubusy_watch - what runs, and for whom. Changed under &gpubusy_gpu.lock.
 * @tick: queued while there are @needs
 * @next_tick: in jiffies
 * @last_ns: when the sources were last collected
 * @listeners: also read under RCU, for jobs
 * @needs: of them and the leases together
 * @leased: a bit for each lease that is held
 * @ready: of those, the ones whose figures can be read; read without the lock
 * @expiry: of each lease, in jiffies; renewed without the lock
 * @ticks_to_ready: for each lease
 * @first_window: waited on for @ready
 * @state: as of the last tick
 */
struct gpubusy_watch {
	struct delayed_work tick;
	unsigned long next_tick;
	u64 last_ns;
	struct list_head listeners;
	u32 needs, leased, ready;
	unsigned long expiry[GPUBUSY_NR_LEASES];
	unsigned int ticks_to_ready[GPUBUSY_NR_LEASES];
	wait_queue_head_t first_window;
	enum gpubusy_state state;
};

extern struct workqueue_struct *gpubusy_wq;

void gpubusy_watch_init(struct gpubusy_gpu *gpu);
void gpubusy_watch_shut_down(struct gpubusy_gpu *gpu);

int gpubusy_watch_lease(struct gpubusy_gpu *gpu, enum gpubusy_lease lease, bool wait);
int gpubusy_watch_add(struct gpubusy_gpu *gpu, struct gpubusy_listener *listener);
void gpubusy_watch_remove(struct gpubusy_gpu *gpu, struct gpubusy_listener *listener);
void gpubusy_watch_announce_job(struct gpubusy_gpu *gpu, struct gpubusy_job *job, struct pid *pid);

#endif
