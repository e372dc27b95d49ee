/* SPDX-License-Identifier: GPL-2.0-only */
/* The drivers whose drm_sched jobs are followed. Plain data, which tests compile too. */
#ifndef GPUBUSY_CHIPS_SCHED_H
#define GPUBUSY_CHIPS_SCHED_H

#include <linux/types.h>

#define SCHED_MAX_ROUTES	16

/**
 * struct sched_route - which engine a scheduler feeds. The first route that matches counts.
 * @prefix: of the scheduler's name. Those that match no route do the CPU's work, and are ignored.
 * @engine: its name
 * @only_with: optional; the route applies only if an earlier source has this engine
 * @only_without: optional; or only if it has not
 */
struct sched_route {
	const char *prefix, *engine;
	const char *only_with, *only_without;
};

/* Each queue has a scheduler of its own, and firmware decides which of them runs. */
#define SCHED_UPPER_BOUND	(1 << 0)
/* The DRM node belongs to a display controller or a virtual device. */
#define SCHED_PARENT_IS_NOT_GPU	(1 << 1)
/* The driver's own jobs have a small number for an owner, where a client's have a pointer. */
#define SCHED_NUMBERED_OWNERS	(1 << 2)

/**
 * struct sched_driver - one driver
 * @name: as DRM knows it
 * @hardware: for the docs
 * @flags: SCHED_*
 * @core_driver: optional; its schedulers belong to devices of this driver, not to the node's parent
 * @routes: ends with a route that has no prefix
 */
struct sched_driver {
	const char *name, *hardware;
	__u32 flags;
	const char *core_driver;
	const struct sched_route *routes;
};

/* Ends with a row that has no name. */
extern const struct sched_driver gpubusy_sched_drivers[];

#endif
