// SPDX-License-Identifier: GPL-2.0-only
#include <linux/rculist.h>

#include "source.h"

#define TICK			(GPUBUSY_TICK_MS * HZ / MSEC_PER_SEC)
#define FIRST_WINDOW_TICKS	2

static const u32 lease_needs[GPUBUSY_NR_LEASES] = {
	[GPUBUSY_LEASE_TOTALS] = GPUBUSY_NEED_TOTALS,
	[GPUBUSY_LEASE_CLIENTS] = GPUBUSY_NEED_TOTALS | GPUBUSY_NEED_JOBS,
};

static u32 current_needs(const struct gpubusy_gpu *gpu)
{
	const struct gpubusy_watch *watch = &gpu->watch;
	const struct gpubusy_listener *listener;
	unsigned int lease;
	u32 needs = 0;

	list_for_each_entry(listener, &watch->listeners, node)
		needs |= listener->needs;
	/* Only a tick finds that a GPU which had left the bus is back. */
	if (!list_empty(&watch->listeners) && (data_race(gpu->power.blocks) & GPUBUSY_BLOCK_ABSENT))
		needs |= GPUBUSY_NEED_TICK;
	for (lease = 0; lease < GPUBUSY_NR_LEASES; lease++)
		if (watch->leased & BIT(lease))
			needs |= lease_needs[lease];
	return needs;
}

static int start_sources(struct gpubusy_gpu *gpu, u32 needs)
{
	struct gpubusy_source *source;
	int err;

	list_for_each_entry(source, &gpu->sources, node) {
		if (source->running || !(source->serves & needs))
			continue;
		err = source->ops->start ? source->ops->start(source) : 0;
		if (err)
			return err;
		source->running = true;
	}
	return 0;
}

static void stop_sources(struct gpubusy_gpu *gpu, u32 needs)
{
	struct gpubusy_source *source;
	bool follows_jobs = false;

	list_for_each_entry_reverse(source, &gpu->sources, node) {
		if (source->running && !(source->serves & needs)) {
			if (source->ops->stop)
				source->ops->stop(source);
			source->running = false;
		}
		follows_jobs |= source->running && (source->serves & GPUBUSY_NEED_JOBS);
	}
	if (!follows_jobs && !(needs & GPUBUSY_NEED_JOBS))
		gpubusy_accounts_clear(&gpu->accounts);
}

static void note_result(int err, bool *known, enum gpubusy_state *state)
{
	if (err == -EAGAIN)
		*known = false;
	else if (err)
		*state = GPUBUSY_UNREADABLE;
}

/* Brings every meter's pending growth up to now. Returns whether it can be believed. */
static bool collect(struct gpubusy_gpu *gpu, u64 *elapsed_ns)
{
	struct gpubusy_watch *watch = &gpu->watch;
	enum gpubusy_state state = gpubusy_power_state(gpu);
	bool known = !gpubusy_power_was_interrupted(gpu);
	struct gpubusy_source *source;
	u64 now;

	note_result(gpubusy_figures_collect(gpu, &now), &known, &state);
	*elapsed_ns = now - watch->last_ns;
	watch->last_ns = now;
	list_for_each_entry(source, &gpu->sources, node)
		if (source->running && source->ops->collect)
			note_result(source->ops->collect(source, *elapsed_ns), &known, &state);
	WRITE_ONCE(watch->state, state);
	return known && state != GPUBUSY_UNREADABLE;
}

static void restart_ticks(struct gpubusy_watch *watch)
{
	watch->next_tick = jiffies + TICK;
	mod_delayed_work(gpubusy_wq, &watch->tick, TICK);
}

/* Starts and stops whatever the listeners and leases now call for. Stopping cannot fail. */
static int meet_needs(struct gpubusy_gpu *gpu)
{
	struct gpubusy_watch *watch = &gpu->watch;
	u32 old = watch->needs, needs = current_needs(gpu);
	unsigned int lease;
	u64 elapsed_ns;
	int err;

	err = start_sources(gpu, needs);
	stop_sources(gpu, err ? old : needs);
	if (err)
		return err;
	watch->needs = needs;
	for (lease = 0; lease < GPUBUSY_NR_LEASES; lease++)
		if (lease_needs[lease] & ~old)
			watch->ticks_to_ready[lease] = FIRST_WINDOW_TICKS;

	if (old & ~needs & GPUBUSY_NEED_TOTALS)
		gpubusy_figures_stop(gpu);
	if (needs & ~old & GPUBUSY_NEED_TOTALS) {
		/* What the sources have counted so far belongs to no window. */
		collect(gpu, &elapsed_ns);
		gpubusy_figures_start(gpu);
		restart_ticks(watch);
	} else if (needs && !old) {
		watch->last_ns = ktime_get_ns();
		restart_ticks(watch);
	}
	return 0;
}

static void update_ready(struct gpubusy_watch *watch)
{
	u32 ready = watch->leased;
	unsigned int lease;

	for (lease = 0; lease < GPUBUSY_NR_LEASES; lease++)
		if (watch->ticks_to_ready[lease])
			ready &= ~BIT(lease);
	if (ready == watch->ready)
		return;
	/* Pairs with is_ready(): whoever sees the bit sees the figures. */
	smp_store_release(&watch->ready, ready);
	wake_up_all(&watch->first_window);
}

static void age_leases(struct gpubusy_gpu *gpu)
{
	struct gpubusy_watch *watch = &gpu->watch;
	u32 leased = watch->leased;
	unsigned int lease;

	for (lease = 0; lease < GPUBUSY_NR_LEASES; lease++) {
		if (watch->ticks_to_ready[lease])
			watch->ticks_to_ready[lease]--;
		else if (time_after(jiffies, READ_ONCE(watch->expiry[lease])))
			watch->leased &= ~BIT(lease);
	}
	update_ready(watch);
	if (leased != watch->leased)
		meet_needs(gpu);
}

