/* SPDX-License-Identifier: GPL-2.0-only */
/* What a source of figures gives the core, and what it may call. */
#ifndef GPUBUSY_SOURCE_H
#define GPUBUSY_SOURCE_H

#include "gpu.h"

/**
 * struct gpubusy_source - one source on one GPU; the first member of its own state
 * @ops: set by the core, as are @gpu, @node and @running
 * @gpu: what it measures
 * @node: in &gpubusy_gpu.sources
 * @serves: the GPUBUSY_NEED_* for which it must be started
 * @running: between start and stop
 */
struct gpubusy_source {
	const struct gpubusy_source_ops *ops;
	struct gpubusy_gpu *gpu;
	struct list_head node;
	u32 serves;
	bool running;
};

/**
 * struct gpubusy_source_ops - a kind of source. Every call may sleep.
 * @size: of its state, which the core allocates zeroed, and frees
 * @attach: adds meters and registers, with the parent locked and its driver bound. Returns
 *	-ENODEV, having added nothing, if it does not apply to this GPU.
 * @detach: optional; undoes a successful @attach, before the driver unbinds
 * @start: optional; somebody needs what it serves. It may run in an unprivileged reader's task.
 * @stop: optional; nobody does any more
 * @collect: optional; adds to &gpubusy_meter.pending what was counted since the last call, which
 *	was @elapsed_ns ago. Called every 100 ms while running, also on a sleeping GPU, which it
 *	must not wake. An error leaves that interval unmeasured, and unless it is -EAGAIN, makes
 *	the GPU unreadable.
 */
struct gpubusy_source_ops {
	size_t size;
	int (*attach)(struct gpubusy_source *source);
	void (*detach)(struct gpubusy_source *source);
	int (*start)(struct gpubusy_source *source);
	void (*stop)(struct gpubusy_source *source);
	int (*collect)(struct gpubusy_source *source, u64 elapsed_ns);
};

/* Tried on every GPU, in this order; ends with NULL. */
extern const struct gpubusy_source_ops *const gpubusy_sources[];

extern const struct gpubusy_source_ops gpubusy_amd_firmware_source;
extern const struct gpubusy_source_ops gpubusy_amd_registers_source;
extern const struct gpubusy_source_ops gpubusy_amd_reset_source;
extern const struct gpubusy_source_ops gpubusy_i915_source;
extern const struct gpubusy_source_ops gpubusy_intel_registers_source;
extern const struct gpubusy_source_ops gpubusy_sched_source;
extern const struct gpubusy_source_ops gpubusy_virtio_source;
extern const struct gpubusy_source_ops gpubusy_xe_source;

/* For use in attach. */
bool gpubusy_driver_is(const struct gpubusy_gpu *gpu, const char *name);
struct gpubusy_meter *gpubusy_add_meter(struct gpubusy_gpu *gpu, enum gpubusy_kind kind,
					const char *name, const char *group, bool has_total);
struct gpubusy_meter *gpubusy_find_engine(const struct gpubusy_gpu *gpu, const char *name);
int gpubusy_add_register(struct gpubusy_gpu *gpu, const struct gpubusy_register *reg);
void gpubusy_place_meter(struct gpubusy_gpu *gpu, struct gpubusy_meter *meter, unsigned int reg,
			 u32 mask);

#endif
