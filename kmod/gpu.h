/* SPDX-License-Identifier: GPL-2.0-only */
/**
 * DOC: Overview
 *
 * hook.c makes one &struct gpubusy_gpu for each DRM device. The sources (source.h) then describe
 * what they can measure on it, as meters and registers. Nothing runs until an interface asks:
 * the sampler reads registers for its taps, and the watch turns what the sources have counted into
 * totals and percentages, ten times a second. Sources know nothing of interfaces.
 *
 * Lock order: the parent's device lock, the DRM class's mutex, hook.c's mutex, &gpubusy_gpu.lock,
 * the parent's power.lock, &gpubusy_power.lock. &gpubusy_accounts.lock nests inside anything.
 */
#ifndef GPUBUSY_GPU_H
#define GPUBUSY_GPU_H

#include <linux/cdev.h>
#include <linux/device.h>
#include <linux/mutex.h>

#include "accounts.h"
#include "figures.h"
#include "gpubusy_uapi.h"
#include "power.h"
#include "sampler.h"
#include "watch.h"

struct drm_device;
struct gpubusy_sysfs;
struct pci_dev;

/**
 * struct gpubusy_meter - a counter and its figures
 * @info: what userspace is told of it
 * @percent: over the last window
 * @from_samples: its total is made from samples, so no source adds to @pending
 * @sampled_ns: if so, its busy time since the last tick; under &gpubusy_power.lock
 * @pending: growth since the last tick; a source adds to it in &gpubusy_source_ops.collect
 * @total: as of the last tick
 */
struct gpubusy_meter {
	struct gpubusy_counter info;
	u8 percent;
	bool from_samples;
	u64 sampled_ns;
	u64 pending;
	atomic64_t total;
};

/**
 * struct gpubusy_gpu - one DRM device
 * @dev: gpubusyN, whose reference count keeps this structure
 * @cdev: its node
 * @parent: the hardware
 * @pci: the same, if it is on PCI
 * @drm: valid, as @parent and @pci are, until @gone
 * @card: the N of cardN
 * @lock: held to start, stop and collect, and to set @gone
 * @gone: the driver has let go; only open files and perf events still refer to this
 * @source_name: what feeds gpu_busy
 * @sources: those that attached, in that order
 * @meters: engines first, then the others that have a total, then the rest; fixed after attaching
 * @nr_meters: all of them
 * @nr_engines: none if the GPU is unsupported
 * @nr_totals: how many have a total
 * @has_jobs: a source follows this GPU's jobs
 * @power: whether it may be touched
 * @sampler: its timer and registers
 * @watch: who is listening
 * @figures: its totals and percentages
 * @accounts: who is using it
 * @sysfs: private to the interface of that name
 * @debugfs: likewise
 * @nr_streams: likewise; under @lock
 * @dropped: records that streams had no room for
 */
struct gpubusy_gpu {
	struct device dev;
	struct cdev cdev;
	struct device *parent;
	struct pci_dev *pci;
	struct drm_device *drm;
	unsigned int card;
	struct mutex lock;
	bool gone;

	const char *source_name;
	struct list_head sources;
	struct gpubusy_meter *meters[GPUBUSY_MAX_COUNTERS];
	unsigned int nr_meters, nr_engines, nr_totals;
	bool has_jobs;

	struct gpubusy_power power;
	struct gpubusy_sampler sampler;
	struct gpubusy_watch watch;
	struct gpubusy_figures figures;
	struct gpubusy_accounts accounts;

	struct gpubusy_sysfs *sysfs;
	struct dentry *debugfs;
	unsigned int nr_streams;
	atomic64_t dropped;
};

struct gpubusy_gpu *gpubusy_gpu_create(struct drm_device *drm);
void gpubusy_gpu_destroy(struct gpubusy_gpu *gpu);

static inline struct gpubusy_gpu *gpubusy_gpu_get(struct gpubusy_gpu *gpu)
{
	get_device(&gpu->dev);
	return gpu;
}

static inline void gpubusy_gpu_put(struct gpubusy_gpu *gpu)
{
	put_device(&gpu->dev);
}

#endif
