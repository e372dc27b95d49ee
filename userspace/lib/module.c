// SPDX-License-Identifier: LGPL-2.1-or-later
/* The back end for the gpubusy module. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "descriptors.h"
#include "internal.h"

#define SUSPICIOUS_NS		(250 * NS_PER_MS)
#define MAX_SWEEP_REST_NS	(300 * NS_PER_S)

struct module {
	int totals_fd;
	uint64_t totals_ns;
	struct gpubusy_client *clients;
	unsigned int room;
	int count;		/* -1 if the module could not be asked */
	bool timed;
	uint64_t swept_ns, sweep_rest_ns, swept_unattributed_ns;
};

static bool read_layout(struct gpubusy_gpu *gpu)
{
	int fd = open_path(O_RDONLY, MODULE_CLASS "/gpubusy%d/layout", gpu->info.card);
	struct gpubusy_info *info = &gpu->info;
	size_t size = 0;
	ssize_t length;

	if (fd < 0)
		return false;
	/* sysfs gives a page at a time. */
	while ((length = read(fd, (char *)gpu->counters + size, sizeof(gpu->counters) - size)) > 0)
		size += length;
	close(fd);
	info->counter_count = size / sizeof(*gpu->counters);
	while (info->engine_count < MIN(info->counter_count, GPUBUSY_MAX_ENGINES) &&
	       gpu->counters[info->engine_count].kind == GPUBUSY_ENGINE)
		info->engine_count++;
	return !length && info->engine_count;
}

static void module_detach(void *state)
{
	struct module *module = state;

	close_file(&module->totals_fd);
	free(module->clients);
	free(module);
}

static void *module_attach(struct gpubusy_gpu *gpu)
{
	struct module *module;
	double hz;

	if (!gpu->attached.module_inode || !read_layout(gpu))
		return NULL;
	module = calloc(1, sizeof(*module));
	if (!module)
		return NULL;
	/* So that the first read starts the watch, and does not wait for a window. */
	module->totals_fd = open_path(O_RDONLY | O_NONBLOCK, MODULE_CLASS "/gpubusy%d/totals",
				      gpu->info.card);
	if (module->totals_fd < 0) {
		module_detach(module);
		return NULL;
	}
	read_text(gpu->source, sizeof(gpu->source), MODULE_CLASS "/gpubusy%d/source", gpu->info.card);
	hz = read_number(MODULE_CLASS "/gpubusy%d/sample_hz", gpu->info.card);
	if (!strcmp(gpu->source, "registers") && hz > 0)
		gpu->info.sample_hz = hz;
	gpu->info.has_module = true;
	return module;
}

static int read_totals(struct module *module, struct snapshot *snapshot)
{
	uint64_t buffer[sizeof(struct gpubusy_totals) / 8 + GPUBUSY_MAX_COUNTERS];
	ssize_t size = pread(module->totals_fd, buffer, sizeof(buffer), 0);
	struct gpubusy_totals totals;

	if (size < 0 && errno == ENODEV)
		return -1;
	if (size < (ssize_t)sizeof(totals)) {
		snapshot->state = GPUBUSY_UNREADABLE;
		return 0;
	}
	memcpy(&totals, buffer, sizeof(totals));
	memcpy(snapshot->totals, buffer + sizeof(totals) / 8, size - sizeof(totals));
	module->totals_ns = totals.header.time_ns;
	snapshot->state = totals.header.value;
	snapshot->measured_ns = totals.measured_ns;
	return 0;
}

/* The node is open only for the call, since that keeps the module from being unloaded. */
static int list_clients(struct gpubusy_gpu *gpu, struct module *module, uint64_t *time_ns)
{
	int fd = open_path(O_RDONLY | O_NONBLOCK, "/dev/gpubusy%d", gpu->info.card), count = -1;

	while (fd >= 0) {
		struct gpubusy_clients request = {
			.clients = (uintptr_t)module->clients, .count = module->room,
		};

		if (ioctl(fd, GPUBUSY_IOC_CLIENTS, &request))
			break;
		if (request.count <= module->room) {
			count = request.count;
			*time_ns = request.time_ns;
			break;
		}
		free(module->clients);
		module->clients = calloc(request.count + 16, sizeof(*module->clients));
		module->room = module->clients ? request.count + 16 : 0;
		if (!module->clients)
			break;
	}
	close_file(&fd);
	return count;
}

static int module_read(struct gpubusy_gpu *gpu, void *state, struct snapshot *snapshot)
{
	struct module *module = state;
	bool had_clients = module->count >= 0;
	uint64_t clients_ns = 0;

	if (read_totals(module, snapshot))
		return -1;
	if (!(gpu->context->what & (GPUBUSY_READ_PROCESSES | GPUBUSY_READ_PROCESS_MEMORY)))
		return 0;
	module->count = list_clients(gpu, module, &clients_ns);
	/* Access to the node came or went. What the other way shows at first is not new work. */
	if (had_clients != (module->count >= 0))
		gpu->accounts.following = false;
	/* The module ticked in between. */
	return clients_ns > module->totals_ns ? read_totals(module, snapshot) : 0;
}

