// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each interval is drawn from 0.5 to 1.5 periods, so that samples cannot lock on to a frame rate.
 * A sample is weighted by the time since the one before, so a late timer costs precision only.
 */
#include <linux/io.h>
#include <linux/random.h>
#include <linux/sched/isolation.h>

#include "power_hold.h"

/* How often a GPU that cannot be read is checked for having come back. */
#define INACTIVE_PERIOD_NS	(10 * NSEC_PER_MSEC)
/* Reading a dead device can stall the CPU for milliseconds. */
#define BLIND_NS		NSEC_PER_SEC
/* A tap that is no further behind than this catches up, and so keeps its rate. */
#define CATCH_UP_NS		(200 * NSEC_PER_USEC)
/* A tap may wait this part of its period, so that taps of different rates share interrupts. */
#define SLACK_DIVISOR		8

/* Shares of a CPU: one whole, and what all samplers together may use. */
#define WHOLE_CPU		65536
#define BUDGET			(WHOLE_CPU / 2)
#define RUNS_PER_COSTING	64
/* Taking the interrupt and programming the next, which the timer cannot see of itself. */
#define INTERRUPT_COST_NS	NSEC_PER_USEC
#define MAX_COST_NS		NSEC_PER_MSEC

/* The jitter need not be secret, only cheap and even in its high bits. */
#define LCG_MULTIPLIER		1664525
#define LCG_INCREMENT		1013904223

static atomic_t nr_running, share_in_use;

static __always_inline bool read_register(const struct gpubusy_register *reg, u32 *value, bool plain)
{
	u32 raw;

	if (!plain && reg->read)
		return reg->read(reg, value);
	raw = readl(reg->address);
	*value = raw ^ reg->invert;
	return raw != U32_MAX;
}

static __always_inline void read_registers(struct gpubusy_sampler *sampler, unsigned long wanted,
					   bool plain)
{
	struct gpubusy_reading *reading = &sampler->reading;
	unsigned long engines;

	for (; wanted; wanted &= wanted - 1) {
		unsigned long number = __ffs(wanted);
		const struct gpubusy_register *reg = &sampler->registers[number];
		u32 *value = &reading->values[number];

		if (unlikely(!read_register(reg, value, plain))) {
			sampler->stats.invalid++;
			sampler->blind_until_ns = reading->time_ns + BLIND_NS;
			reading->state = GPUBUSY_UNREADABLE;
			return;
		}
		if (likely(!(*value & reg->engine_bits)))
			continue;
		engines = reg->engines;
		do {
			if (*value & sampler->engine_masks[__ffs(engines)])
				reading->engines |= engines & -engines;
			engines &= engines - 1;
		} while (engines);
	}
}

static noinline void read_registers_by_call(struct gpubusy_sampler *sampler, u32 wanted)
{
	read_registers(sampler, wanted, false);
}

/* Adds to the reading what it lacks, so that taps which are due together share their reads. */
static void read_for(struct gpubusy_sampler *sampler, const struct gpubusy_tap *tap)
{
	u32 wanted = tap->registers & ~sampler->reading.registers;

	sampler->reading.registers |= wanted;
	if (unlikely(wanted & sampler->read_by_call))
		read_registers_by_call(sampler, wanted);
	else
		read_registers(sampler, wanted, true);
}

/* Returns what the other samplers use. */
static int publish_share(struct gpubusy_sampler *sampler, int share)
{
	int in_use = atomic_add_return(share - sampler->share, &share_in_use);

	sampler->share = share;
	return in_use - share;
}

/* A sampler may have an equal part of the budget, or if that is more, what the others leave. */
static void keep_to_budget(struct gpubusy_sampler *sampler, u64 now)
{
	u64 used_ns = sampler->cost_ns * (sampler->stats.runs - sampler->costed_runs);
	u64 share = div64_u64(used_ns * WHOLE_CPU, now - sampler->costed_ns + 1);
	int left = BUDGET - publish_share(sampler, min_t(u64, share, BUDGET));
	int allowed = max(left, DIV_ROUND_UP(BUDGET, atomic_read(&nr_running)));

	sampler->costed_runs = sampler->stats.runs;
	sampler->costed_ns = now;
	sampler->least_gap_ns = div_u64((u64)sampler->cost_ns * WHOLE_CPU, allowed);
	/* Leave the jitter some room above the gap. */
	sampler->least_period_ns = sampler->least_gap_ns * 3 / 2;
}

/* Also notes how late the timer is, so that the other runs need not. */
static noinline void measure_cost(struct gpubusy_sampler *sampler, u64 start)
{
	u64 late = start - min_t(u64, start, hrtimer_get_expires(&sampler->timer));
	u32 cost = min_t(u64, ktime_get_ns() - start + INTERRUPT_COST_NS, MAX_COST_NS);

	/* One slow run, with cold caches or on a descheduled virtual CPU, must not set the rate. */
	sampler->cost_ns = (7 * sampler->cost_ns + min(cost, 2 * sampler->cost_ns)) / 8;
	keep_to_budget(sampler, start);
	/* While the estimate is still climbing, follow it closely. */
	sampler->until_costed = cost > 2 * sampler->cost_ns ? 1 : RUNS_PER_COSTING;

	sampler->stats.late_ns = (7 * sampler->stats.late_ns + late) / 8;
	sampler->stats.worst_late_ns = max(sampler->stats.worst_late_ns, late);
}

