// SPDX-License-Identifier: GPL-2.0-only
/*
 * The xe PMU, from Linux 6.15. An open event keeps the device from suspending, and most keep their
 * GT out of C6 too. So none stays open: each is opened for one reading, and only if somebody else
 * has used the GPU since the last. The driver's counters run on in between.
 */
#include <linux/async.h>
#include <linux/math64.h>
#include <linux/pm_runtime.h>

#include "intel_pmu.h"
#include "power_hold.h"

enum xe_event {
	XE_C6_RESIDENCY = 1,	/* ms */
	XE_ACTIVE_TICKS,
	XE_TOTAL_TICKS,
	XE_ACTUAL_MHZ,
	XE_REQUESTED_MHZ,
};

#define XE_INSTANCE_SHIFT	12
#define XE_CLASS_SHIFT		20

/* What the driver makes of a chip that does not answer: nine set bits, in steps of 50/3 MHz. */
#define ALL_ONES_MHZ		(511 * 50 / 3)

/* A GT that has left C6 for no longer than this is not disturbed. */
#define ROUNDING_NS		(2 * NSEC_PER_MSEC)
#define C6_UNIT_NS		1280

struct xe_engine {
	struct gpubusy_meter *meter;
	u64 config;
	u64 active, total, read_ns;
};

/* The value is from some time in the took_ns after read_ns. */
struct xe_residency {
	u64 c6_ms, read_ns, took_ns;
};

/**
 * struct xe_gt - a set of engines that sleep together
 * @config: selects it
 * @rc6: NULL, as are the frequencies, if the driver does not manage its power
 * @actual: its frequency
 * @requested: likewise
 * @known: any work since its engines were last read was done in this watch
 * @working: that reading found work, whose end may have passed for part of the reading
 * @last: its residency just after they last were, since reading them wakes it
 * @kept_awake_ns: by that reading, which took part of the present tick
 * @nr_engines: of @engines
 * @engines: with their counters as last read
 */
struct xe_gt {
	u64 config;
	struct gpubusy_meter *rc6, *actual, *requested;
	bool known, working;
	struct xe_residency last;
	u64 kept_awake_ns;
	unsigned int nr_engines;
	struct xe_engine engines[GPUBUSY_MAX_ENGINES];
};

/**
 * struct xe_source - the state of this source
 * @source: the core's part
 * @pmu: the driver's
 * @question: what has_event() asks it with; never known to the perf core
 * @touched_ns: any use of the GPU up to this time is either ours or already counted
 * @doubtful: the counters did not follow on from their last reading
 * @elapsed_ns: the length of the tick that is being collected
 * @gts: by number; those that do not exist have no engines
 */
struct xe_source {
	struct gpubusy_source source;
	struct intel_pmu pmu;
	struct perf_event question;
	u64 touched_ns, elapsed_ns;
	bool doubtful;
	struct xe_gt gts[INTEL_MAX_GTS];
};

#define to_xe(source) container_of(source, struct xe_source, source)

#define for_each_gt(gt, xe) for (gt = (xe)->gts; gt < (xe)->gts + INTEL_MAX_GTS; gt++)

/*
 * Opening an event would wake the GPU. So this asks as if for an inherited event, which xe checks
 * as it does any other, but takes no reference for.
 */
static bool has_event(struct xe_source *xe, u64 config)
{
	struct perf_event *event = &xe->question;
	struct pmu *pmu = xe->pmu.pmu;
	int err;

	memset(event, 0, sizeof(*event));
	event->attr.type = pmu->type;
	event->attr.config = config;
	event->pmu = pmu;
	event->parent = event;
	event->group_leader = event;
	err = pmu->event_init(event);
	if (event->destroy)
		event->destroy(event);
	return !err;
}

