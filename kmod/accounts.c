// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/slab.h>

#include <drm/drm_device.h>
#include <drm/drm_file.h>

#include "gpu.h"

/* How many processes may make their first submission within one tick and all be named. */
#define SPARE_ACCOUNTS	128
/* A little over a lease, so that whoever keeps the watch going sees a client's last figures. */
#define LINGER		(GPUBUSY_LEASE + HZ)

void gpubusy_accounts_init(struct gpubusy_accounts *accounts)
{
	raw_spin_lock_init(&accounts->lock);
	INIT_LIST_HEAD(&accounts->all);
	INIT_LIST_HEAD(&accounts->spare);
	hash_init(accounts->by_pid);
}

/* The caller holds &gpubusy_gpu.lock. Falling short only leaves some work unattributed. */
void gpubusy_accounts_restock(struct gpubusy_accounts *accounts)
{
	struct gpubusy_account *account;

	while (READ_ONCE(accounts->nr_spare) < SPARE_ACCOUNTS && accounts->nr < GPUBUSY_MAX_CLIENTS) {
		account = kzalloc(sizeof(*account), GFP_KERNEL);
		if (!account)
			return;
		accounts->nr++;
		raw_spin_lock_irq(&accounts->lock);
		list_add(&account->node, &accounts->spare);
		WRITE_ONCE(accounts->nr_spare, accounts->nr_spare + 1);
		raw_spin_unlock_irq(&accounts->lock);
	}
}

static u64 cgroup_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(task_dfl_cgroup(task));
#else
	return 0;
#endif
}

static struct gpubusy_account *find_or_open(struct gpubusy_accounts *accounts, struct pid *pid,
					    u64 cgroup)
{
	u64 key = (unsigned long)pid ^ cgroup;
	struct gpubusy_account *account;

	hash_for_each_possible(accounts->by_pid, account, hashed, key)
		if (account->pid == pid && account->cgroup == cgroup)
			return account;

	account = list_first_entry_or_null(&accounts->spare, struct gpubusy_account, node);
	if (!account)
		return NULL;
	list_del(&account->node);
	WRITE_ONCE(accounts->nr_spare, accounts->nr_spare - 1);
	account->pid = get_pid(pid);
	account->cgroup = cgroup;
	account->id = ++accounts->last_id;
	hash_add(accounts->by_pid, &account->hashed, key);
	list_add_tail_rcu(&account->node, &accounts->all);
	return account;
}

/*
 * Returns the account of @task's process, or NULL if there is no room or it is a kernel thread.
 * The caller holds @accounts' lock and the RCU read lock.
 */
struct gpubusy_account *gpubusy_accounts_get(struct gpubusy_accounts *accounts,
					     struct task_struct *task)
{
	struct gpubusy_account *account;
	struct pid *pid;

	/* A task that is exiting meanwhile may get an account or not. */
	if (!task || data_race((task->flags & PF_KTHREAD) || !pid_alive(task)))
		return NULL;
	/* Its pid outlives the RCU section, even if it has just been taken from it. */
	pid = data_race(task_tgid(task));
	account = pid ? find_or_open(accounts, pid, cgroup_of(task)) : NULL;
	if (!account)
		return NULL;
	account->seen = jiffies;
	account->uid = __task_cred(task)->uid;
	/* A rename may tear the copy, but the last byte of a task's name is always NUL. */
	data_race(memcpy(account->comm, task->group_leader->comm, sizeof(account->comm)));
	return account;
}

/* Finds who has the GPU open, at most once a tick. The caller holds &gpubusy_gpu.lock. */
void gpubusy_accounts_take_census(struct gpubusy_gpu *gpu)
{
	struct gpubusy_accounts *accounts = &gpu->accounts;
	struct gpubusy_account *account;
	struct drm_file *file;

	if (accounts->census_is_fresh)
		return;
	accounts->census_is_fresh = true;
	accounts->census++;
	mutex_lock(&gpu->drm->filelist_mutex);
	list_for_each_entry(file, &gpu->drm->filelist, lhead) {
		gpubusy_accounts_restock(accounts);
		rcu_read_lock();
		raw_spin_lock_irq(&accounts->lock);
		account = gpubusy_accounts_get(accounts,
					       pid_task(compat_drm_file_pid(file), PIDTYPE_PID));
		if (account)
			account->open_in_census = accounts->census;
		raw_spin_unlock_irq(&accounts->lock);
		rcu_read_unlock();
		cond_resched();
	}
	mutex_unlock(&gpu->drm->filelist_mutex);
}

static void free_accounts(struct gpubusy_accounts *accounts, struct list_head *list)
{
	struct gpubusy_account *account, *next;

	list_for_each_entry_safe(account, next, list, node) {
		put_pid(account->pid);
		kfree(account);
		accounts->nr--;
	}
	INIT_LIST_HEAD(list);
}

/* On each tick: shows the usage so far, and closes the accounts of those who have left. */
void gpubusy_accounts_publish(struct gpubusy_accounts *accounts)
{
	struct gpubusy_account *account, *next;
	LIST_HEAD(closed);

	accounts->census_is_fresh = false;
	raw_spin_lock_irq(&accounts->lock);
	list_for_each_entry_safe(account, next, &accounts->all, node) {
		account->published = account->usage;
		if (account->in_flight) {
			account->seen = jiffies;
		} else if (time_after(jiffies, account->seen + LINGER)) {
			hash_del(&account->hashed);
			list_move(&account->node, &closed);
		}
		/* Let interrupts in. Meanwhile the list can only grow. */
		raw_spin_unlock_irq(&accounts->lock);
		raw_spin_lock_irq(&accounts->lock);
	}
	raw_spin_unlock_irq(&accounts->lock);
	free_accounts(accounts, &closed);
}

/* No probe may be attached. */
void gpubusy_accounts_clear(struct gpubusy_accounts *accounts)
{
	free_accounts(accounts, &accounts->all);
	free_accounts(accounts, &accounts->spare);
	hash_init(accounts->by_pid);
	accounts->nr_spare = 0;
	accounts->census_is_fresh = false;
}
