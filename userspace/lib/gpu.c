// SPDX-License-Identifier: LGPL-2.1-or-later
/* One GPU: what it is, and which back end measures it. */
#include <errno.h>
#include <glob.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

/* The linker marks the ends of the section that BACKEND() fills. */
#define SECTION_EDGE(symbol) \
	extern __attribute__((visibility("hidden"))) const struct backend *const symbol[]
SECTION_EDGE(__start_backends);
SECTION_EDGE(__stop_backends);

struct gpubusy_gpu *new_gpu(struct gpubusy *context, const char *address, unsigned int index)
{
	struct gpubusy_gpu *gpu = calloc(1, sizeof(*gpu));

	if (!gpu)
		return NULL;
	gpu->context = context;
	gpu->render_fd = -1;
	snprintf(gpu->address, sizeof(gpu->address), "%s", address);
	gpu->info = (struct gpubusy_info){
		.index = index, .card = -1, .render = -1, .counters = gpu->counters,
		.label = gpu->label, .address = gpu->address, .driver = gpu->driver,
		.source = gpu->source,
	};
	gpu->reading.values = gpu->values;
	gpu->reading.totals = gpu->totals;
	gpu->reading.source_totals = gpu->snapshot.totals;
	abandon_interval(gpu);
	clear_sensors(gpu);
	return gpu;
}

void discover_gpus(struct gpubusy *context)
{
	for (const struct backend *const *each = __start_backends; each < __stop_backends; each++)
		if ((*each)->discover)
			(*each)->discover(context);
}

/* The newest, since radeon leaves old ones behind. */
static int find_render_node(const struct gpubusy_gpu *gpu)
{
	char pattern[PATH_MAX];
	ino_t newest = 0;
	int render = -1;
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/drm/renderD*", gpu->device);
	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return -1;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		ino_t inode = inode_of("%s", found.gl_pathv[i]);

		if (inode > newest) {
			newest = inode;
			render = number_after(basename(found.gl_pathv[i]), "renderD");
		}
	}
	globfree(&found);
	return render;
}

static void find_driver(struct gpubusy_gpu *gpu)
{
	char link[PATH_MAX], target[PATH_MAX] = "";
	const char *name;

	snprintf(link, sizeof(link), "%s/driver", gpu->device);
	name = readlink(link, target, sizeof(target) - 1) > 0 ? basename(target) : "none";
	/* This one's card hangs off its transport. */
	if (!strcmp(name, "virtio-pci") || !strcmp(name, "virtio-mmio"))
		name = "virtio_gpu";
	snprintf(gpu->driver, sizeof(gpu->driver), "%.31s", name);
}

static uint16_t read_id(const struct gpubusy_gpu *gpu, const char *file)
{
	double id = read_number("%s/%s", gpu->device, file);

	return id > 0 && id <= UINT16_MAX ? id : 0;
}

/* Takes IDs from sysfs, since a read of configuration space would wake the GPU. */
static void identify(struct gpubusy_gpu *gpu)
{
	int card = gpu->attached.card;

	if (card >= 0) {
		snprintf(gpu->label, sizeof(gpu->label), "card%d", card);
		snprintf(gpu->device, sizeof(gpu->device), DRM_CLASS "/card%d/device", card);
	} else {
		stpcpy(gpu->label, gpu->address);
		snprintf(gpu->device, sizeof(gpu->device), "/sys/bus/pci/devices/%s", gpu->address);
	}
	gpu->name[0] = '\0';
	gpu->info.card = card;
	gpu->info.render = find_render_node(gpu);
	gpu->info.vendor_id = read_id(gpu, "vendor");
	gpu->info.device_id = read_id(gpu, "device");
	find_driver(gpu);
}

static void choose_backend(struct gpubusy_gpu *gpu)
{
	for (int rank = gpu->context->witness ? RANK_GLANCE : RANK_MODULE; rank <= RANK_FDINFO; rank++) {
		for (const struct backend *const *each = __start_backends; each < __stop_backends; each++) {
			if ((*each)->rank != rank)
				continue;
			gpu->state = (*each)->attach(gpu);
			if (gpu->state) {
				gpu->backend = *each;
				return;
			}
			gpu->info.counter_count = 0;
			gpu->info.engine_count = 0;
		}
	}
	set_source(gpu, "none");
}