static noinline void give_up_catching_up(struct gpubusy_sampler *sampler, struct gpubusy_tap *tap,
					 u32 step)
{
	sampler->stats.missed += div_u64(tap->last_ns - tap->due_ns, tap->granted_ns) + 1;
	tap->due_ns = tap->last_ns + step;
}

static void serve(struct gpubusy_sampler *sampler, struct gpubusy_tap *tap, u64 now)
{
	struct gpubusy_reading *reading = &sampler->reading;
	u64 weight_ns = now - tap->last_ns;
	u32 least_period = INACTIVE_PERIOD_NS, step;

	if (likely(reading->state == GPUBUSY_ACTIVE)) {
		read_for(sampler, tap);
		least_period = sampler->least_period_ns;
	}
	tap->granted_ns = max(tap->period_ns, least_period);
	step = tap->granted_ns / 2 + (mul_u32_u32(tap->granted_ns, sampler->seed) >> 32);
	tap->last_ns = now;
	tap->due_ns += step;
	if (unlikely(tap->due_ns + CATCH_UP_NS < now))
		give_up_catching_up(sampler, tap, step);
	tap->take(tap, reading, weight_ns);
}

static enum hrtimer_restart run(struct hrtimer *timer)
{
	struct gpubusy_gpu *gpu = container_of(timer, struct gpubusy_gpu, sampler.timer);
	struct gpubusy_sampler *sampler = &gpu->sampler;
	struct gpubusy_reading *reading = &sampler->reading;
	struct gpubusy_tap *tap;
	u64 now, next = U64_MAX;

	reading->state = gpubusy_power_hold_in_timer(gpu);
	now = ktime_get_ns();
	if (unlikely(now < sampler->blind_until_ns) && reading->state == GPUBUSY_ACTIVE)
		reading->state = GPUBUSY_UNREADABLE;
	reading->time_ns = now;
	reading->engines = 0;
	reading->registers = 0;

	/* One draw serves every tap, so that those of one rate stay together. */
	sampler->seed = sampler->seed * LCG_MULTIPLIER + LCG_INCREMENT;
	list_for_each_entry(tap, &sampler->taps, node) {
		if (likely(tap->due_ns <= now))
			serve(sampler, tap, now);
		next = min(next, tap->due_ns + tap->granted_ns / SLACK_DIVISOR);
	}

	sampler->stats.runs++;
	if (unlikely(!--sampler->until_costed))
		measure_cost(sampler, now);
	hrtimer_set_expires(timer, max(next, now + sampler->least_gap_ns));
	gpubusy_power_release_in_timer(gpu);
	return HRTIMER_RESTART;
}

void gpubusy_sampler_init(struct gpubusy_sampler *sampler)
{
	/* Not _HARD: on PREEMPT_RT the PM core's lock sleeps. */
	hrtimer_setup(&sampler->timer, run, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED);
	INIT_LIST_HEAD(&sampler->taps);
	sampler->seed = get_random_u32();
	sampler->cost_ns = INTERRUPT_COST_NS;
	sampler->until_costed = 1;
}

static void start_here(void *timer)
{
	hrtimer_start(timer, ktime_get(), HRTIMER_MODE_ABS_PINNED);
}

/* A timer that restarts itself stays where it began, so it must not begin on an isolated CPU. */
static void start(struct gpubusy_sampler *sampler)
{
	preempt_disable();
	if (smp_call_function_single(housekeeping_any_cpu(HK_TYPE_TIMER), start_here,
				     &sampler->timer, true))
		start_here(&sampler->timer);
	preempt_enable();
}

void gpubusy_sampler_add(struct gpubusy_gpu *gpu, struct gpubusy_tap *tap)
{
	struct gpubusy_sampler *sampler = &gpu->sampler;
	u64 now = ktime_get_ns();
	struct gpubusy_tap *other;

	lockdep_assert_held(&gpu->lock);
	hrtimer_cancel(&sampler->timer);
	if (list_empty(&sampler->taps))
		atomic_inc(&nr_running);

	tap->last_ns = tap->last_ns ?: now;
	tap->granted_ns = tap->period_ns;
	tap->due_ns = now + tap->period_ns / 2;
	list_for_each_entry(other, &sampler->taps, node)
		if (other->period_ns == tap->period_ns)
			tap->due_ns = other->due_ns;
	list_add_tail(&tap->node, &sampler->taps);
	start(sampler);
}

void gpubusy_sampler_remove(struct gpubusy_gpu *gpu, struct gpubusy_tap *tap)
{
	struct gpubusy_sampler *sampler = &gpu->sampler;

	lockdep_assert_held(&gpu->lock);
	hrtimer_cancel(&sampler->timer);
	list_del(&tap->node);
	/* Until it is next measured, it would keep from others what this tap used. */
	publish_share(sampler, 0);
	if (list_empty(&sampler->taps))
		atomic_dec(&nr_running);
	else
		start(sampler);
}
