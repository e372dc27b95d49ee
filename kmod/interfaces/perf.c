// SPDX-License-Identifier: GPL-2.0-only
/*
 * The totals as perf events; see docs/ABI/sysfs-bus-event_source-gpubusy. There is one PMU for all
 * GPUs, since older kernels cannot unregister one that has events open.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "interfaces.h"

#ifdef CONFIG_PERF_EVENTS

#define EVENT_MASK	GENMASK_ULL(15, 0)
#define GPU_SHIFT	16
#define GPU_MASK	GENMASK_ULL(35, GPU_SHIFT)
#define RENEWAL		HZ

/* Engines and units follow, numbered as their names are first met. */
enum { EVENT_BUSY, EVENT_MEASURED };

/* An event in sysfs. It stays until the module goes, so that its number is never reused. */
struct alias {
	struct perf_pmu_events_attr event, unit;
	enum gpubusy_kind kind;
	char *meter_name, name[48], unit_name[56], text[16];
};

/*
 * Keeps a GPU watched while it has events. That is left to a work item, since perf may hold a
 * context's mutex when it calls us, and sources take that mutex under &gpubusy_gpu.lock. It is done
 * by a lease, since perf calls us before it checks the caller's privilege: so whoever opens and
 * closes events in a loop can cause no more than a reader of sysfs can.
 */
struct keeper {
	struct gpubusy_gpu *gpu;
	struct delayed_work work;
	unsigned int nr_events;		/* under the lock of keepers */
};

/* An event counts the most that any of its totals has grown from one read to the next. */
struct counter {
	struct gpubusy_gpu *gpu;
	unsigned int nr;
	struct {
		const atomic64_t *total;
		u64 last;
	} of[GPUBUSY_MAX_ENGINES];
};

static DEFINE_XARRAY(keepers);		/* by card */
static DEFINE_XARRAY_ALLOC(aliases);	/* by event */
static struct pmu pmu;
static unsigned int pmu_cpu;
static int hotplug_state;

static void keep(struct work_struct *work)
{
	struct keeper *keeper = container_of(work, struct keeper, work.work);

	if (!READ_ONCE(keeper->nr_events))
		return;
	/* If this fails, the next renewal tries again. */
	gpubusy_watch_lease(keeper->gpu, GPUBUSY_LEASE_TOTALS, false);
	queue_delayed_work(gpubusy_wq, &keeper->work, RENEWAL);
}

/* Counts an event in or out. Returns the card's GPU, if it is @expected or that is NULL. */
static struct gpubusy_gpu *count_event(unsigned int card, struct gpubusy_gpu *expected, int change)
{
	struct gpubusy_gpu *gpu = NULL;
	struct keeper *keeper;

	xa_lock(&keepers);
	keeper = xa_load(&keepers, card);
	if (keeper && (!expected || keeper->gpu == expected)) {
		gpu = expected ?: gpubusy_gpu_get(keeper->gpu);
		WRITE_ONCE(keeper->nr_events, keeper->nr_events + change);
		if (change > 0)
			queue_delayed_work(gpubusy_wq, &keeper->work, 0);
	}
	xa_unlock(&keepers);
	return gpu;
}

static bool is_alias_of(const struct alias *alias, const struct gpubusy_meter *meter)
{
	return alias->meter_name && alias->kind == meter->info.kind &&
	       !strcmp(alias->meter_name, meter->info.name);
}

static void choose_totals(struct counter *counter, unsigned int event, const struct alias *alias)
{
	struct gpubusy_gpu *gpu = counter->gpu;
	unsigned int i;

	if (event == EVENT_MEASURED)
		counter->of[counter->nr++].total = &gpu->figures.measured_ns;
	for (i = 0; i < gpu->nr_totals; i++)
		if (event == EVENT_BUSY ? i < gpu->nr_engines : is_alias_of(alias, gpu->meters[i]))
			counter->of[counter->nr++].total = &gpu->meters[i]->total;
}

static void free_counter(struct counter *counter)
{
	count_event(counter->gpu->card, counter->gpu, -1);
	gpubusy_gpu_put(counter->gpu);
	kfree(counter);
}

static void event_destroy(struct perf_event *event)
{
	free_counter(event->pmu_private);
}

static int event_init(struct perf_event *event)
{
	u64 config = event->attr.config;
	const struct alias *alias;
	struct counter *counter;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	alias = xa_load(&aliases, config & EVENT_MASK);
	if (is_sampling_event(event) || event->cpu < 0 || (event->attach_state & PERF_ATTACH_TASK) ||
	    !alias || (config & ~(EVENT_MASK | GPU_MASK)))
		return -EINVAL;

	counter = kzalloc(sizeof(*counter), GFP_KERNEL_ACCOUNT);
	if (!counter)
		return -ENOMEM;
	counter->gpu = count_event(config >> GPU_SHIFT, NULL, 1);
	if (!counter->gpu) {
		kfree(counter);
		return -ENODEV;
	}
	choose_totals(counter, config & EVENT_MASK, alias);
	if (!counter->nr) {
		free_counter(counter);
		return -EOPNOTSUPP;
	}
	event->cpu = READ_ONCE(pmu_cpu);
	event->pmu_private = counter;
	event->destroy = event_destroy;
	return 0;
}

static u64 take_growth(struct counter *counter)
{
	u64 growth = 0, total;
	unsigned int i;

	for (i = 0; i < counter->nr; i++) {
		total = atomic64_read(counter->of[i].total);
		growth = max(growth, total - counter->of[i].last);
		counter->of[i].last = total;
	}
	return growth;
}

static void event_read(struct perf_event *event)
{
	if (!(event->hw.state & PERF_HES_STOPPED))
		local64_add(take_growth(event->pmu_private), &event->count);
}

