// SPDX-License-Identifier: GPL-2.0-only
/*
 * The i915 PMU. No event of it wakes the GPU, so all stay open for as long as the watch runs, and
 * no longer, since they keep i915 from being unloaded.
 */
#include <uapi/drm/i915_drm.h>

#include "intel_pmu.h"

/* Well above any chip's. The driver decodes an all-ones read to 6,350 MHz or more. */
#define MAX_MHZ		3500

struct i915_counter {
	u64 config;
	struct gpubusy_meter *meter;
	struct perf_event *event;
	u64 last;
};

struct i915_source {
	struct gpubusy_source source;
	struct intel_pmu pmu;
	unsigned int nr_counters;
	struct i915_counter counters[3 * GPUBUSY_MAX_ENGINES + 4 * INTEL_MAX_GTS];
};

#define to_i915(source) container_of(source, struct i915_source, source)

#define for_each_counter(counter, i915) \
	for (counter = (i915)->counters; counter < (i915)->counters + (i915)->nr_counters; counter++)

/* Returns 1 if the PMU has the event, 0 if not, or an error. */
static int find_event(struct i915_source *i915, u64 config)
{
	struct perf_event *event = gpubusy_intel_pmu_open(&i915->pmu, config);

	if (event == ERR_PTR(-ENODEV) || event == ERR_PTR(-ENOENT))
		return 0;
	return IS_ERR(event) ? PTR_ERR(event) : perf_event_release_kernel(event) ?: 1;
}

static int add_counter(struct i915_source *i915, u64 config, struct gpubusy_meter *meter)
{
	if (IS_ERR(meter))
		return PTR_ERR(meter);
	i915->counters[i915->nr_counters++] = (struct i915_counter){ config, meter };
	return 0;
}

static int add_wait(struct i915_source *i915, u64 config, const struct gpubusy_meter *engine,
		    enum gpubusy_kind kind)
{
	int found = find_event(i915, config);

	if (found <= 0)
		return found;
	return add_counter(i915, config,
			   gpubusy_intel_add_engine_meter(i915->source.gpu, engine, kind));
}

static int add_engine(struct i915_source *i915, enum intel_class class, unsigned int instance)
{
	u64 busy = I915_PMU_ENGINE_BUSY(class, instance);
	int found = find_event(i915, busy);
	struct gpubusy_meter *engine;

	if (found <= 0)
		return found;
	engine = gpubusy_intel_add_engine(i915->source.gpu, class, instance);
	return add_counter(i915, busy, engine) ?:
	       add_wait(i915, I915_PMU_ENGINE_WAIT(class, instance), engine, GPUBUSY_WAIT) ?:
	       add_wait(i915, I915_PMU_ENGINE_SEMA(class, instance), engine, GPUBUSY_SEMAPHORE);
}

static int add_gt(struct i915_source *i915, unsigned int gt)
{
	static const struct {
		u64 config;
		enum gpubusy_kind kind;
		const char *name;
	} events[] = {
		{ I915_PMU_ACTUAL_FREQUENCY, GPUBUSY_FREQUENCY, "actual" },
		{ I915_PMU_REQUESTED_FREQUENCY, GPUBUSY_FREQUENCY, "requested" },
		{ I915_PMU_RC6_RESIDENCY, GPUBUSY_RESIDENCY, "rc6" },
		{ I915_PMU_INTERRUPTS, GPUBUSY_EVENTS, "interrupts" },
	};
	struct gpubusy_gpu *gpu = i915->source.gpu;
	unsigned int i;
	int err = 0;

	for (i = 0; i < ARRAY_SIZE(events) && !err; i++) {
		u64 config = events[i].config | (u64)gt << INTEL_GT_SHIFT;

		err = find_event(i915, config);
		if (err > 0)
			err = add_counter(i915, config,
					  gpubusy_intel_add_gt_meter(gpu, gt, events[i].kind,
								     events[i].name));
	}
	return err;
}