/* As far as it is known without the module, which must measure to tell. */
static enum gpubusy_state power_state(struct gpubusy_gpu *gpu)
{
	if (!gpu->info.present)
		return GPUBUSY_UNREADABLE;
	if (!gpu->info.engine_count)
		return GPUBUSY_UNSUPPORTED;
	return gpu_asleep(gpu) ? GPUBUSY_SUSPENDED : GPUBUSY_ACTIVE;
}

void attach_gpu(struct gpubusy_gpu *gpu)
{
	gpu->attached = gpu->found;
	gpu->info.present = true;
	gpu->info.has_module = false;
	gpu->info.sample_hz = 0;
	gpu->info.counter_count = 0;
	gpu->info.engine_count = 0;
	gpu->info.generation++;
	identify(gpu);
	open_power(gpu);
	choose_backend(gpu);
	align_totals(gpu, 0);
	gpu->reading.state = power_state(gpu);
}

void detach_gpu(struct gpubusy_gpu *gpu)
{
	if (!gpu->info.present)
		return;
	if (gpu->backend)
		gpu->backend->detach(gpu->state);
	gpu->backend = NULL;
	gpu->state = NULL;
	gpu->attached = (struct sighting){};
	gpu->info.present = false;
	gpu->reading.state = GPUBUSY_UNREADABLE;
	abandon_interval(gpu);
	close_sensors(gpu);
	close_power(gpu);
}

void set_source(struct gpubusy_gpu *gpu, const char *source)
{
	snprintf(gpu->source, sizeof(gpu->source), "%s", source);
}

void set_name(struct gpubusy_gpu *gpu, const char *name)
{
	snprintf(gpu->name, sizeof(gpu->name), "%s", name);
}

int add_counter(struct gpubusy_gpu *gpu, enum gpubusy_kind kind, const char *name)
{
	unsigned int index = gpu->info.counter_count;
	bool is_engine = kind == GPUBUSY_ENGINE;

	if (index == (is_engine ? GPUBUSY_MAX_ENGINES : GPUBUSY_MAX_COUNTERS) ||
	    (is_engine && index != gpu->info.engine_count))
		return -1;
	gpu->counters[index] = (struct gpubusy_counter){
		.kind = kind, .flags = GPUBUSY_COUNTER_TOTAL,
		.engine = is_engine ? index : GPUBUSY_NO_ENGINE,
	};
	snprintf(gpu->counters[index].name, sizeof(gpu->counters[index].name), "%s", name);
	gpu->info.engine_count += is_engine;
	gpu->info.generation++;
	return gpu->info.counter_count++;
}

int gpubusy_gpu_find_counter(struct gpubusy_gpu *gpu, enum gpubusy_kind kind, const char *name)
{
	for (unsigned int i = 0; i < gpu->info.counter_count; i++)
		if (gpu->counters[i].kind == kind && !strcmp(gpu->counters[i].name, name))
			return i;
	return fail(ENOENT);
}

const struct gpubusy_info *gpubusy_gpu_info(struct gpubusy_gpu *gpu)
{
	return &gpu->info;
}

bool has_driver(const struct gpubusy_gpu *gpu, const char *driver)
{
	return !strcmp(gpu->driver, driver);
}

const char *gpubusy_state_name(enum gpubusy_state state)
{
	static const char *const names[] = { "active", "suspended", "unreadable", "unsupported" };

	return names[state < ARRAY_SIZE(names) ? state : GPUBUSY_UNREADABLE];
}

enum gpubusy_state gpubusy_gpu_state(struct gpubusy_gpu *gpu)
{
	char text[32];

	if (!gpu->info.present || !gpu->info.has_module)
		return power_state(gpu);
	read_text(text, sizeof(text), MODULE_CLASS "/gpubusy%d/state", gpu->info.card);
	for (enum gpubusy_state state = 0; state <= GPUBUSY_UNSUPPORTED; state++)
		if (!strcmp(text, gpubusy_state_name(state)))
			return state;
	return GPUBUSY_UNREADABLE;
}

const char *explain(struct gpubusy_gpu *gpu, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(gpu->missing, sizeof(gpu->missing), format, arguments);
	va_end(arguments);
	return gpu->missing;
}

const char *gpubusy_gpu_missing(struct gpubusy_gpu *gpu, enum gpubusy_feature feature)
{
	if (!gpu->info.present)
		return "the GPU has gone, or its driver is unbound";
	if (feature == GPUBUSY_FEATURE_STREAM)
		return module_missing_stream(gpu);
	if (!gpu->backend)
		return explain(gpu, "nothing can measure it: %s", module_advice(gpu));
	return gpu->backend->missing ? gpu->backend->missing(gpu, gpu->state, feature) : NULL;
}