/* xe numbers engines within a GT, and we within the GPU. */
static int add_class(struct xe_source *xe, enum intel_class class)
{
	struct gpubusy_meter *meter;
	unsigned int i, number = 0;
	struct xe_gt *gt;
	u64 config;

	for_each_gt(gt, xe) {
		for (i = 0; i < INTEL_MAX_INSTANCES; i++) {
			config = gt->config | class << XE_CLASS_SHIFT | i << XE_INSTANCE_SHIFT;
			if (!has_event(xe, config | XE_ACTIVE_TICKS))
				continue;
			meter = gpubusy_intel_add_engine(xe->source.gpu, class, number++);
			if (IS_ERR(meter))
				return PTR_ERR(meter);
			gt->engines[gt->nr_engines++] = (struct xe_engine){ meter, config };
		}
	}
	return 0;
}

static int add_gt_meter(struct xe_source *xe, struct xe_gt *gt, enum xe_event event,
			const char *name, struct gpubusy_meter **meter)
{
	enum gpubusy_kind kind = event == XE_C6_RESIDENCY ? GPUBUSY_RESIDENCY : GPUBUSY_FREQUENCY;

	if (gt->nr_engines && has_event(xe, gt->config | event))
		*meter = gpubusy_intel_add_gt_meter(xe->source.gpu, gt - xe->gts, kind, name);
	return PTR_ERR_OR_ZERO(*meter);
}

static int xe_attach(struct gpubusy_source *source)
{
	struct xe_source *xe = to_xe(source);
	unsigned int class;
	struct xe_gt *gt;
	int err;

	if (!gpubusy_driver_is(source->gpu, "xe"))
		return -ENODEV;
	source->serves = GPUBUSY_NEED_TOTALS;
	err = gpubusy_intel_pmu_find(&xe->pmu, source->gpu);
	for_each_gt(gt, xe)
		gt->config = (u64)(gt - xe->gts) << INTEL_GT_SHIFT;
	for (class = 0; class < INTEL_NR_CLASSES && !err; class++)
		err = add_class(xe, class);
	for_each_gt(gt, xe)
		err = err ?: add_gt_meter(xe, gt, XE_ACTUAL_MHZ, "actual", &gt->actual) ?:
		      add_gt_meter(xe, gt, XE_REQUESTED_MHZ, "requested", &gt->requested) ?:
		      add_gt_meter(xe, gt, XE_C6_RESIDENCY, "rc6", &gt->rc6);

	/* Older GuC firmware does not account for engines. */
	return err ?: source->gpu->nr_engines ? 0 : -ENODEV;
}

static ASYNC_DOMAIN_EXCLUSIVE(closing_events);

static void close_event(void *event, async_cookie_t cookie)
{
	perf_event_release_kernel(event);
}

/* An event counts from when it started, but notes the driver's own value at that moment. */
static int read_counter(struct xe_source *xe, u64 config, u64 *value)
{
	struct perf_event *event = gpubusy_intel_pmu_open(&xe->pmu, config);

	if (IS_ERR(event))
		return PTR_ERR(event);
	*value = local64_read(&event->hw.prev_count);
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		return perf_event_release_kernel(event);
	/* Here each would keep the GT awake for RCU grace periods, so they wait together. */
	async_schedule_domain(close_event, event, &closing_events);
	return 0;
}

static int read_engine(struct xe_source *xe, struct xe_engine *engine)
{
	struct xe_engine old = *engine;
	s64 active, total;
	u64 busy_ns;
	int err;

	err = read_counter(xe, engine->config | XE_ACTIVE_TICKS, &engine->active) ?:
	      read_counter(xe, engine->config | XE_TOTAL_TICKS, &engine->total);
	engine->read_ns = ktime_get_ns();
	active = engine->active - old.active;
	total = engine->total - old.total;
	if (err || !active)
		return err;

	/* The two are read a moment apart, so either may be ahead; but not by this much. */
	if (abs(active) / 2 >= total) {
		xe->doubtful = true;
		return 0;
	}
	/* The driver may take back a little of its estimate. More means that the GuC began anew. */
	busy_ns = mul_u64_u64_div_u64(engine->read_ns - old.read_ns, abs(active), total);
	if (active > 0)
		engine->meter->pending += busy_ns;
	else if (busy_ns > ROUNDING_NS)
		xe->doubtful = true;
	return 0;
}