static void report_module_client(struct gpubusy_gpu *gpu, const struct gpubusy_client *client)
{
	struct client_report report = {
		.id = client->id, .pid = client->pid, .cgroup_id = client->cgroup,
		.comm = client->comm, .uid = client->uid, .jobs = client->jobs,
		.ended = !(client->flags & GPUBUSY_CLIENT_OPEN),
		.timed = client->flags & GPUBUSY_CLIENT_TIMED,
		.counts_jobs = client->flags & GPUBUSY_CLIENT_TIMED,
		.vram_bytes = NAN, .system_bytes = NAN, .visible_vram_bytes = NAN,
	};

	memcpy(report.busy_ns, client->busy_ns, sizeof(client->busy_ns));
	report_client(gpu, &report);
}

/*
 * The module knows a file by who opened it, who may have passed it on. Only a search of every
 * process finds to whom, so make one when work goes unattributed, and ever more rarely.
 */
static bool should_sweep(struct gpubusy_gpu *gpu, struct module *module)
{
	uint64_t unattributed_ns = 0, now = gpu->context->step_ns;

	for (unsigned int i = 0; i < gpu->info.engine_count; i++)
		unattributed_ns += gpu->accounts.unattributed_ns[i];
	if (unattributed_ns - module->swept_unattributed_ns < SUSPICIOUS_NS ||
	    now - module->swept_ns < module->sweep_rest_ns)
		return false;
	module->swept_unattributed_ns = unattributed_ns;
	module->swept_ns = now;
	module->sweep_rest_ns = MIN(2 * module->sweep_rest_ns + 5 * NS_PER_S, MAX_SWEEP_REST_NS);
	return true;
}

static void module_read_clients(struct gpubusy_gpu *gpu, void *state, unsigned int what)
{
	struct module *module = state;

	for (int i = 0; i < module->count; i++) {
		report_module_client(gpu, &module->clients[i]);
		module->timed = module->clients[i].flags & GPUBUSY_CLIENT_TIMED;
	}
	gpu->accounts.on_source_time = module->timed && module->count >= 0;
	if (gpu->accounts.on_source_time && !(what & GPUBUSY_READ_PROCESS_MEMORY))
		return;
	for (int i = 0; i < module->count; i++)
		if (module->clients[i].pid && module->clients[i].flags & GPUBUSY_CLIENT_OPEN)
			visit_process(gpu, module->clients[i].pid);
	if (module->count < 0 || (!module->timed && should_sweep(gpu, module)))
		visit_all_processes(gpu->context);
	visit_known_holders(gpu);
	report_fdinfo_clients(gpu, !gpu->accounts.on_source_time);
}

const char *module_advice(struct gpubusy_gpu *gpu)
{
	return inode_of(MODULE_CLASS) || has_driver(gpu, "nvidia") ?
	       "the gpubusy module does not support this GPU" :
	       "load the module with 'sudo modprobe gpubusy'";
}

static const char *missing_node(struct gpubusy_gpu *gpu, const char *needed_for)
{
	int card = gpu->info.card, fd = open_path(O_RDONLY, "/dev/gpubusy%d", card);

	if (fd >= 0) {
		close(fd);
		return NULL;
	}
	if (errno == EACCES)
		return explain(gpu, "%s /dev/gpubusy%d, which you may not open: use sudo, or see 'gpubusy doctor'",
			       needed_for, card);
	return explain(gpu, "%s /dev/gpubusy%d: give a container '--device /dev/gpubusy%d --cap-add PERFMON'",
		       needed_for, card, card);
}

const char *module_missing_stream(struct gpubusy_gpu *gpu)
{
	if (!gpu->info.has_module)
		return explain(gpu, "samples and jobs need the module: %s", module_advice(gpu));
	if (missing_node(gpu, "samples and jobs need"))
		return gpu->missing;
	if (is_perfmon_capable() || read_number("/proc/sys/dev/gpubusy/stream_paranoid") == 0)
		return NULL;
	return "samples and jobs need CAP_PERFMON: use sudo, or 'sudo sysctl dev.gpubusy.stream_paranoid=0'";
}

static const char *module_missing(struct gpubusy_gpu *gpu, void *state, enum gpubusy_feature feature)
{
	bool times_jobs = !has_driver(gpu, "i915");

	if (feature == GPUBUSY_FEATURE_LOAD)
		return NULL;
	if (times_jobs && in_host_pid_namespace() && is_perfmon_capable() && !missing_node(gpu, ""))
		return NULL;
	return fdinfo_missing_processes(gpu);
}

static const struct backend module_backend = {
	.rank = RANK_MODULE,
	.attach = module_attach,
	.detach = module_detach,
	.read = module_read,
	.read_clients = module_read_clients,
	.missing = module_missing,
};

BACKEND(module_backend);
