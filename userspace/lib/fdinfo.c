// SPDX-License-Identifier: LGPL-2.1-or-later
/* Clients as their drivers show them in fdinfo. */
#include <string.h>

#include "descriptors.h"

#define MAX_JOB_NS	(86400 * NS_PER_S)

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

/* One open DRM file, however many descriptors share it. */
struct drm_file {
	uint64_t id, step, read_ns;
	struct progress {
		uint64_t used, total_cycles;	/* used is in cycles if there is a total */
	} last[MAX_CLASSES];			/* indexed as the GPU's classes are */
	struct client_report report;
};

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

/* @most_ns is the most that each of the class's engines may be credited with. */
static void add_time(struct gpubusy_gpu *gpu, struct drm_file *file, const struct class_use *now,
		     double most_ns)
{
	struct accounts *accounts = &gpu->accounts;
	const struct class_use *class = use_of(&accounts->classes, now->name);
	uint64_t used = now->total_cycles ? now->cycles : now->ns;
	double ns = 0, capacity = MAX(now->capacity, 1);
	struct progress *last;
	uint32_t *engines;

	if (!class)
		return;
	last = &file->last[class - accounts->classes.uses];
	engines = &accounts->class_engines[class - accounts->classes.uses];
	if (!*engines)
		*engines = engines_of(gpu, now->name);
	if (used > last->used && !now->total_cycles)
		ns = used - last->used;
	else if (used > last->used && last->total_cycles && now->total_cycles > last->total_cycles)
		ns = (double)(used - last->used) / (now->total_cycles - last->total_cycles) *
		     (gpu->context->step_ns - file->read_ns);
	/* Where one counter stands for several engines, it shows their mean. */
	if (__builtin_popcount(*engines) == 1)
		ns /= capacity;
	if (ns)
		spread(gpu, *engines, MIN(ns, most_ns * __builtin_popcount(*engines)),
		       file->report.busy_ns);
	/* A driver's counter may step back for a while. */
	last->used = MAX(last->used, used);
	last->total_cycles = now->total_cycles;
}

/* Some drivers count a job only at its end, but a new file has had no more than one step. */
static double most_credit_ns(const struct gpubusy_gpu *gpu, const struct drm_file *file, bool late)
{
	if (file->step)
		return MAX_JOB_NS;
	return late ? 0 : gpu->context->step_ns - gpu->last_step_ns;
}

static void update_file(struct gpubusy_gpu *gpu, struct drm_file *file, const struct fdinfo *info,
			bool with_time, bool late)
{
	const struct classes *classes = &info->classes;
	/* amdgpu leaves out the engines that a client has not used. */
	bool timed = classes->count || (info->has_client_id && has_driver(gpu, "amdgpu"));

	/* Cycles mean nothing until they have been read twice. */
	if (with_time && !file->step && classes->count && classes->uses[0].total_cycles) {
		timed = false;
		gpu->accounts.owes_second_read = true;
	}
	for (unsigned int i = 0; with_time && i < classes->count; i++)
		add_time(gpu, file, &classes->uses[i], most_credit_ns(gpu, file, late));
	file->step = gpu->context->step;
	file->read_ns = gpu->context->step_ns;
	file->report.id = file->id;
	file->report.timed = timed && with_time;
	file->report.system_bytes = info->system_bytes;
	file->report.vram_bytes = info->vram_bytes;
	file->report.visible_vram_bytes = info->visible_vram_bytes;
	gpu->accounts.any_timed |= timed;
	gpu->accounts.any_untimed |= !timed;
}

static void read_descriptor(struct gpubusy_gpu *gpu, struct holder *holder,
			    struct descriptor *descriptor, bool with_time)
{
	struct drm_file *file;
	struct fdinfo info;
	char text[8192];
	ssize_t length = read_fdinfo(gpu->context, holder, descriptor, text, sizeof(text));

	if (length < 0) {
		holder->stale = true;
		return;
	}
	/* The file's locks come first, and its owner can take any number. */
	if (length >= (ssize_t)sizeof(text) - 2) {
		gpu->accounts.any_untimed = true;
		return;
	}
	parse_fdinfo(&info, text);
	if (info.inode != descriptor->inode) {
		holder->stale = true;
		return;
	}
	file = map_get(&gpu->accounts.drm_files, info.has_client_id ? DRM_CLIENT_ID | info.client_id :
		       DESCRIPTOR_ID | holder->pid << 32 | descriptor->number, sizeof(*file));
	if (!file)
		return;
	if (file->step != gpu->context->step) {
		update_file(gpu, file, &info, with_time, holder->late);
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
