// SPDX-License-Identifier: LGPL-2.1-or-later
/* A GPU's name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

static const char *vendor_name(uint16_t id)
{
	switch (id) {
	case 0x1002:
		return "AMD ";
	case 0x10de:
		return "NVIDIA ";
	case 0x8086:
		return "Intel ";
	default:
		return "";
	}
}

/* In "Bonaire XT [Radeon HD 7790]", people know the part in brackets. */
static const char *product_name(char *entry)
{
	char *bracket = strchr(entry, '[');

	if (bracket)
		entry = bracket + 1;
	entry[strcspn(entry, bracket ? "]\r\n" : "\r\n")] = '\0';
	return entry;
}

/* A vendor's line is "vvvv  name", and those of its devices "<tab>dddd  name". */
static void look_up(struct gpubusy_gpu *gpu, FILE *ids)
{
	char vendor[8], device[8], line[512];
	bool in_vendor = false;

	snprintf(vendor, sizeof(vendor), "%04x  ", gpu->info.vendor_id);
	snprintf(device, sizeof(device), "\t%04x  ", gpu->info.device_id);
	while (fgets_unlocked(line, sizeof(line), ids)) {
		if (in_vendor && !strncmp(line, device, strlen(device))) {
			snprintf(gpu->name, sizeof(gpu->name), "%s%s",
				 vendor_name(gpu->info.vendor_id), product_name(line + strlen(device)));
			return;
		}
		if (line[0] < '0')
			continue;
		if (in_vendor)
			return;
		in_vendor = !strncmp(line, vendor, strlen(vendor));
	}
}

const char *gpubusy_gpu_name(struct gpubusy_gpu *gpu)
{
	FILE *ids;

	if (gpu->name[0])
		return gpu->name;
	if (!gpu->info.vendor_id)
		return gpu->driver;
	snprintf(gpu->name, sizeof(gpu->name), "%sGPU %04x:%04x", vendor_name(gpu->info.vendor_id),
		 gpu->info.vendor_id, gpu->info.device_id);
	ids = fopen("/usr/share/misc/pci.ids", "re") ?: fopen("/usr/share/hwdata/pci.ids", "re");
	if (ids) {
		look_up(gpu, ids);
		fclose(ids);
	}
	return gpu->name;
}