/* As on i915, time asleep counts as 0 MHz. */
static void credit_frequency(struct gpubusy_meter *meter, u64 mhz, u64 awake_ns)
{
	if (meter)
		meter->pending += mhz * awake_ns;
}

static int read_frequency(struct xe_source *xe, u64 config, const struct gpubusy_meter *meter,
			  u64 *mhz)
{
	if (!meter)
		return 0;
	return read_counter(xe, config, mhz) ?: *mhz >= ALL_ONES_MHZ ? -EIO : 0;
}

/*
 * The driver extends a 32-bit register that counts 1280 ns, so the millisecond in which that wraps
 * is also what a chip that answers all-ones gives. Waking such a chip would make the driver warn.
 */
static bool may_be_all_ones(u64 c6_ms)
{
	return upper_32_bits(div_u64(c6_ms * NSEC_PER_MSEC, C6_UNIT_NS)) !=
	       upper_32_bits(div_u64((c6_ms + 1) * NSEC_PER_MSEC, C6_UNIT_NS) + 1);
}

static int read_residency(struct xe_source *xe, const struct xe_gt *gt, struct xe_residency *now)
{
	int err;

	*now = (struct xe_residency){ .read_ns = ktime_get_ns() };
	err = gt->rc6 ? read_counter(xe, gt->config | XE_C6_RESIDENCY, &now->c6_ms) : 0;
	now->took_ns = ktime_get_ns() - now->read_ns;
	return err;
}

/* A suspend may reset the residency, which the driver takes for a wrap; that counts as awake. */
static u64 awake_between(const struct xe_residency *then, const struct xe_residency *now)
{
	return abs((s64)(now->read_ns - then->read_ns - (now->c6_ms - then->c6_ms) * NSEC_PER_MSEC));
}

/* A reading that was held up must not pass for work, or each would call for the next. */
static bool slept_between(const struct xe_residency *then, const struct xe_residency *now)
{
	return now->c6_ms != then->c6_ms &&
	       awake_between(then, now) <= ROUNDING_NS + max(then->took_ns, now->took_ns);
}

static void credit_sleep(struct xe_gt *gt, u64 ns)
{
	if (gt->rc6)
		gt->rc6->pending += ns - min(ns, gt->kept_awake_ns);
	gt->kept_awake_ns = 0;
}

static int read_gt(struct xe_source *xe, struct xe_gt *gt)
{
	u64 awake_ns, actual_mhz = 0, requested_mhz = 0;
	struct xe_residency now;
	unsigned int i;
	int err;

	err = read_residency(xe, gt, &now);
	if (err)
		return err;
	if (may_be_all_ones(now.c6_ms)) {
		gt->known = false;
		return -EIO;
	}
	if (gt->known && !gt->working && slept_between(&gt->last, &now)) {
		credit_sleep(gt, xe->elapsed_ns);
		return 0;
	}

	awake_ns = min(awake_between(&gt->last, &now), xe->elapsed_ns);
	credit_sleep(gt, xe->elapsed_ns - awake_ns);
	gt->working = false;
	for (i = 0; i < gt->nr_engines && !err; i++) {
		u64 active = gt->engines[i].active;

		err = read_engine(xe, &gt->engines[i]);
		gt->working |= gt->engines[i].active != active;
	}
	err = err ?: read_frequency(xe, gt->config | XE_ACTUAL_MHZ, gt->actual, &actual_mhz) ?:
	      read_frequency(xe, gt->config | XE_REQUESTED_MHZ, gt->requested, &requested_mhz);
	async_synchronize_full_domain(&closing_events);
	err = err ?: read_residency(xe, gt, &gt->last);
	if (!err) {
		gt->kept_awake_ns = min(awake_between(&now, &gt->last), gt->last.read_ns - now.read_ns);
		credit_frequency(gt->actual, actual_mhz, awake_ns + gt->kept_awake_ns);
		credit_frequency(gt->requested, requested_mhz, awake_ns + gt->kept_awake_ns);
	}

	/* The first reading only says where the counters stand. */
	xe->doubtful |= !gt->known;
	gt->known = !err;
	return err;
}