static void event_start(struct perf_event *event, int flags)
{
	take_growth(event->pmu_private);
	event->hw.state = 0;
}

static void event_stop(struct perf_event *event, int flags)
{
	event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int event_add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		event_start(event, flags);
	return 0;
}

/* With one CPU here, "perf stat -a" opens an event once and not on each. */
static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", READ_ONCE(pmu_cpu));
}
static DEVICE_ATTR_RO(cpumask);

PMU_FORMAT_ATTR(event, "config:0-15");
PMU_FORMAT_ATTR(gpu, "config:16-35");

static struct attribute *top_attrs[] = { &dev_attr_cpumask.attr, NULL };
static struct attribute *format_attrs[] = { &format_attr_event.attr, &format_attr_gpu.attr, NULL };
static struct attribute *no_attrs[] = { NULL };
static const struct attribute_group top_group = { .attrs = top_attrs };
static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group events_group = { .name = "events", .attrs = no_attrs };
static const struct attribute_group *groups[] = { &top_group, &format_group, &events_group, NULL };

static struct pmu pmu = {
	.module = THIS_MODULE,
	.attr_groups = groups,
	.task_ctx_nr = perf_invalid_context,
	.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT,
	.event_init = event_init,
	.add = event_add,
	.del = event_stop,
	.start = event_start,
	.stop = event_stop,
	.read = event_read,
};

static int add_event_file(struct perf_pmu_events_attr *file, const char *name, const char *text)
{
	int err;

	if (file->event_str || !pmu.dev)
		return 0;
	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = name;
	file->attr.attr.mode = 0444;
	file->attr.show = perf_event_sysfs_show;
	file->event_str = text;
	err = sysfs_add_file_to_group(&pmu.dev->kobj, &file->attr.attr, "events");
	if (err)
		file->event_str = NULL;
	return err;
}

/* Adds those that it lacks, since an earlier try may have run out of memory. */
static int add_files(struct alias *alias)
{
	return add_event_file(&alias->event, alias->name, alias->text) ?:
	       add_event_file(&alias->unit, alias->unit_name, "ns");
}

/* Calls are serialised by hook.c. */
static int add_alias(const char *prefix, const char *name, enum gpubusy_kind kind)
{
	struct alias *alias = kzalloc(sizeof(*alias), GFP_KERNEL);
	u32 event;
	int err;

	if (!alias)
		return -ENOMEM;
	snprintf(alias->name, sizeof(alias->name), "%s%s", prefix, name);
	snprintf(alias->unit_name, sizeof(alias->unit_name), "%s.unit", alias->name);
	alias->meter_name = *prefix ? alias->name + strlen(prefix) : NULL;
	alias->kind = kind;
	err = xa_alloc(&aliases, &event, alias, XA_LIMIT(0, EVENT_MASK), GFP_KERNEL);
	if (err) {
		kfree(alias);
		return err;
	}
	snprintf(alias->text, sizeof(alias->text), "event=%#x", event);
	return add_files(alias);
}

static int name_meter(const struct gpubusy_meter *meter)
{
	enum gpubusy_kind kind = meter->info.kind;
	struct alias *alias;
	unsigned long event;

	if (kind != GPUBUSY_ENGINE && kind != GPUBUSY_UNIT)
		return 0;
	xa_for_each(&aliases, event, alias)
		if (is_alias_of(alias, meter))
			return add_files(alias);
	return add_alias(kind == GPUBUSY_ENGINE ? "engine_" : "unit_", meter->info.name, kind);
}

int gpubusy_perf_add(struct gpubusy_gpu *gpu)
{
	struct keeper *keeper;
	unsigned int i;
	int err = 0;

	for (i = 0; i < gpu->nr_totals && !err; i++)
		err = name_meter(gpu->meters[i]);
	if (err)
		return err;
	keeper = kzalloc(sizeof(*keeper), GFP_KERNEL);
	if (!keeper)
		return -ENOMEM;
	keeper->gpu = gpu;
	INIT_DELAYED_WORK(&keeper->work, keep);
	err = xa_insert(&keepers, gpu->card, keeper, GFP_KERNEL);
	if (err)
		kfree(keeper);
	return err;
}

/* The GPU is gone. Open events just stop. */
void gpubusy_perf_remove(struct gpubusy_gpu *gpu)
{
	struct keeper *keeper = xa_erase(&keepers, gpu->card);

	if (keeper)
		cancel_delayed_work_sync(&keeper->work);
	kfree(keeper);
}

static int cpu_leaving(unsigned int cpu)
{
	unsigned int next = cpumask_any_but(cpu_online_mask, cpu);

	if (cpu == pmu_cpu && next < nr_cpu_ids) {
		WRITE_ONCE(pmu_cpu, next);
		perf_pmu_migrate_context(&pmu, cpu, next);
	}
	return 0;
}

void gpubusy_perf_exit(void)
{
	struct alias *alias;
	unsigned long event;

	if (hotplug_state > 0)
		cpuhp_remove_state_nocalls(hotplug_state);
	perf_pmu_unregister(&pmu);
	xa_for_each(&aliases, event, alias)
		kfree(alias);
	xa_destroy(&aliases);
}

int gpubusy_perf_init(void)
{
	int err = perf_pmu_register(&pmu, KBUILD_MODNAME, -1);

	if (err)
		return err;
	cpus_read_lock();
	pmu_cpu = cpumask_first(cpu_online_mask);
	hotplug_state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "perf/gpubusy:online",
							     NULL, cpu_leaving);
	cpus_read_unlock();
	err = min(hotplug_state, 0) ?: add_alias("", "busy", 0) ?: add_alias("", "measured", 0);
	if (err)
		gpubusy_perf_exit();
	return err;
}

#endif
