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

/* All samplers together get at most one part in this many of a CPU. */
#define BUDGET_DIVISOR		2
#define RUNS_PER_COSTING	64
/* Taking the interrupt and programming the next, which the timer cannot see of itself. */
#define INTERRUPT_COST_NS	NSEC_PER_USEC
#define MAX_COST_NS		NSEC_PER_MSEC

/* The jitter need not be secret, only cheap and even in its high bits. */
#define LCG_MULTIPLIER		1664525
#define LCG_INCREMENT		1013904223

static atomic_t nr_running;

static bool read_register(const struct gpubusy_register *reg, u32 *value)
{
	u32 raw;

	if (unlikely(reg->read))
		return reg->read(reg, value);
	raw = readl(reg->address);
	*value = raw ^ reg->invert;
	return raw != U32_MAX;
}

static enum gpubusy_state read_registers(struct gpubusy_sampler *sampler, unsigned long wanted,
					 u64 now)
{
	struct gpubusy_reading *reading = &sampler->reading;
	unsigned long engines;
	u32 busy = 0;

	if (unlikely(now < sampler->blind_until_ns))
		return GPUBUSY_UNREADABLE;
	for (; wanted; wanted &= wanted - 1) {
		unsigned long number = __ffs(wanted);
		const struct gpubusy_register *reg = &sampler->registers[number];
		u32 *value = &reading->values[number];

		if (unlikely(!read_register(reg, value))) {
			sampler->stats.invalid++;
			sampler->blind_until_ns = now + BLIND_NS;
			return GPUBUSY_UNREADABLE;
		}
		if (!(*value & reg->engine_bits))
			continue;
		for (engines = reg->engines; engines; engines &= engines - 1)
			if (*value & sampler->engine_masks[__ffs(engines)])
				busy |= BIT(__ffs(engines));
	}
	reading->engines = busy;
	return GPUBUSY_ACTIVE;
}

/* Also notes how late the timer is, so that the other runs need not. */
static noinline void measure_cost(struct gpubusy_sampler *sampler, u64 start)
{
	u64 late = start - min_t(u64, start, hrtimer_get_expires(&sampler->timer));
	u32 cost = min_t(u64, ktime_get_ns() - start + INTERRUPT_COST_NS, MAX_COST_NS);

	/* One slow run, with cold caches or on a descheduled virtual CPU, must not set the rate. */
	sampler->cost_ns = (7 * sampler->cost_ns + min(cost, 2 * sampler->cost_ns)) / 8;
	sampler->least_gap_ns = sampler->cost_ns * BUDGET_DIVISOR * atomic_read(&nr_running);
	/* Leave the jitter some room above the gap. */
	sampler->least_period_ns = sampler->least_gap_ns * 3 / 2;
	/* While the estimate is still climbing, follow it closely. */
	sampler->until_costed = cost > 2 * sampler->cost_ns ? 1 : RUNS_PER_COSTING;

	sampler->stats.late_ns = (7 * sampler->stats.late_ns + late) / 8;
	sampler->stats.worst_late_ns = max(sampler->stats.worst_late_ns, late);
}

static void reschedule(struct gpubusy_sampler *sampler, struct gpubusy_tap *tap, u32 least_period,
		       u64 now)
{
	u32 period = max(tap->period_ns, least_period);
	u32 step = period / 2 + (mul_u32_u32(period, sampler->seed) >> 32);

	tap->last_ns = now;
	tap->due_ns += step;
	if (unlikely(tap->due_ns + CATCH_UP_NS < now)) {
		sampler->stats.missed += div_u64(now - tap->due_ns, period) + 1;
		tap->due_ns = now + step;
	}
}

static enum hrtimer_restart run(struct hrtimer *timer)
{
	struct gpubusy_gpu *gpu = container_of(timer, struct gpubusy_gpu, sampler.timer);
	struct gpubusy_sampler *sampler = &gpu->sampler;
	struct gpubusy_reading *reading = &sampler->reading;
	struct gpubusy_power_hold hold;
	enum gpubusy_state state;
	u32 wanted = 0, least_period;
	struct gpubusy_tap *tap;
	u64 now, next = U64_MAX;

	state = gpubusy_power_hold(gpu, &hold);
	now = ktime_get_ns();
	list_for_each_entry(tap, &sampler->taps, node)
		if (tap->due_ns <= now)
			wanted |= tap->registers;
	if (likely(state == GPUBUSY_ACTIVE))
		state = read_registers(sampler, wanted, now);
	reading->time_ns = now;
	reading->state = state;
	least_period = state == GPUBUSY_ACTIVE ? sampler->least_period_ns : INACTIVE_PERIOD_NS;

	/* One draw serves every tap, so that those of one rate stay together. */
	sampler->seed = sampler->seed * LCG_MULTIPLIER + LCG_INCREMENT;
	list_for_each_entry(tap, &sampler->taps, node) {
		if (tap->due_ns <= now) {
			tap->take(tap, reading, now - tap->last_ns);
			reschedule(sampler, tap, least_period, now);
		}
		next = min(next, tap->due_ns);
	}

	sampler->stats.runs++;
	if (unlikely(!--sampler->until_costed))
		measure_cost(sampler, now);
	hrtimer_set_expires(timer, max(next, now + sampler->least_gap_ns));
	gpubusy_power_release(gpu, &hold);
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
	struct gpubusy_tap *other;

	lockdep_assert_held(&gpu->lock);
	hrtimer_cancel(&sampler->timer);
	if (list_empty(&sampler->taps))
		atomic_inc(&nr_running);

	tap->last_ns = ktime_get_ns();
	tap->due_ns = tap->last_ns + tap->period_ns / 2;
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
	if (list_empty(&sampler->taps))
		atomic_dec(&nr_running);
	else
		start(sampler);
}