static long read_gts(void *source)
{
	struct xe_source *xe = source;
	struct xe_gt *gt;
	int err, first = 0;

	xe->doubtful = false;
	for_each_gt(gt, xe) {
		err = gt->nr_engines ? read_gt(xe, gt) : 0;
		first = first ?: err;
	}
	async_synchronize_full_domain(&closing_events);
	return first ?: xe->doubtful ? -EAGAIN : 0;
}

/*
 * xe notes the time whenever anybody lets go of the GPU, as each job and each event does, and the
 * delay before it suspends runs from then.
 */
#ifdef CONFIG_PM
static u64 last_release_ns(const struct gpubusy_gpu *gpu)
{
	return READ_ONCE(gpu->parent->power.last_busy);
}

static void set_last_release(struct gpubusy_gpu *gpu, u64 ns)
{
	WRITE_ONCE(gpu->parent->power.last_busy, ns);
}
#else
static u64 last_release_ns(const struct gpubusy_gpu *gpu) { return 0; }
static void set_last_release(struct gpubusy_gpu *gpu, u64 ns) { }
#endif

/* Takes a reference only on a GPU that is awake, so that no event can wake it. */
static bool get_if_active(struct gpubusy_gpu *gpu)
{
	struct gpubusy_power_hold hold;
	bool active = gpubusy_power_hold(gpu, &hold) == GPUBUSY_ACTIVE;

	if (active)
		pm_runtime_get_noresume(gpu->parent);
	gpubusy_power_release(gpu, &hold);
	return active;
}

static bool was_working(const struct xe_source *xe)
{
	const struct xe_gt *gt;

	for_each_gt(gt, xe)
		if (gt->working)
			return true;
	return false;
}

static int xe_collect(struct gpubusy_source *source, u64 elapsed_ns)
{
	struct xe_source *xe = to_xe(source);
	struct gpubusy_gpu *gpu = source->gpu;
	bool in_use = gpubusy_power_held_by_others(gpu);
	u64 released_ns = last_release_ns(gpu);
	struct xe_gt *gt;
	int err;

	if ((!in_use && released_ns <= xe->touched_ns && !was_working(xe)) || !get_if_active(gpu)) {
		for_each_gt(gt, xe)
			credit_sleep(gt, elapsed_ns);
		return 0;
	}
	xe->elapsed_ns = elapsed_ns;
	err = gpubusy_intel_pmu_call(read_gts, xe);

	/* Our events are no use of the GPU, and must not put off its suspend. */
	if (!in_use)
		set_last_release(gpu, released_ns);
	xe->touched_ns = in_use ? last_release_ns(gpu) : released_ns;
	pm_runtime_put(gpu->parent);
	return err;
}

/* Readings from an earlier watch still hold if nobody has used the GPU since. */
static int xe_start(struct gpubusy_source *source)
{
	struct xe_source *xe = to_xe(source);
	struct gpubusy_gpu *gpu = source->gpu;
	struct xe_gt *gt;

	if (gpubusy_power_held_by_others(gpu) || last_release_ns(gpu) > xe->touched_ns)
		for_each_gt(gt, xe)
			gt->known = false;
	return 0;
}

const struct gpubusy_source_ops gpubusy_xe_source = {
	.size = sizeof(struct xe_source),
	.attach = xe_attach,
	.start = xe_start,
	.collect = xe_collect,
};
