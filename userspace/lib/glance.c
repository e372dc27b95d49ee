// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A witness for AMD GPUs: at each step it asks the driver how busy the graphics engine is now.
 * Where fdinfo makes the better witness, this leaves the GPU to that back end.
 */
#include <libdrm/amdgpu_drm.h>
#include <libdrm/radeon_drm.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "internal.h"

/* Both drivers allow this read, at this offset, from R600 to GFX12. */
#define GRBM_STATUS	0x8010
#define GUI_ACTIVE	(1U << 31)

#define REGISTER_HZ	200
#define FIRMWARE_HZ	50

struct glance {
	double (*share)(int fd);	/* of the time that the engine is busy, or NAN */
	int fd;
	uint64_t last_ns;
};

static double ask_firmware(int fd)
{
	double percent = reread_number(fd);

	return percent <= 100 ? percent / 100 : NAN;
}

static double share_of(uint32_t status)
{
	if (status == UINT32_MAX)
		return NAN;
	return status & GUI_ACTIVE ? 1 : 0;
}

static double ask_amdgpu(int fd)
{
	uint32_t status = 0;
	struct drm_amdgpu_info request = {
		.return_pointer = (uintptr_t)&status, .return_size = sizeof(status),
		.query = AMDGPU_INFO_READ_MMR_REG,
		.read_mmr_reg = { .dword_offset = GRBM_STATUS / 4, .count = 1, .instance = UINT32_MAX },
	};

	return ioctl(fd, DRM_IOCTL_AMDGPU_INFO, &request) ? NAN : share_of(status);
}

static double ask_radeon(int fd)
{
	uint32_t status = GRBM_STATUS;
	struct drm_radeon_info request = {
		.request = RADEON_INFO_READ_REG, .value = (uintptr_t)&status,
	};

	return ioctl(fd, DRM_IOCTL_RADEON_INFO, &request) ? NAN : share_of(status);
}

/* On some chips the file is there and always fails. */
static int open_firmware(struct gpubusy_gpu *gpu)
{
	int fd = open_path(O_RDONLY, "%s/gpu_busy_percent", gpu->device);

	if (fd >= 0 && (gpu_asleep(gpu) || isnan(ask_firmware(fd))))
		close_file(&fd);
	return fd;
}

static void glance_detach(void *state)
{
	struct glance *glance = state;

	close_file(&glance->fd);
	free(glance);
}

static void *glance_attach(struct gpubusy_gpu *gpu)
{
	struct glance found = { .share = ask_amdgpu, .fd = -1 }, *glance;
	char source[32];

	if (!gpu->context->witness)
		return NULL;
	read_text(source, sizeof(source), MODULE_CLASS "/gpubusy%d/source", gpu->info.card);
	if (has_driver(gpu, "radeon")) {
		found.share = ask_radeon;
	} else if (!has_driver(gpu, "amdgpu")) {
		return NULL;
	} else if (!strcmp(source, "registers")) {
		/* The module reads the same register as the ioctl, which is thus the last choice. */
		found.fd = open_firmware(gpu);
		if (found.fd >= 0)
			found.share = ask_firmware;
		else if (sees_all_descriptors())
			return NULL;
	}
	glance = malloc(sizeof(*glance));
	if (!glance) {
		close_file(&found.fd);
		return NULL;
	}
	*glance = found;
	set_source(gpu, found.share == ask_firmware ? "sysfs" : "ioctl");
	gpu->info.sample_hz = found.share == ask_firmware ? FIRMWARE_HZ : REGISTER_HZ;
	add_counter(gpu, GPUBUSY_ENGINE, "gfx");
	return glance;
}

static int glance_read(struct gpubusy_gpu *gpu, void *state, struct snapshot *snapshot)
{
	struct glance *glance = state;
	uint64_t now = now_ns(), elapsed = glance->last_ns ? now - glance->last_ns : 0;
	double share = 0;

	glance->last_ns = now;
	snapshot->state = gpu_asleep(gpu) ? GPUBUSY_SUSPENDED : GPUBUSY_ACTIVE;
	if (snapshot->state == GPUBUSY_ACTIVE) {
		if (glance->fd < 0)
			glance->fd = open_path(O_RDONLY, "/dev/dri/renderD%d", gpu->info.render);
		share = glance->share(glance->fd);
	}
	if (!isnan(share)) {
		snapshot->measured_ns += elapsed;
		snapshot->totals[0] += (uint64_t)(share * elapsed);
	}
	return 0;
}

static const char *glance_missing(struct gpubusy_gpu *gpu, void *state, enum gpubusy_feature feature)
{
	const struct glance *glance = state;

	if (feature == GPUBUSY_FEATURE_PROCESSES)
		return fdinfo_missing_processes(gpu);
	return glance->fd < 0 && !gpu_asleep(gpu) ? "its render node cannot be opened: use sudo" : NULL;
}

static const struct backend glance_backend = {
	.rank = RANK_GLANCE,
	.attach = glance_attach,
	.detach = glance_detach,
	.read = glance_read,
	.missing = glance_missing,
};

BACKEND(glance_backend);
