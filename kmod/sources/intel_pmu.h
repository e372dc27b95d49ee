/* SPDX-License-Identifier: GPL-2.0-only */
/* What the i915 and xe sources share: finding the driver's PMU, and naming what it counts. */
#ifndef GPUBUSY_INTEL_PMU_H
#define GPUBUSY_INTEL_PMU_H

#include <linux/perf_event.h>

#include "chips/intel.h"
#include "source.h"

#define INTEL_MAX_GTS		4
#define INTEL_MAX_INSTANCES	9	/* of one class */
#define INTEL_GT_SHIFT		60	/* in an event's config */

/**
 * struct intel_pmu - a driver's PMU, which lasts until that driver unbinds
 * @pmu: the perf core's view of it
 * @cpu: the last on which it took an event
 */
struct intel_pmu {
	struct pmu *pmu;
	int cpu;
};

int gpubusy_intel_pmu_find(struct intel_pmu *pmu, const struct gpubusy_gpu *gpu);
long gpubusy_intel_pmu_call(long (*function)(void *), void *argument);
struct perf_event *gpubusy_intel_pmu_open(struct intel_pmu *pmu, u64 config);
bool gpubusy_intel_event_counts(const struct perf_event *event);

struct gpubusy_meter *gpubusy_intel_add_engine(struct gpubusy_gpu *gpu, enum intel_class class,
					       unsigned int instance);
struct gpubusy_meter *gpubusy_intel_find_engine(const struct gpubusy_gpu *gpu,
						enum intel_class class, unsigned int instance);
struct gpubusy_meter *gpubusy_intel_add_engine_meter(struct gpubusy_gpu *gpu,
						     const struct gpubusy_meter *engine,
						     enum gpubusy_kind kind);
struct gpubusy_meter *gpubusy_intel_add_gt_meter(struct gpubusy_gpu *gpu, unsigned int gt,
						 enum gpubusy_kind kind, const char *name);

#endif
