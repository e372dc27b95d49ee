// SPDX-License-Identifier: LGPL-2.1-or-later
/* Clients as their drivers show them: the kernel's Documentation/gpu/drm-usage-stats.rst. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "descriptors.h"

#define MAX_CLASSES	12

/* Keep these apart from the IDs of a back end's own clients. */
#define DRM_CLIENT_ID	(1ULL << 63)
#define DESCRIPTOR_ID	(3ULL << 62)

/* The engines that a class of fdinfo stands for, where they are not named after it. */
static const struct {
	const char *class, *engines[2];
} class_engines[] = {
	{ "render", { "rcs" } },
	{ "copy", { "bcs" } },
	{ "video", { "vcs", "video" } },
	{ "video-enhance", { "vecs" } },
	{ "compute", { "ccs", "gfx" } },
	{ "dma", { "sdma" } },
	{ "dec", { "uvd", "video" } },
	{ "enc", { "vce", "video" } },
	{ "enc_1", { "uvd", "video" } },
	{ "jpeg", { "video" } },
	{ "vpe", { "video" } },
};

/* A class of engines gives either nanoseconds, or cycles out of a total. */
struct class_use {
	char name[24];
	uint64_t ns, cycles, total_cycles, capacity;
	uint32_t engines;
};

struct classes {
	unsigned int count;
	struct class_use uses[MAX_CLASSES];
};

struct fdinfo {
	uint64_t inode, client_id;
	bool has_client_id, timed;
	struct classes classes;
	/* By whether the region is VRAM. amdgpu's older keys repeat the resident ones. */
	double resident[2], older[2], visible_vram;
};

/* One open DRM file, however many descriptors share it. */
struct drm_file {
	uint64_t id, step, read_ns;
	struct classes last;
	struct client_report report;
};

static struct class_use *use_of(struct classes *classes, const char *name)
{
	for (unsigned int i = 0; i < classes->count; i++)
		if (!strcmp(classes->uses[i].name, name))
			return &classes->uses[i];
	if (classes->count == MAX_CLASSES || strlen(name) >= sizeof(classes->uses->name))
		return NULL;
	classes->uses[classes->count] = (struct class_use){};
	stpcpy(classes->uses[classes->count].name, name);
	return &classes->uses[classes->count++];
}

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static void add_memory(double sums[2], const char *region, double bytes)
{
	bool is_vram = after(region, "vram") || after(region, "local");

	/* In amdgpu's "cpu", the GPU cannot reach it. */
	if (strcmp(region, "cpu") != 0 && (is_vram || after(region, "gtt") ||
					   after(region, "system") || after(region, "memory"))) {
		sums[0] = (isnan(sums[0]) ? 0 : sums[0]) + (is_vram ? 0 : bytes);
		if (is_vram)
			sums[1] = (isnan(sums[1]) ? 0 : sums[1]) + bytes;
	}
}

