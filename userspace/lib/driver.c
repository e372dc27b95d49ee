// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The last resort, for any DRM driver: the load is the sum of the clients in fdinfo. Where some are
 * out of sight, amdgpu's own percentage stands in for its graphics engine.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "descriptors.h"
#include "internal.h"

#define MAX_LATE_NS (2 * NS_PER_S)

struct driver {
	int percent_fd;
	bool sees_all;
	/* Time that was taken for idle, to which time that is counted late may belong. */
	uint64_t idle_ns[GPUBUSY_MAX_ENGINES];
};

/* Other drivers' engines are added as fdinfo names them. */
static const struct {
	const char *driver, *engines[6];
} known_engines[] = {
	{ "amdgpu", { "gfx", "sdma", "video" } },
	{ "xe", { "rcs", "bcs", "vcs", "vecs", "ccs" } },
};

static void name_source(struct gpubusy_gpu *gpu, const struct driver *driver)
{
	set_source(gpu, driver->percent_fd >= 0 ? "sysfs" : gpu->info.engine_count ? "fdinfo" : "none");
}

static void *driver_attach(struct gpubusy_gpu *gpu)
{
	struct driver *driver = gpu->info.render >= 0 ? calloc(1, sizeof(*driver)) : NULL;
	uint64_t configs[GPUBUSY_MAX_ENGINES];

	if (!driver)
		return NULL;
	if (has_driver(gpu, "i915"))
		add_i915_engines(gpu, configs);
	for (size_t i = 0; i < ARRAY_SIZE(known_engines); i++)
		if (has_driver(gpu, known_engines[i].driver))
			for (const char *const *name = known_engines[i].engines; *name; name++)
				add_counter(gpu, GPUBUSY_ENGINE, *name);
	driver->percent_fd = -1;
	driver->sees_all = sees_all_descriptors();
	if (has_driver(gpu, "amdgpu") && !driver->sees_all)
		driver->percent_fd = open_path(O_RDONLY, "%s/gpu_busy_percent", gpu->device);
	name_source(gpu, driver);
	return driver;
}

static void driver_detach(void *state)
{
	struct driver *driver = state;

	close_file(&driver->percent_fd);
	free(driver);
}

/* The share of the time that the firmware gives, or NAN if it cannot be asked now. */
static double read_firmware_load(struct gpubusy_gpu *gpu, struct driver *driver)
{
	double percent;

	if (!gpu->accounts.step_ns[0] && !gpu_may_probe(gpu))
		return NAN;
	percent = reread_number(driver->percent_fd);
	/* On some chips the file is there and always fails. */
	if (isnan(percent) && errno != EPERM && errno != EBUSY)
		close_file(&driver->percent_fd);
	return percent <= 100 ? percent / 100 : NAN;
}

/*
 * The clients' time on an engine in this step, as far as it fits the time that has passed. It comes
 * unevenly: some drivers count a job only at its end, and amdgpu counts one while it waits its turn
 * and then takes that back.
 */
static uint64_t fit_clients_time(struct gpubusy_gpu *gpu, struct driver *driver, unsigned int engine,
				 uint64_t elapsed)
{
	uint64_t room = elapsed + driver->idle_ns[engine];
	uint64_t busy = MIN(gpu->accounts.step_ns[engine], room);

	driver->idle_ns[engine] = MIN(room - busy, MAX_LATE_NS);
	return busy;
}

static int driver_read(struct gpubusy_gpu *gpu, void *state, struct snapshot *snapshot)
{
	uint64_t elapsed = gpu->has_baseline ? gpu->context->step_ns - gpu->last_step_ns : 0;
	const struct accounts *accounts = &gpu->accounts;
	struct driver *driver = state;
	double firmware = NAN;
	bool known;

	visit_all_processes(gpu->context);
	report_fdinfo_clients(gpu, true);
	snapshot->state = gpubusy_gpu_state(gpu);
	if (snapshot->state == GPUBUSY_ACTIVE && driver->percent_fd >= 0)
		firmware = read_firmware_load(gpu, driver);
	name_source(gpu, driver);

	/* To see no client is to know nothing, unless there can be no other. */
	if (driver->percent_fd >= 0)
		known = !isnan(firmware);
	else
		known = accounts->any_timed || (driver->sees_all && !accounts->any_untimed);
	if (!known && snapshot->state != GPUBUSY_SUSPENDED)
		return 0;
	snapshot->measured_ns += elapsed;
	for (unsigned int i = 0; i < gpu->info.engine_count; i++)
		snapshot->totals[i] += !i && !isnan(firmware) ? (uint64_t)(firmware * elapsed) :
				       fit_clients_time(gpu, driver, i, elapsed);
	return 0;
}

/* They were read with the load. */
static void driver_read_clients(struct gpubusy_gpu *gpu, void *state, unsigned int what)
{
}

static const char *driver_missing(struct gpubusy_gpu *gpu, void *state, enum gpubusy_feature feature)
{
	const struct driver *driver = state;

	if (feature == GPUBUSY_FEATURE_PROCESSES)
		return fdinfo_missing_processes(gpu);
	if (!gpu->info.engine_count)
		return explain(gpu, "its driver has shown no engine time: %s", module_advice(gpu));
	if (driver->percent_fd >= 0)
		return explain(gpu, "the load is one glance at the firmware's figure, not a mean: %s",
			       module_advice(gpu));
	if (!driver->sees_all)
		return explain(gpu, "the load counts only the processes that you can see: %s",
			       module_advice(gpu));
	return NULL;
}

static const struct backend driver_backend = {
	.rank = RANK_FDINFO,
	.attach = driver_attach,
	.detach = driver_detach,
	.read = driver_read,
	.read_clients = driver_read_clients,
	.missing = driver_missing,
};

BACKEND(driver_backend);
