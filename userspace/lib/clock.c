// SPDX-License-Identifier: LGPL-2.1-or-later
/* Locks a GPU's clock, and puts back what was there. */
#include <errno.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "internal.h"

#define MAX_GTS 8

enum limit { LIMIT_MIN, LIMIT_MAX, LIMIT_BOOST, LIMIT_COUNT };

static const struct intel_files {
	const char *driver, *gts, *limits[LIMIT_COUNT], *slowest, *fastest;
} intel_files[] = {
	{ "i915", "gt/gt[0-9]*", { "rps_min_freq_mhz", "rps_max_freq_mhz", "rps_boost_freq_mhz" },
	  "rps_RPn_freq_mhz", "rps_RP0_freq_mhz" },
	{ "xe", "device/tile*/gt*/freq0", { "min_freq", "max_freq" }, "rpn_freq", "rp0_freq" },
};

/* Each GT of an Intel GPU has its own limits, and its own range. */
struct gt {
	int fds[LIMIT_COUNT];
	unsigned int saved[LIMIT_COUNT], slowest, fastest;
};

struct gpubusy_clock {
	unsigned int slowest, fastest;
	int gt_count;
	struct gt gts[MAX_GTS];

	/* amdgpu */
	int mode_fd, levels_fd;
	char saved_mode[32];
	int level_count;
	unsigned int levels[MAX_CLOCK_LEVELS];
};

static int write_text(int fd, const char *text)
{
	return pwrite(fd, text, strlen(text), 0) < 0 ? -1 : 0;
}

static int write_number(int fd, unsigned int number)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", number);
	return write_text(fd, text);
}

/* A second locker would take the first one's lock for the settings to restore. */
static int open_setting(const char *directory, const char *name)
{
	int fd = open_path(O_RDWR, "%s/%s", directory, name);

	if (fd < 0)
		return fail(errno == ENOENT ? EOPNOTSUPP : errno == EROFS ? EACCES : errno);
	if (flock(fd, LOCK_EX | LOCK_NB)) {
		close(fd);
		return fail(EBUSY);
	}
	return fd;
}

static int read_mhz(double value, unsigned int *mhz)
{
	if (isnan(value))
		return -1;
	*mhz = value;
	return 0;
}

static int save_gt(struct gt *gt, const struct intel_files *files, const char *directory)
{
	memset(gt->fds, -1, sizeof(gt->fds));
	if (read_mhz(read_number("%s/%s", directory, files->slowest), &gt->slowest) ||
	    read_mhz(read_number("%s/%s", directory, files->fastest), &gt->fastest))
		return fail(EOPNOTSUPP);
	for (int i = 0; i < LIMIT_COUNT && files->limits[i]; i++) {
		gt->fds[i] = open_setting(directory, files->limits[i]);
		if (read_mhz(reread_number(gt->fds[i]), &gt->saved[i]))
			return -1;
		/* The driver would not take such a value back. */
		if (gt->saved[i] < gt->slowest || gt->saved[i] > gt->fastest)
			return fail(EOPNOTSUPP);
	}
	return 0;
}

static int save_intel(struct gpubusy_clock *clock, const struct gpubusy_gpu *gpu,
		      const struct intel_files *files)
{
	char pattern[128];
	int result = 0;
	glob_t gts;

	snprintf(pattern, sizeof(pattern), DRM_CLASS "/card%d/%s", gpu->info.card, files->gts);
	if (glob(pattern, 0, NULL, &gts))
		return fail(EOPNOTSUPP);
	for (size_t i = 0; !result && i < MIN(gts.gl_pathc, MAX_GTS); i++)
		result = save_gt(&clock->gts[clock->gt_count++], files, gts.gl_pathv[i]);
	globfree(&gts);
	clock->slowest = clock->gts[0].slowest;
	clock->fastest = clock->gts[0].fastest;
	return result;
}

/* i915 refuses a minimum above the maximum at every moment, so the order depends on the way. */
static int set_limits(const struct gt *gt, const unsigned int mhz[LIMIT_COUNT])
{
	enum limit first = mhz[LIMIT_MIN] > reread_number(gt->fds[LIMIT_MAX]) ? LIMIT_MAX : LIMIT_MIN;
	const enum limit order[] = { first, LIMIT_MIN + LIMIT_MAX - first, LIMIT_BOOST };
	int error = 0;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		if (gt->fds[order[i]] >= 0 && write_number(gt->fds[order[i]], mhz[order[i]]))
			error = errno;
	return error ? fail(error) : 0;
}

