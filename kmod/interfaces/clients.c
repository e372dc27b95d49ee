// SPDX-License-Identifier: GPL-2.0-only
/* GPUBUSY_IOC_CLIENTS */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "interfaces.h"

static_assert(sizeof(struct gpubusy_client) == 120);
static_assert(sizeof(struct gpubusy_clients) == 32);

static void describe(struct gpubusy_gpu *gpu, const struct gpubusy_account *account,
		     struct gpubusy_client *client)
{
	*client = (struct gpubusy_client){
		.id = account->id,
		.cgroup = account->cgroup,
		.pid = pid_vnr(account->pid),
		.uid = from_kuid_munged(current_user_ns(), account->uid),
		.jobs = account->published.jobs,
	};
	if (account->open_in_census == gpu->accounts.census)
		client->flags |= GPUBUSY_CLIENT_OPEN;
	if (gpu->has_jobs)
		client->flags |= GPUBUSY_CLIENT_TIMED;
	strscpy(client->comm, account->comm, sizeof(client->comm));
	memcpy(client->busy_ns, account->published.busy_ns, sizeof(client->busy_ns));
}

/* Fills in up to @room of @clients, and returns how many the caller may see. */
static unsigned int list_clients(struct gpubusy_gpu *gpu, struct gpubusy_client *clients,
				 unsigned int room)
{
	struct gpubusy_accounts *accounts = &gpu->accounts;
	bool sees_all = ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
			ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
	struct gpubusy_account *account;
	unsigned int count = 0;

	list_for_each_entry_rcu(account, &accounts->all, node, lockdep_is_held(&gpu->lock)) {
		raw_spin_lock_irq(&accounts->lock);
		if (sees_all || (uid_eq(account->uid, current_euid()) && pid_vnr(account->pid))) {
			if (count < room)
				describe(gpu, account, &clients[count]);
			count++;
		}
		raw_spin_unlock_irq(&accounts->lock);
	}
	return count;
}

long gpubusy_clients_ioctl(struct gpubusy_gpu *gpu, struct gpubusy_clients __user *argument,
			   bool may_block)
{
	struct gpubusy_client *clients;
	struct gpubusy_clients query;
	unsigned int room;
	int err;

	if (copy_from_user(&query, argument, sizeof(query)))
		return -EFAULT;
	if (query.pad)
		return -EINVAL;
	err = gpubusy_watch_lease(gpu, GPUBUSY_LEASE_CLIENTS, may_block);
	if (err)
		return err;

	/* Neither reclaim nor a page fault may happen under the lock, and hold up everyone's figures. */
	room = min_t(u32, query.count, GPUBUSY_MAX_CLIENTS);
	clients = kvmalloc_array(room, sizeof(*clients), GFP_KERNEL_ACCOUNT);
	if (!clients)
		return -ENOMEM;
	mutex_lock(&gpu->lock);
	if (gpu->gone) {
		err = -ENODEV;
	} else {
		gpubusy_accounts_take_census(gpu);
		query.count = list_clients(gpu, clients, room);
		query.time_ns = gpu->figures.record->header.time_ns;
		query.measured_ns = gpu->figures.record->measured_ns;
	}
	mutex_unlock(&gpu->lock);

	if (!err && (copy_to_user(u64_to_user_ptr(query.clients), clients,
				  min(room, query.count) * sizeof(*clients)) ||
		     copy_to_user(argument, &query, sizeof(query))))
		err = -EFAULT;
	kvfree(clients);
	return err;
}
