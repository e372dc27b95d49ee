// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decides when a query to the driver cannot change when the GPU sleeps. */
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

/* Beyond the autosuspend delay, which the kernel rounds up to a second, for the suspend itself. */
#define SETTLE_MS	2000
#define MAX_DOUBLINGS	3

/* For a driver that idles the GPU by a timer of its own, as NVIDIA's does. */
#define UNKNOWN_DELAY_MS 15000

void open_power(struct gpubusy_gpu *gpu)
{
	gpu->power = (struct power){
		.status_fd = open_path(O_RDONLY, "%s/power/runtime_status", gpu->device),
		.control_fd = open_path(O_RDONLY, "%s/power/control", gpu->device),
		.suspended_ms = NAN,
	};
}

void close_power(struct gpubusy_gpu *gpu)
{
	close_file(&gpu->power.status_fd);
	close_file(&gpu->power.control_fd);
}

bool gpu_asleep(struct gpubusy_gpu *gpu)
{
	char status[16];

	reread_text(gpu->power.status_fd, status, sizeof(status));
	return !strcmp(status, "suspended") || !strcmp(status, "suspending");
}

static bool may_sleep(struct gpubusy_gpu *gpu)
{
	char control[8];

	reread_text(gpu->power.control_fd, control, sizeof(control));
	return !strcmp(control, "auto");
}

/* These two files of a connector are plain variables, unlike "status". */
static bool is_lit(const char *connector)
{
	char enabled[16], dpms[16];

	read_text(enabled, sizeof(enabled), "%s/enabled", connector);
	return !strcmp(enabled, "enabled") &&
	       read_text(dpms, sizeof(dpms), "%s/dpms", connector) > 0 && !strcmp(dpms, "On");
}

static bool drives_display(const struct gpubusy_gpu *gpu)
{
	char pattern[64];
	bool lit = false;
	glob_t found;

	snprintf(pattern, sizeof(pattern), DRM_CLASS "/card%d-*", gpu->info.card);
	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return false;
	for (size_t i = 0; i < found.gl_pathc && !lit; i++)
		lit = is_lit(found.gl_pathv[i]);
	globfree(&found);
	return lit;
}

bool gpu_held_awake(struct gpubusy_gpu *gpu)
{
	return !gpu_asleep(gpu) &&
	       (gpu->context->witness || gpu->was_busy || !may_sleep(gpu) || drives_display(gpu));
}

bool gpu_may_probe(struct gpubusy_gpu *gpu)
{
	struct power *power = &gpu->power;
	uint64_t now = gpu->context->step_ns;
	double suspended_ms, delay_ms, wait_ms;
	bool just_woken;

	if (power->checked_step == gpu->context->step)
		return power->held;
	power->checked_step = gpu->context->step;
	suspended_ms = read_number("%s/power/runtime_suspended_time", gpu->device);
	delay_ms = read_number("%s/power/autosuspend_delay_ms", gpu->device);
	if (!(delay_ms >= 0))
		delay_ms = UNKNOWN_DELAY_MS;
	just_woken = suspended_ms > power->suspended_ms;
	power->suspended_ms = suspended_ms;
	if (!power->quiet_since_ns || just_woken)
		power->quiet_since_ns = now;
	if (just_woken || gpu->was_busy)
		power->idle_probes = 0;

	/* Whoever has just woken it has restarted its timer anyway. */
	power->held = gpu_held_awake(gpu) || (just_woken && !gpu_asleep(gpu));
	/* It may be another watcher that keeps it awake, so wait longer each time. */
	wait_ms = (delay_ms + SETTLE_MS) * (1 << MIN(power->idle_probes, MAX_DOUBLINGS));
	if (!power->held && now - power->quiet_since_ns > wait_ms * NS_PER_MS && !gpu_asleep(gpu)) {
		power->held = true;
		power->idle_probes++;
	}
	if (power->held)
		power->quiet_since_ns = now;
	return power->held;
}