static void parse_class_key(struct fdinfo *info, const char *key, uint64_t value)
{
	static const struct {
		const char *prefix;
		size_t offset;
	} fields[] = {
		{ "engine-capacity-", offsetof(struct class_use, capacity) },
		{ "engine-", offsetof(struct class_use, ns) },
		{ "cycles-", offsetof(struct class_use, cycles) },
		{ "total-cycles-", offsetof(struct class_use, total_cycles) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const char *class = after(key, fields[i].prefix);
		struct class_use *use = class ? use_of(&info->classes, class) : NULL;

		if (use) {
			memcpy((char *)use + fields[i].offset, &value, sizeof(value));
			info->timed = true;
			return;
		}
	}
}

static void parse_line(struct fdinfo *info, const char *key, const char *text)
{
	char *unit;
	uint64_t value = strtoull(text, &unit, 10);
	double bytes = (double)value * (after(unit, " KiB") ? 1 << 10 : after(unit, " MiB") ? 1 << 20 : 1);
	const char *drm_key = after(key, "drm-");

	if (!drm_key) {
		if (!strcmp(key, "ino"))
			info->inode = value;
		else if (!strcmp(key, "amd-memory-visible-vram"))
			info->visible_vram = bytes;
	} else if (!strcmp(drm_key, "client-id")) {
		info->client_id = value;
		info->has_client_id = true;
	} else if (after(drm_key, "resident-")) {
		add_memory(info->resident, after(drm_key, "resident-"), bytes);
	} else if (after(drm_key, "memory-")) {
		add_memory(info->older, after(drm_key, "memory-"), bytes);
	} else {
		parse_class_key(info, drm_key, value);
	}
}

static void parse(struct fdinfo *info, char *text)
{
	*info = (struct fdinfo){ .resident = { NAN, NAN }, .older = { NAN, NAN }, .visible_vram = NAN };
	for (char *line; (line = strsep(&text, "\n"));) {
		const char *key = strsep(&line, ":");

		if (line)
			parse_line(info, key, line);
	}
}

/* The engines named @stem, with or without a number. */
static uint32_t engines_named(const struct gpubusy_gpu *gpu, const char *stem)
{
	uint32_t engines = 0;

	for (unsigned int i = 0; stem && i < gpu->info.engine_count; i++)
		if (!strcmp(gpu->counters[i].name, stem) ||
		    number_after(gpu->counters[i].name, stem) >= 0)
			engines |= 1U << i;
	return engines;
}

static uint32_t engines_of(struct gpubusy_gpu *gpu, const char *class)
{
	uint32_t engines = engines_named(gpu, class);
	int added;

	for (size_t i = 0; !engines && i < ARRAY_SIZE(class_engines); i++)
		if (!strcmp(class, class_engines[i].class))
			engines = engines_named(gpu, class_engines[i].engines[0]) ?:
				  engines_named(gpu, class_engines[i].engines[1]);
	if (engines)
		return engines;
	if (gpu->backend->rank != RANK_FDINFO)
		return gpu->info.engine_count == 1;
	added = add_counter(gpu, GPUBUSY_ENGINE, class);
	if (added < 0)
		return 0;
	align_totals(gpu, added);
	return 1U << added;
}

/* fdinfo sums a class, so share its time among the engines as the device's was shared. */
static void spread(const struct gpubusy_gpu *gpu, uint32_t engines, double ns, uint64_t *busy_ns)
{
	double weights = 0;

	for (uint32_t left = engines; left; left &= left - 1)
		weights += gpu->step_ns[__builtin_ctz(left)] + 1;
	for (uint32_t left = engines; left; left &= left - 1)
		busy_ns[__builtin_ctz(left)] += ns * (gpu->step_ns[__builtin_ctz(left)] + 1) / weights;
}

static void add_time(struct gpubusy_gpu *gpu, struct drm_file *file, const struct class_use *now,
		     bool credit)
{
	struct class_use *last = use_of(&file->last, now->name);
	double ns = 0;

	if (!last)
		return;
	if (!last->engines)
		last->engines = engines_of(gpu, now->name);
	if (now->total_cycles) {
		if (last->total_cycles && now->total_cycles > last->total_cycles &&
		    now->cycles > last->cycles)
			ns = (double)(now->cycles - last->cycles) /
			     (now->total_cycles - last->total_cycles) *
			     (gpu->context->step_ns - file->read_ns);
	} else if (now->ns > last->ns) {
		ns = now->ns - last->ns;
	}
	/* Where one counter stands for several engines, it shows their mean. */
	if (now->capacity > 1 && __builtin_popcount(last->engines) == 1)
		ns /= now->capacity;
	if (credit)
		spread(gpu, last->engines, ns, file->report.busy_ns);
	/* A driver's counter may step back for a while. */
	last->ns = MAX(last->ns, now->ns);
	last->cycles = MAX(last->cycles, now->cycles);
	last->total_cycles = now->total_cycles;
}

static void update_file(struct gpubusy_gpu *gpu, struct drm_file *file, const struct fdinfo *info,
			bool with_time, bool credit)
{
	const double *memory = isnan(info->resident[0]) ? info->older : info->resident;
	/* amdgpu leaves out the engines that a client has not used. */
	bool timed = info->timed || (info->has_client_id && has_driver(gpu, "amdgpu"));

	/* Cycles mean nothing until they have been read twice. */
	if (with_time && !file->step && info->classes.uses[0].total_cycles) {
		timed = false;
		gpu->accounts.owes_second_read = true;
	}
	for (unsigned int i = 0; with_time && i < info->classes.count; i++)
		add_time(gpu, file, &info->classes.uses[i], credit);
	file->step = gpu->context->step;
	file->read_ns = gpu->context->step_ns;
	file->report.id = file->id;
	file->report.timed = timed && with_time;
	file->report.system_bytes = memory[0];
	file->report.vram_bytes = memory[1];
	file->report.visible_vram_bytes = info->visible_vram;
	gpu->accounts.any_timed |= timed;
	gpu->accounts.any_untimed |= !timed;
}

static void read_descriptor(struct gpubusy_gpu *gpu, struct holder *holder,
			    struct descriptor *descriptor, bool with_time)
{
	struct drm_file *file;
	struct fdinfo info;
	char text[4096];

	if (read_fdinfo(gpu->context, holder, descriptor, text, sizeof(text)) < 0) {
		holder->stale = true;
		return;
	}
	parse(&info, text);
	if (info.inode != descriptor->inode) {
		holder->stale = true;
		return;
	}
	file = map_get(&gpu->accounts.drm_files, info.has_client_id ? DRM_CLIENT_ID | info.client_id :
		       DESCRIPTOR_ID | holder->pid << 32 | descriptor->number, sizeof(*file));
	if (!file)
		return;
	if (file->step != gpu->context->step) {
		update_file(gpu, file, &info, with_time, file->step || !holder->late);
		file->report.pid = holder->pid;
	} else if ((int)descriptor->minor == gpu->info.card) {
		/*
		 * Of those that share a file, the oldest is taken for its user. But a card is opened
		 * by the seat manager for a compositor, which is younger.
		 */
		file->report.pid = holder->pid;
	}
}

static bool is_closed(void *item, void *argument)
{
	return ((struct drm_file *)item)->step != *(uint64_t *)argument;
}

/* xe takes a runtime PM reference to fill in fdinfo. */
static bool must_keep_off(struct gpubusy_gpu *gpu)
{
	return has_driver(gpu, "xe") && !gpu_may_probe(gpu) &&
	       (!gpu->accounts.owes_second_read || gpu_asleep(gpu));
}

void report_fdinfo_clients(struct gpubusy_gpu *gpu, bool with_time)
{
	struct map *holders = &gpu->context->holders, *files = &gpu->accounts.drm_files;
	bool keep_off = must_keep_off(gpu);

	gpu->accounts.owes_second_read = false;
	gpu->accounts.any_timed = false;
	gpu->accounts.any_untimed = keep_off;
	for (size_t i = 0; !keep_off && i < holders->count; i++) {
		struct holder *holder = holders->items[i];

		for (unsigned int d = 0; d < holder->count; d++)
			if (holder->visited_step == gpu->context->step &&
			    is_node_of(gpu, holder->descriptors[d].minor))
				read_descriptor(gpu, holder, &holder->descriptors[d], with_time);
	}
	if (!keep_off)
		map_prune(files, is_closed, &gpu->context->step);
	for (size_t i = 0; i < files->count; i++)
		report_client(gpu, &((struct drm_file *)files->items[i])->report);
}

const char *fdinfo_missing_processes(struct gpubusy_gpu *gpu)
{
	if (!in_host_pid_namespace())
		return "processes outside this container count as unattributed: run it as root with '--pid host --cap-add SYS_PTRACE --cap-add PERFMON'";
	if (!sees_all_descriptors())
		return "other users' processes count as unattributed: use sudo to see them";
	return NULL;
}
