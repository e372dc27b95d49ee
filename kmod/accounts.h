/* SPDX-License-Identifier: GPL-2.0-only */
/* Who uses a GPU: an account for each process and cgroup, kept while the watch needs it. */
#ifndef GPUBUSY_ACCOUNTS_H
#define GPUBUSY_ACCOUNTS_H

#include <linux/hashtable.h>
#include <linux/sched.h>

#include "gpubusy_uapi.h"

#define GPUBUSY_ACCOUNT_ENGINES	ARRAY_SIZE(((struct gpubusy_client *)NULL)->busy_ns)

struct gpubusy_gpu;

struct gpubusy_usage {
	u64 jobs;
	u64 busy_ns[GPUBUSY_ACCOUNT_ENGINES];
};

/**
 * struct gpubusy_account - one process in one cgroup
 * @hashed: in &gpubusy_accounts.by_pid
 * @node: in &gpubusy_accounts.all or .spare
 * @pid: the process; a counted reference
 * @id: see &struct gpubusy_client, as for @cgroup, @uid and @comm
 * @cgroup: see @id
 * @uid: see @id
 * @comm: see @id
 * @seen: when it last had a job or an open file, in jiffies
 * @open_in_census: the last census that found it with the GPU open
 * @in_flight: jobs that point to it
 * @usage: up to date
 * @published: as of the last tick; under &gpubusy_gpu.lock
 */
struct gpubusy_account {
	struct hlist_node hashed;
	struct list_head node;
	struct pid *pid;
	u64 id, cgroup;
	kuid_t uid;
	char comm[TASK_COMM_LEN];
	unsigned long seen;
	u32 open_in_census;
	unsigned int in_flight;
	struct gpubusy_usage usage, published;
};

/**
 * struct gpubusy_accounts - a GPU's accounts
 * @lock: for them and the jobs that point to them. Raw, since probes cannot sleep even on RT.
 * @all: those in use. Removal also takes &gpubusy_gpu.lock, so that is enough to walk it.
 * @spare: for probes, which cannot allocate
 * @nr: in both lists
 * @nr_spare: in @spare
 * @last_id: the newest account's
 * @census: counts the times that the DRM device's open files were looked through
 * @census_is_fresh: that was done since the last tick
 * @by_pid: those in use
 */
struct gpubusy_accounts {
	raw_spinlock_t lock;
	struct list_head all, spare;
	unsigned int nr, nr_spare;
	u64 last_id;
	u32 census;
	bool census_is_fresh;
	DECLARE_HASHTABLE(by_pid, 9);
};

void gpubusy_accounts_init(struct gpubusy_accounts *accounts);
void gpubusy_accounts_restock(struct gpubusy_accounts *accounts);
struct gpubusy_account *gpubusy_accounts_get(struct gpubusy_accounts *accounts,
					     struct task_struct *task);
void gpubusy_accounts_take_census(struct gpubusy_gpu *gpu);
void gpubusy_accounts_publish(struct gpubusy_accounts *accounts);
void gpubusy_accounts_clear(struct gpubusy_accounts *accounts);

#endif