static int lock_intel(struct gpubusy_clock *clock, unsigned int mhz)
{
	for (const struct gt *gt = clock->gts; gt < clock->gts + clock->gt_count; gt++) {
		unsigned int own = MIN(MAX(mhz, gt->slowest), gt->fastest);

		if (set_limits(gt, (unsigned int []){ own, own, own }))
			return -1;
	}
	return read_mhz(reread_number(clock->gts[0].fds[LIMIT_MAX]), &mhz) ?: (int)mhz;
}

static int save_amdgpu(struct gpubusy_clock *clock, struct gpubusy_gpu *gpu)
{
	int node;

	clock->mode_fd = open_setting(gpu->device, "power_dpm_force_performance_level");
	if (clock->mode_fd < 0)
		return -1;
	clock->levels_fd = open_setting(gpu->device, "pp_dpm_sclk");
	if (clock->levels_fd < 0)
		return -1;
	/* Newer kernels refuse these reads while the GPU sleeps. This wakes it for a while. */
	node = open_path(O_RDONLY, "/dev/dri/renderD%d", gpu->info.render);
	clock->level_count = reread_text(clock->mode_fd, clock->saved_mode, sizeof(clock->saved_mode)) < 0 ?
			     -1 : read_amdgpu_levels(clock->levels_fd, clock->levels);
	close_file(&node);
	if (clock->level_count < 0)
		return fail(EOPNOTSUPP);
	/* The driver does not show which levels, or which clock, were chosen by hand. */
	if (!strcmp(clock->saved_mode, "manual") || !strcmp(clock->saved_mode, "perf_determinism") ||
	    !strcmp(clock->saved_mode, "unknown"))
		return fail(ENOTRECOVERABLE);
	clock->slowest = clock->levels[0];
	clock->fastest = clock->levels[clock->level_count - 1];
	return 0;
}

static int lock_amdgpu(struct gpubusy_clock *clock, int mhz)
{
	int nearest = 0;

	for (int i = 1; i < clock->level_count; i++)
		if (abs((int)clock->levels[i] - mhz) < abs((int)clock->levels[nearest] - mhz))
			nearest = i;
	return write_text(clock->mode_fd, "manual") ?: write_number(clock->levels_fd, nearest) ?:
	       (int)clock->levels[nearest];
}

static int save(struct gpubusy_clock *clock, struct gpubusy_gpu *gpu)
{
	if (has_driver(gpu, "amdgpu"))
		return save_amdgpu(clock, gpu);
	for (size_t i = 0; i < ARRAY_SIZE(intel_files); i++)
		if (has_driver(gpu, intel_files[i].driver))
			return save_intel(clock, gpu, &intel_files[i]);
	return fail(EOPNOTSUPP);
}

struct gpubusy_clock *gpubusy_clock_save(struct gpubusy_gpu *gpu)
{
	struct gpubusy_clock *clock = calloc(1, sizeof(*clock));

	if (!clock)
		return NULL;
	clock->mode_fd = -1;
	clock->levels_fd = -1;
	if (save(clock, gpu)) {
		gpubusy_clock_free(clock);
		return NULL;
	}
	return clock;
}

void gpubusy_clock_range(struct gpubusy_clock *clock, unsigned int *min_mhz, unsigned int *max_mhz)
{
	*min_mhz = clock->slowest;
	*max_mhz = clock->fastest;
}

int gpubusy_clock_lock(struct gpubusy_clock *clock, unsigned int mhz)
{
	if (mhz < clock->slowest || mhz > clock->fastest)
		return fail(ERANGE);
	return clock->gt_count ? lock_intel(clock, mhz) : lock_amdgpu(clock, mhz);
}

int gpubusy_clock_restore(struct gpubusy_clock *clock)
{
	int result = clock->gt_count ? 0 : write_text(clock->mode_fd, clock->saved_mode);

	for (const struct gt *gt = clock->gts; gt < clock->gts + clock->gt_count; gt++)
		result |= set_limits(gt, gt->saved);
	return result;
}

void gpubusy_clock_free(struct gpubusy_clock *clock)
{
	if (!clock)
		return;
	for (struct gt *gt = clock->gts; gt < clock->gts + clock->gt_count; gt++)
		for (int i = 0; i < LIMIT_COUNT; i++)
			close_file(&gt->fds[i]);
	close_file(&clock->mode_fd);
	close_file(&clock->levels_fd);
	free(clock);
}