static void tick(struct work_struct *work)
{
	struct gpubusy_gpu *gpu = container_of(work, struct gpubusy_gpu, watch.tick.work);
	struct gpubusy_watch *watch = &gpu->watch;
	struct gpubusy_listener *listener;
	u64 elapsed_ns;
	bool known;

	mutex_lock(&gpu->lock);
	/* The ticks may have been stopped or restarted while this one waited for the lock. */
	if (!watch->needs || time_before(jiffies, watch->next_tick))
		goto unlock;

	/* Keep to the beat, but do not make up for a late tick with an early one. */
	if (time_after(jiffies, watch->next_tick + TICK / 10))
		watch->next_tick = jiffies;
	watch->next_tick += TICK;

	known = collect(gpu, &elapsed_ns);
	if (watch->needs & GPUBUSY_NEED_TOTALS)
		gpubusy_figures_publish(gpu, known ? elapsed_ns : 0);
	gpubusy_accounts_publish(&gpu->accounts);
	list_for_each_entry(listener, &watch->listeners, node)
		if (listener->tick)
			listener->tick(listener);
	age_leases(gpu);
unlock:
	if (watch->needs)
		mod_delayed_work(gpubusy_wq, &watch->tick,
				 max_t(long, watch->next_tick - jiffies, 0));
	mutex_unlock(&gpu->lock);
}

static bool is_ready(const struct gpubusy_watch *watch, enum gpubusy_lease lease)
{
	/* Pairs with update_ready(). */
	return smp_load_acquire(&watch->ready) & BIT(lease);
}

static noinline int begin_lease(struct gpubusy_gpu *gpu, enum gpubusy_lease lease, bool wait)
{
	struct gpubusy_watch *watch = &gpu->watch;
	int err = 0;

	if (mutex_lock_interruptible(&gpu->lock))
		return -ERESTARTSYS;
	if (!gpu->gone && !(watch->leased & BIT(lease))) {
		watch->leased |= BIT(lease);
		err = meet_needs(gpu);
		if (err)
			watch->leased &= ~BIT(lease);
		update_ready(watch);
	}
	mutex_unlock(&gpu->lock);

	if (!err && wait)
		err = wait_event_interruptible(watch->first_window,
					       is_ready(watch, lease) || READ_ONCE(gpu->gone));
	return READ_ONCE(gpu->gone) ? -ENODEV : err;
}

/* Keeps the figures coming for 10 s more. If there are none yet, may @wait for the first. */
int gpubusy_watch_lease(struct gpubusy_gpu *gpu, enum gpubusy_lease lease, bool wait)
{
	WRITE_ONCE(gpu->watch.expiry[lease], jiffies + GPUBUSY_LEASE);
	return likely(is_ready(&gpu->watch, lease)) ? 0 : begin_lease(gpu, lease, wait);
}

/* The caller holds &gpubusy_gpu.lock. After a failure it must wait for RCU before it frees. */
int gpubusy_watch_add(struct gpubusy_gpu *gpu, struct gpubusy_listener *listener)
{
	int err;

	lockdep_assert_held(&gpu->lock);
	if (gpu->gone)
		return -ENODEV;
	list_add_tail_rcu(&listener->node, &gpu->watch.listeners);
	err = meet_needs(gpu);
	if (err)
		list_del_rcu(&listener->node);
	else if (listener->tap.period_ns)
		gpubusy_sampler_add(gpu, &listener->tap);
	return err;
}

static void unlink(struct gpubusy_gpu *gpu, struct gpubusy_listener *listener)
{
	if (listener->tap.period_ns)
		gpubusy_sampler_remove(gpu, &listener->tap);
	list_del_rcu(&listener->node);
}

/* The caller holds &gpubusy_gpu.lock, and must wait for RCU before it frees @listener. */
void gpubusy_watch_remove(struct gpubusy_gpu *gpu, struct gpubusy_listener *listener)
{
	lockdep_assert_held(&gpu->lock);
	if (gpu->gone)
		return;
	unlink(gpu, listener);
	meet_needs(gpu);
}

/* See &gpubusy_listener.job. */
void gpubusy_watch_announce_job(struct gpubusy_gpu *gpu, struct gpubusy_job *job, struct pid *pid)
{
	struct gpubusy_listener *listener;

	list_for_each_entry_rcu(listener, &gpu->watch.listeners, node, irqs_disabled())
		if (listener->job)
			listener->job(listener, job, pid);
}

void gpubusy_watch_init(struct gpubusy_gpu *gpu)
{
	INIT_DELAYED_WORK(&gpu->watch.tick, tick);
	INIT_LIST_HEAD(&gpu->watch.listeners);
	init_waitqueue_head(&gpu->watch.first_window);
}

void gpubusy_watch_shut_down(struct gpubusy_gpu *gpu)
{
	struct gpubusy_watch *watch = &gpu->watch;
	struct gpubusy_listener *listener, *next;

	mutex_lock(&gpu->lock);
	WRITE_ONCE(gpu->gone, true);
	list_for_each_entry_safe(listener, next, &watch->listeners, node) {
		unlink(gpu, listener);
		if (listener->hang_up)
			listener->hang_up(listener);
	}
	watch->leased = 0;
	update_ready(watch);
	meet_needs(gpu);
	mutex_unlock(&gpu->lock);

	wake_up_all(&watch->first_window);
	cancel_delayed_work_sync(&watch->tick);
}
