// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pci.h>
#include <linux/slab.h>

#include <drm/drm_device.h>
#include <drm/drm_drv.h>

#include "intel_pmu.h"

#define NAME_SIZE sizeof_field(struct gpubusy_counter, name)

/*
 * The perf core judges a new event by the privilege of the current task, so run @function, which
 * opens events, in a worker.
 */
long gpubusy_intel_pmu_call(long (*function)(void *), void *argument)
{
	return work_on_cpu(cpumask_first(cpu_active_mask), function, argument);
}

static struct perf_event *open_event(u32 type, u64 config, int cpu)
{
	struct perf_event_attr attr = {
		.type = type, .size = sizeof(attr), .config = config, .pinned = 1,
	};

	return perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
}

/* The bus of all PMUs is not exported, but any event leads to it. */
static long find_bus(void *result)
{
	struct perf_event *event;

	event = open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, cpumask_first(cpu_active_mask));
	if (IS_ERR(event))
		return PTR_ERR(event);
	*(struct device **)result = event->pmu->dev;
	return perf_event_release_kernel(event);
}

/*
 * An integrated GPU's PMU is plain "i915", and a virtual machine can have several such GPUs. But
 * both drivers allocate the PMU and the DRM device in one structure.
 */
static bool belongs_to(const struct pmu *pmu, const struct drm_device *drm)
{
	const void *container = drm->managed.final_kfree;

	return container && (unsigned long)pmu - (unsigned long)container < ksize(container);
}

/* For use in attach. -ENODEV if the driver has none for this GPU. */
int gpubusy_intel_pmu_find(struct intel_pmu *pmu, const struct gpubusy_gpu *gpu)
{
	const char *driver = gpu->drm->driver->name;
	struct device *software, *found;
	char name[NAME_SIZE];
	int err;

	err = gpubusy_intel_pmu_call(find_bus, &software);
	if (err)
		return err;
	if (!software)
		return -ENODEV;

	snprintf(name, sizeof(name), "%s_%s", driver, pci_name(gpu->pci));
	strreplace(name, ':', '_');
	found = bus_find_device_by_name(software->bus, NULL, name);
	if (!found)
		found = bus_find_device_by_name(software->bus, NULL, driver);
	if (!found)
		return -ENODEV;
	pmu->pmu = dev_get_drvdata(found);
	put_device(found);
	return belongs_to(pmu->pmu, gpu->drm) ? 0 : -ENODEV;
}

/* An event stops if its CPU goes offline and the driver finds it no other. */
bool gpubusy_intel_event_counts(const struct perf_event *event)
{
	/* That CPU makes it inactive for a moment whenever it adds another. */
	return data_race(event->state) >= PERF_EVENT_STATE_INACTIVE;
}

/* Until it had a scope, the i915 PMU refused every CPU but one. */
static bool blames_the_cpu(const struct intel_pmu *pmu, long err)
{
	return !cpu_active(pmu->cpu) || (err == -EINVAL && !compat_pmu_scope(pmu->pmu));
}

/* For use under gpubusy_intel_pmu_call(). The event is counting, and pins the driver's module. */
struct perf_event *gpubusy_intel_pmu_open(struct intel_pmu *pmu, u64 config)
{
	struct perf_event *event = open_event(pmu->pmu->type, config, pmu->cpu);
	int cpu;

	for_each_cpu(cpu, cpu_active_mask) {
		if (!IS_ERR(event) || !blames_the_cpu(pmu, PTR_ERR(event)))
			break;
		pmu->cpu = cpu;
		event = open_event(pmu->pmu->type, config, cpu);
	}
	if (IS_ERR(event) || gpubusy_intel_event_counts(event))
		return event;
	perf_event_release_kernel(event);
	return ERR_PTR(-EIO);
}

static void name_engine(char *name, enum intel_class class, unsigned int instance)
{
	snprintf(name, NAME_SIZE, "%s%u", gpubusy_intel_classes[class], instance);
}

struct gpubusy_meter *gpubusy_intel_add_engine(struct gpubusy_gpu *gpu, enum intel_class class,
					       unsigned int instance)
{
	char name[NAME_SIZE];

	name_engine(name, class, instance);
	gpu->source_name = "driver";
	return gpubusy_add_meter(gpu, GPUBUSY_ENGINE, name, "", true);
}

struct gpubusy_meter *gpubusy_intel_find_engine(const struct gpubusy_gpu *gpu,
						enum intel_class class, unsigned int instance)
{
	char name[NAME_SIZE];

	name_engine(name, class, instance);
	return gpubusy_find_engine(gpu, name);
}

/* Adds what @engine waits for, or has queued. */
struct gpubusy_meter *gpubusy_intel_add_engine_meter(struct gpubusy_gpu *gpu,
						     const struct gpubusy_meter *engine,
						     enum gpubusy_kind kind)
{
	struct gpubusy_meter *meter;

	meter = gpubusy_add_meter(gpu, kind, engine->info.name, "", kind != GPUBUSY_QUEUED);
	if (!IS_ERR(meter))
		meter->info.engine = engine->info.engine;
	return meter;
}

struct gpubusy_meter *gpubusy_intel_add_gt_meter(struct gpubusy_gpu *gpu, unsigned int gt,
						 enum gpubusy_kind kind, const char *name)
{
	char numbered[NAME_SIZE];

	snprintf(numbered, sizeof(numbered), "%s-gt%u", name, gt);
	return gpubusy_add_meter(gpu, kind, gt ? numbered : name, "GT", true);
}
