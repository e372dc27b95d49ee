// SPDX-License-Identifier: GPL-2.0-only
#include "exporter.h"

/* Well under GPUBUSY_MAX_UPDATE_MS, since only the module remembers processes that have ended. */
#define KEEP_ALIVE_NS NS_PER_S

static void update(struct exporter *exporter, unsigned int what)
{
	if (gpubusy_update(exporter->context, what))
		err(1, "cannot read the GPUs");
	exporter->due_ns = now_ns() + KEEP_ALIVE_NS;
}

static void tell_what_is_missing(struct gpubusy_gpu *gpu)
{
	const char *missing = gpubusy_gpu_missing(gpu, GPUBUSY_FEATURE_LOAD) ?:
			      gpubusy_gpu_missing(gpu, GPUBUSY_FEATURE_PROCESSES);

	if (missing)
		warnx("%s: %s", gpubusy_gpu_info(gpu)->label, missing);
}

void exporter_start(struct exporter *exporter, bool chosen)
{
	exporter->context = chosen ? open_gpus() : gpubusy_open();
	if (!exporter->context)
		err(1, "cannot look for GPUs");
	if (!gpubusy_next_gpu(exporter->context, NULL))
		warnx("no GPU found ('gpubusy doctor' says why)");
	exporter_update(exporter);
	gpubusy_for_each_gpu(gpu, exporter->context)
		tell_what_is_missing(gpu);
}

void exporter_keep_alive(struct exporter *exporter)
{
	if (now_ns() >= exporter->due_ns)
		update(exporter, GPUBUSY_READ_PROCESSES);
}

void exporter_update(struct exporter *exporter)
{
	uint64_t start_ns = now_ns();

	update(exporter, GPUBUSY_READ_PROCESSES | GPUBUSY_READ_SENSORS);
	/* A cgroup that ends from now on must last until the next page, however late that is. */
	gpubusy_keep_cgroups(exporter->context, start_ns);
}
