// SPDX-License-Identifier: LGPL-2.1-or-later
/* The back end for i915's perf PMU. xe's is not used, since its events keep the GPU awake. */
#include <errno.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "internal.h"

#define EVENT_SOURCES	"/sys/bus/event_source/devices"

/* From i915_drm.h. */
#define ENGINE_CONFIG(class, instance)	((uint64_t)(class) << 12 | (uint64_t)(instance) << 4)
#define SAMPLE_WAIT			1
#define SAMPLE_SEMAPHORE		2

static const struct {
	uint64_t config;
	enum gpubusy_kind kind;
	const char *name;
} device_events[] = {
	{ 0x100000, GPUBUSY_FREQUENCY, "actual" },
	{ 0x100001, GPUBUSY_FREQUENCY, "requested" },
	{ 0x100003, GPUBUSY_RESIDENCY, "rc6" },
	{ 0x100002, GPUBUSY_EVENTS, "interrupts" },
};

/* Events are indexed as the counters are. The first leads the group. */
struct pmu {
	int type, cpu;
	unsigned int open_count;
	uint64_t configs[GPUBUSY_MAX_COUNTERS];
	int fds[GPUBUSY_MAX_COUNTERS];
};

struct engine {
	uint64_t config;
	const char *name;
};

static int by_config(const void *a, const void *b)
{
	uint64_t left = ((const struct engine *)a)->config, right = ((const struct engine *)b)->config;

	return (left > right) - (left < right);
}

/* Adds them in the driver's order, gives the config of each one's busy event, and counts them. */
int add_i915_engines(struct gpubusy_gpu *gpu, uint64_t configs[GPUBUSY_MAX_ENGINES])
{
	struct engine engines[GPUBUSY_MAX_ENGINES];
	char pattern[64];
	glob_t found;
	int count = 0;

	snprintf(pattern, sizeof(pattern), DRM_CLASS "/card%d/engine/*", gpu->info.card);
	if (glob(pattern, 0, NULL, &found))
		return 0;
	for (size_t i = 0; i < found.gl_pathc && count < GPUBUSY_MAX_ENGINES; i++) {
		double class = read_number("%s/class", found.gl_pathv[i]);
		double instance = read_number("%s/instance", found.gl_pathv[i]);

		if (class >= 0 && instance >= 0)
			engines[count++] = (struct engine){
				ENGINE_CONFIG(class, instance), basename(found.gl_pathv[i])
			};
	}
	qsort(engines, count, sizeof(*engines), by_config);
	for (int i = 0; i < count; i++) {
		configs[i] = engines[i].config;
		add_counter(gpu, GPUBUSY_ENGINE, engines[i].name);
	}
	globfree(&found);
	return count;
}

/* There i915's events take sleeping locks with interrupts off. */
static bool is_realtime_kernel(void)
{
	struct utsname system;

	return !uname(&system) && strstr(system.version, "PREEMPT_RT");
}

static bool find_pmu(const struct gpubusy_gpu *gpu, struct pmu *pmu)
{
	double type, cpu;
	char name[80];

	snprintf(name, sizeof(name), "i915_%s", gpu->address);
	for (char *colon; (colon = strchr(name, ':'));)
		*colon = '_';
	/* Only the integrated GPU's has no address. */
	if (!inode_of(EVENT_SOURCES "/%s", name))
		strcpy(name, "i915");
	type = read_number(EVENT_SOURCES "/%s/type", name);
	cpu = read_number(EVENT_SOURCES "/%s/cpumask", name);
	if (isnan(type) || is_realtime_kernel())
		return false;
	pmu->type = type;
	pmu->cpu = isnan(cpu) ? 0 : cpu;
	return true;
}

static int open_event(const struct pmu *pmu, uint64_t config, int leader, bool disabled)
{
	struct perf_event_attr event = {
		.size = sizeof(event), .type = pmu->type, .config = config, .disabled = disabled,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED,
	};

	return syscall(SYS_perf_event_open, &event, -1, pmu->cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

static bool can_count(const struct pmu *pmu, uint64_t config)
{
	int fd = open_event(pmu, config, -1, true);

	return fd >= 0 && !close(fd);
}

static void add_event(struct gpubusy_gpu *gpu, struct pmu *pmu, uint64_t config,
		      enum gpubusy_kind kind, const char *name, int engine)
{
	int index = can_count(pmu, config) ? add_counter(gpu, kind, name) : -1;

	if (index >= 0) {
		pmu->configs[index] = config;
		gpu->counters[index].engine = engine;
	}
}

static void *pmu_attach(struct gpubusy_gpu *gpu)
{
	struct pmu *pmu = has_driver(gpu, "i915") ? calloc(1, sizeof(*pmu)) : NULL;

	if (!pmu || !find_pmu(gpu, pmu) || !add_i915_engines(gpu, pmu->configs) ||
	    !can_count(pmu, pmu->configs[0])) {
		free(pmu);
		return NULL;
	}
	for (unsigned int i = 0; i < gpu->info.engine_count; i++) {
		const char *name = gpu->counters[i].name;

		add_event(gpu, pmu, pmu->configs[i] | SAMPLE_WAIT, GPUBUSY_WAIT, name, i);
		add_event(gpu, pmu, pmu->configs[i] | SAMPLE_SEMAPHORE, GPUBUSY_SEMAPHORE, name, i);
	}
	for (size_t i = 0; i < ARRAY_SIZE(device_events); i++)
		add_event(gpu, pmu, device_events[i].config, device_events[i].kind,
			  device_events[i].name, GPUBUSY_NO_ENGINE);
	set_source(gpu, "pmu");
	return pmu;
}

static void pmu_detach(void *state)
{
	struct pmu *pmu = state;

	while (pmu->open_count)
		close(pmu->fds[--pmu->open_count]);
	free(pmu);
}

static int pmu_read(struct gpubusy_gpu *gpu, void *state, struct snapshot *snapshot)
{
	struct { uint64_t count, enabled_ns, values[GPUBUSY_MAX_COUNTERS]; } group;
	struct pmu *pmu = state;

	for (; pmu->open_count < gpu->info.counter_count; pmu->open_count++) {
		unsigned int next = pmu->open_count;

		pmu->fds[next] = open_event(pmu, pmu->configs[next], next ? pmu->fds[0] : -1, false);
		if (pmu->fds[next] < 0)
			return -1;
	}
	if (read(pmu->fds[0], &group, sizeof(group)) <= 0 || group.count != pmu->open_count)
		return -1;
	snapshot->state = gpu_asleep(gpu) ? GPUBUSY_SUSPENDED : GPUBUSY_ACTIVE;
	snapshot->measured_ns = group.enabled_ns;
	/* The PMU counts a frequency in MHz * s. */
	for (unsigned int i = 0; i < group.count; i++)
		snapshot->totals[i] = group.values[i] *
				      (gpu->counters[i].kind == GPUBUSY_FREQUENCY ? NS_PER_S : 1);
	return 0;
}

static const char *pmu_missing(struct gpubusy_gpu *gpu, void *state, enum gpubusy_feature feature)
{
	return feature == GPUBUSY_FEATURE_PROCESSES ? fdinfo_missing_processes(gpu) : NULL;
}

static const struct backend pmu_backend = {
	.rank = RANK_PMU,
	.attach = pmu_attach,
	.detach = pmu_detach,
	.read = pmu_read,
	.missing = pmu_missing,
};

BACKEND(pmu_backend);
