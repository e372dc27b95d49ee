// SPDX-License-Identifier: GPL-2.0-only
/* IGT's device filters, and its list of devices. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "intel.h"

#define INTEGRATED_ADDRESS "0000:00:02.0"

enum key { VENDOR, DEVICE, CARD, SLOT, PF, VF, DRIVER, SUBSYSTEM, KEY_COUNT };

static char *const key_names[] = {
	"vendor", "device", "card", "slot", "pf", "vf", "driver", "subsystem", NULL,
};

/* @skip is how many matches to pass over. */
struct filter {
	char *values[KEY_COUNT];
	long skip;
};

static bool is_id(const char *text, uint16_t id)
{
	char *end;

	return strtol(text, &end, 16) == id && !*end;
}

static bool is_model(const char *text, struct gpubusy_gpu *gpu)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	bool integrated = !strcmp(info->address, INTEGRATED_ADDRESS);

	return is_id(text, info->device_id) ||
	       !strcasecmp(text, integrated ? "integrated" : "discrete");
}

/* A virtual function has no counters, so none is ever found. */
static bool passes(struct gpubusy_gpu *gpu, void *wanted)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	struct filter *filter = wanted;
	char **values = filter->values;

	return (!values[VENDOR] || is_id(values[VENDOR], info->vendor_id) ||
		!strcasecmp(values[VENDOR], "intel")) &&
	       (!values[DEVICE] || is_model(values[DEVICE], gpu)) &&
	       (!values[SLOT] || !strcasecmp(values[SLOT], info->address)) &&
	       (!values[DRIVER] || !strcmp(values[DRIVER], info->driver)) &&
	       (!values[SUBSYSTEM] || !strcmp(values[SUBSYSTEM], "pci")) &&
	       !values[VF] && filter->skip-- == 0;
}

static bool select_by_keys(struct gpubusy *context, char *list)
{
	struct filter filter = {};

	while (list && *list) {
		char *value;
		int key = getsubopt(&list, key_names, &value);

		if (key < 0 || !value)
			return false;
		filter.values[key] = value;
		if (key == CARD || key == PF)
			filter.skip += parse_count('d', value, 10, 0, SHRT_MAX);
	}
	return select_first(context, VENDOR_INTEL, passes, &filter);
}

/* The last part of a path in sysfs is a bus address or the name of a node. */
static bool select_by_path(struct gpubusy *context, const char *path)
{
	char real[PATH_MAX];

	return path && realpath(path, real) &&
	       select_first(context, VENDOR_INTEL, is_device, strrchr(real, '/') + 1);
}

bool select_by_filter(struct gpubusy *context, const char *filter)
{
	char *rest = must(strdup(filter ?: "pci")), *kind = strsep(&rest, ":");
	bool found = false;

	if (!strcmp(kind, "drm") && rest && strncmp(rest, "/sys/", 5) != 0)
		found = select_first(context, VENDOR_INTEL, is_device, rest);
	else if (!strcmp(kind, "drm") || !strcmp(kind, "sys"))
		found = select_by_path(context, rest);
	else if (!strcmp(kind, "pci") || !strcmp(kind, "sriov") || !strcmp(kind, "device"))
		found = select_by_keys(context, rest);
	free(kind);
	return found;
}

void list_devices(struct gpubusy *context)
{
	if (!gpubusy_next_gpu(context, NULL))
		puts("No GPU devices found");
	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
		int twins = 0;

		if (!info->vendor_id)
			continue;
		gpubusy_for_each_gpu(other, context) {
			const struct gpubusy_info *twin = gpubusy_gpu_info(other);

			twins += twin->index < info->index && twin->vendor_id == info->vendor_id &&
				 twin->device_id == info->device_id;
		}
		printf("%-24s %-30s    pci:vendor=%04X,device=%04X,card=%d\n", info->label,
		       SAFE(gpubusy_gpu_name(gpu)), info->vendor_id, info->device_id, twins);
		if (info->render >= 0)
			printf("└─renderD%-15d\n", info->render);
	}
}
