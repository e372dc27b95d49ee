// SPDX-License-Identifier: LGPL-2.1-or-later
/* What amdgpu tells only through an ioctl or debugfs, and its lists of clocks. */
#include <errno.h>
#include <libdrm/amdgpu_drm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "internal.h"

#define RESTING_UPDATES 3

struct query {
	enum gpubusy_sensor sensor;
	unsigned int number;
};

static const struct query totals[] = {
	{ GPUBUSY_BYTES_MOVED, AMDGPU_INFO_NUM_BYTES_MOVED },
	{ GPUBUSY_EVICTIONS, AMDGPU_INFO_NUM_EVICTIONS },
};

/* By the driver's enum amd_pp_sensors; each is in units of 10 kHz. */
static const struct query video_clocks[] = {
	{ GPUBUSY_UVD_VCLK, 4 },
	{ GPUBUSY_UVD_DCLK, 5 },
	{ GPUBUSY_VCE_ECCLK, 6 },
};

int read_amdgpu_levels(int fd, unsigned int mhz[MAX_CLOCK_LEVELS])
{
	char text[1024];

	if (reread_text(fd, text, sizeof(text)) < 0)
		return -1;
	return parse_clock_levels(text, mhz) ?: fail(ENODATA);
}

/*
 * Opening and closing the node both wake the GPU, and give it a little work. So the node stays open
 * while others keep the GPU awake, and that work is not taken as a reason to open it again.
 */
static int render_node(struct gpubusy_gpu *gpu, bool awake)
{
	if (!awake && gpu->render_fd >= 0 && !gpu_asleep(gpu)) {
		close_file(&gpu->render_fd);
		gpu->render_rest = RESTING_UPDATES;
	} else if (gpu->render_rest) {
		gpu->render_rest--;
	} else if (awake && gpu->render_fd < 0) {
		gpu->render_fd = open_path(O_RDONLY, "/dev/dri/renderD%d", gpu->info.render);
		gpu->opened_render_node |= gpu->render_fd >= 0;
		return gpu->render_fd;
	}
	return awake && gpu->render_fd >= 0 ? gpu->render_fd : fail(EAGAIN);
}

static void read_totals(struct gpubusy_gpu *gpu, bool awake)
{
	int fd = render_node(gpu, awake);

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++) {
		uint64_t value = 0;
		struct drm_amdgpu_info request = {
			.return_pointer = (uintptr_t)&value, .return_size = sizeof(value),
			.query = totals[i].number,
		};

		if (fd >= 0 && !ioctl(fd, DRM_IOCTL_AMDGPU_INFO, &request))
			set_sensor(gpu, totals[i].sensor, value);
		else
			set_sensor_error(gpu, totals[i].sensor, errno);
	}
}

static int open_debugfs(const struct gpubusy_gpu *gpu, const char *name, bool awake)
{
	return awake ? open_path(O_RDONLY, "/sys/kernel/debug/dri/%d/%s", gpu->info.card, name) :
	       fail(EAGAIN);
}

static void read_video_clocks(struct gpubusy_gpu *gpu, bool awake)
{
	int fd = open_debugfs(gpu, "amdgpu_sensors", awake);

	for (size_t i = 0; i < ARRAY_SIZE(video_clocks); i++) {
		uint32_t value;

		if (fd >= 0 && pread(fd, &value, 4, 4 * video_clocks[i].number) == 4)
			set_sensor(gpu, video_clocks[i].sensor, value / 100.0);
		else
			set_sensor_error(gpu, video_clocks[i].sensor, errno);
	}
	close_file(&fd);
}

/* A ring's "Last emitted" follows its "Last signaled fence"; a second is of trailing fences. */
static void read_fences(struct gpubusy_gpu *gpu, bool awake)
{
	int fd = open_debugfs(gpu, "amdgpu_fence_info", awake);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	double signaled = 0, emitted = 0;
	bool in_pair = false;
	char line[128];

	if (!file) {
		set_sensor_error(gpu, GPUBUSY_FENCES_SIGNALED, errno);
		set_sensor_error(gpu, GPUBUSY_FENCES_EMITTED, errno);
		close_file(&fd);
		return;
	}
	while (fgets(line, sizeof(line), file)) {
		const char *hex = strstr(line, "0x");
		uint32_t sequence = hex ? strtoul(hex, NULL, 16) : 0;

		if (in_pair)
			emitted += sequence;
		in_pair = strstr(line, "Last signaled fence");
		if (in_pair)
			signaled += sequence;
	}
	fclose(file);
	set_sensor(gpu, GPUBUSY_FENCES_SIGNALED, signaled);
	set_sensor(gpu, GPUBUSY_FENCES_EMITTED, emitted);
}

void read_amdgpu_stats(struct gpubusy_gpu *gpu)
{
	bool awake = gpu_held_awake(gpu);

	read_totals(gpu, awake);
	read_video_clocks(gpu, awake);
	read_fences(gpu, awake);
}