static long add_counters(void *i915)
{
	unsigned int class, i;
	int err = 0;

	for (class = 0; class < INTEL_NR_CLASSES; class++)
		for (i = 0; i < INTEL_MAX_INSTANCES && !err; i++)
			err = add_engine(i915, class, i);
	for (i = 0; i < INTEL_MAX_GTS && !err; i++)
		err = add_gt(i915, i);
	return err;
}

static int i915_attach(struct gpubusy_source *source)
{
	struct i915_source *i915 = to_i915(source);

	if (!gpubusy_driver_is(source->gpu, "i915"))
		return -ENODEV;
	/* Its events take spinlocks with interrupts off, where this kernel's could sleep. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT)) {
		pr_notice("card%u: i915's counters are not safe on PREEMPT_RT\n", source->gpu->card);
		return -ENODEV;
	}
	source->serves = GPUBUSY_NEED_TOTALS;
	return gpubusy_intel_pmu_find(&i915->pmu, source->gpu) ?:
	       gpubusy_intel_pmu_call(add_counters, i915);
}

static void i915_stop(struct gpubusy_source *source)
{
	struct i915_counter *counter;

	for_each_counter(counter, to_i915(source)) {
		if (counter->event)
			perf_event_release_kernel(counter->event);
		counter->event = NULL;
	}
}

static long open_events(void *source)
{
	struct i915_source *i915 = source;
	struct i915_counter *counter;
	struct perf_event *event;

	for_each_counter(counter, i915) {
		event = gpubusy_intel_pmu_open(&i915->pmu, counter->config);
		if (IS_ERR(event)) {
			i915_stop(&i915->source);
			return PTR_ERR(event);
		}
		counter->event = event;
		counter->last = 0;
	}
	return 0;
}

static int i915_start(struct gpubusy_source *source)
{
	return gpubusy_intel_pmu_call(open_events, to_i915(source));
}

static bool collect_counter(struct i915_counter *counter)
{
	u64 enabled, running, count;
	s64 growth;

	if (!counter->event || !gpubusy_intel_event_counts(counter->event))
		return false;
	count = perf_event_read_value(counter->event, &enabled, &running);

	/* With GuC submission the driver estimates a running job, and may take some of it back. */
	growth = count - counter->last;
	if (growth <= 0)
		return true;
	counter->last = count;
	if (counter->meter->info.kind == GPUBUSY_FREQUENCY)
		growth *= NSEC_PER_SEC;		/* from MHz * s */
	counter->meter->pending += growth;
	return true;
}

/* A late timer in the driver inflates the actual frequency too, but with the requested one. */
static bool reads_all_ones(const struct i915_source *i915, u64 elapsed_ns)
{
	const struct i915_counter *counter;

	/* Only a GT's actual and requested frequencies are neighbours of this kind. */
	for (counter = i915->counters; counter + 1 < i915->counters + i915->nr_counters; counter++) {
		const struct gpubusy_meter *actual = counter[0].meter, *requested = counter[1].meter;

		if (actual->info.kind == GPUBUSY_FREQUENCY &&
		    requested->info.kind == GPUBUSY_FREQUENCY &&
		    actual->pending > max(MAX_MHZ * elapsed_ns, 2 * requested->pending))
			return true;
	}
	return false;
}

static int i915_collect(struct gpubusy_source *source, u64 elapsed_ns)
{
	struct i915_counter *counter;

	for_each_counter(counter, to_i915(source)) {
		if (collect_counter(counter))
			continue;
		i915_stop(source);
		return i915_start(source) ?: -EAGAIN;
	}
	return reads_all_ones(to_i915(source), elapsed_ns) ? -EIO : 0;
}

const struct gpubusy_source_ops gpubusy_i915_source = {
	.size = sizeof(struct i915_source),
	.attach = i915_attach,
	.start = i915_start,
	.stop = i915_stop,
	.collect = i915_collect,
};
