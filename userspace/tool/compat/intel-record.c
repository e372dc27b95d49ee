// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "intel.h"

/* An engine is named by @prefix and its instance, or, where fdinfo is the source, by its class. */
static const struct {
	const char *name, *heading, *prefix, *in_fdinfo;
} classes[CLASS_COUNT] = {
	{ "Render/3D", "RCS", "rcs", "render" },
	{ "Blitter", "BCS", "bcs", "copy" },
	{ "Video", "VCS", "vcs", "video" },
	{ "VideoEnhance", "VECS", "vecs", "video-enhance" },
	{ "Compute", "CCS", "ccs", "compute" },
};

const char *class_name(int class)
{
	return classes[class].name;
}

int engine_class(const struct view *view, int engine)
{
	const char *name = view->info->counters[engine].name;

	for (int class = 0; class < CLASS_COUNT; class++)
		if (!strncmp(name, classes[class].prefix, strlen(classes[class].prefix)) ||
		    !strcmp(name, classes[class].in_fdinfo))
			return class;
	return -1;
}

static struct group *add_group(struct record *record, const char *key, const char *heading,
			       const char *unit)
{
	struct group *group = &record->groups[record->count++];

	*group = (struct group){ .unit = unit };
	snprintf(group->key, sizeof(group->key), "%s", key);
	snprintf(group->heading, sizeof(group->heading), "%s", heading);
	return group;
}

static void add_field(struct group *group, const char *key, const char *heading, int width,
		      int decimals, double value)
{
	group->fields[group->count++] = (struct field){ key, heading, width, decimals, value };
}

/* The mean over the engines in @engines, a bit for each. */
static double mean_of(const struct view *view, uint32_t engines, enum gpubusy_kind kind)
{
	double sum = 0;

	for (unsigned int i = 0; i < view->info->engine_count; i++)
		if (engines & 1U << i)
			sum += counter_value(view, kind == GPUBUSY_ENGINE ? (int)i :
						   engine_counter(view, kind, i));
	return sum / __builtin_popcount(engines);
}

static struct group *add_engines(struct record *record, const struct view *view, int class,
				 uint32_t engines)
{
	struct group *group = add_group(record, classes[class].name, classes[class].heading, "%");

	group->is_engine = true;
	add_field(group, "busy", "%", 7, 2, mean_of(view, engines, GPUBUSY_ENGINE));
	add_field(group, "sema", "se", 3, 0, mean_of(view, engines, GPUBUSY_SEMAPHORE));
	add_field(group, "wait", "wa", 3, 0, mean_of(view, engines, GPUBUSY_WAIT));
	return group;
}

static void add_class(struct record *record, const struct view *view, int class, bool by_class)
{
	uint32_t engines = 0;

	for (unsigned int i = 0; i < view->info->engine_count; i++) {
		unsigned char instance = __builtin_popcount(engines);
		struct group *group;

		if (engine_class(view, i) != class)
			continue;
		engines |= 1U << i;
		if (by_class)
			continue;
		group = add_engines(record, view, class, 1U << i);
		sprintf(strchr(group->key, '\0'), "/%u", instance);
		sprintf(strchr(group->heading, '\0'), "/%u", instance);
	}
	if (by_class && engines)
		add_engines(record, view, class, engines);
}

void fill_record(struct record *record, const struct view *view, bool by_class)
{
	struct group *group;

	record->count = 0;
	group = add_group(record, "frequency", "Freq MHz", "MHz");
	add_field(group, "requested", "req", 4, 0, named_value(view, GPUBUSY_FREQUENCY, "requested"));
	add_field(group, "actual", "act", 4, 0, named_value(view, GPUBUSY_FREQUENCY, "actual"));
	group = add_group(record, "interrupts", "IRQ", "irq/s");
	add_field(group, "count", "/s", 8, 0, named_value(view, GPUBUSY_EVENTS, "interrupts"));
	group = add_group(record, "rc6", "RC6", "%");
	add_field(group, "value", "%", 3, 0, named_value(view, GPUBUSY_RESIDENCY, "c6"));
	group = add_group(record, "power", "Power W", "W");
	add_field(group, "GPU", "gpu", 5, 2, gpubusy_gpu_sensor(view->gpu, GPUBUSY_POWER));
	add_field(group, "Package", "pkg", 5, 2, gpubusy_gpu_sensor(view->gpu, GPUBUSY_PACKAGE_POWER));
	for (int class = 0; class < CLASS_COUNT; class++)
		add_class(record, view, class, by_class);
}
