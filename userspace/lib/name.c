// SPDX-License-Identifier: LGPL-2.1-or-later
/* A GPU's name. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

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

static void look_up(struct gpubusy_gpu *gpu, int fd)
{
	const struct gpubusy_info *info = &gpu->info;
	off_t size = lseek(fd, 0, SEEK_END);
	char *ids = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
	const char *name;
	size_t length;

	if (ids == MAP_FAILED)
		return;
	name = parse_pci_name(ids, size, info->vendor_id, info->device_id, &length);
	if (name)
		snprintf(gpu->name, sizeof(gpu->name), "%s%.*s", vendor_name(info->vendor_id),
			 (int)MIN(length, sizeof(gpu->name)), name);
	munmap(ids, size);
}

/* A machine with many GPUs usually has many of one kind. */
static bool copy_twins_name(struct gpubusy_gpu *gpu)
{
	for (const struct gpubusy_gpu *twin = gpu->context->first_gpu; twin; twin = twin->next) {
		if (twin->name[0] && twin->info.vendor_id == gpu->info.vendor_id &&
		    twin->info.device_id == gpu->info.device_id) {
			set_name(gpu, twin->name);
			return true;
		}
	}
	return false;
}

const char *gpubusy_gpu_name(struct gpubusy_gpu *gpu)
{
	int fd;

	if (gpu->name[0] || copy_twins_name(gpu))
		return gpu->name;
	if (!gpu->info.vendor_id)
		return gpu->driver;
	snprintf(gpu->name, sizeof(gpu->name), "%sGPU %04x:%04x", vendor_name(gpu->info.vendor_id),
		 gpu->info.vendor_id, gpu->info.device_id);
	fd = open_path(O_RDONLY, "/usr/share/misc/pci.ids");
	if (fd < 0)
		fd = open_path(O_RDONLY, "/usr/share/hwdata/pci.ids");
	if (fd >= 0)
		look_up(gpu, fd);
	close_file(&fd);
	return gpu->name;
}
