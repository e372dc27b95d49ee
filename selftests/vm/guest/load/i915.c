// SPDX-License-Identifier: GPL-2.0-only
/* Jobs for i915. */
#include <libdrm/i915_drm.h>
#include <stddef.h>

#include "intel/batch.h"
#include "load.h"

#define VCS0 (I915_EXEC_BSD | I915_EXEC_BSD_RING1)
#define VCS1 (I915_EXEC_BSD | I915_EXEC_BSD_RING2)

/* The last two are render jobs that spend their time waiting. */
static const char *const engines[] = {
	"rcs", "bcs", "vcs", "vecs", "vcs1", "rcs-wait", "rcs-semaphore", NULL
};

static const struct target {
	uint64_t ring;
	uint32_t waits;
} targets[] = {
	{ I915_EXEC_RENDER, 0 }, { I915_EXEC_BLT, 0 }, { VCS0, 0 }, { I915_EXEC_VEBOX, 0 },
	{ VCS1, 0 }, { I915_EXEC_RENDER, RING_WAIT_EVENT }, { I915_EXEC_RENDER, RING_WAIT_SEMAPHORE },
}, *target;

static struct slot {
	uint32_t handle;
	uint64_t us;
} slots[MAX_IN_FLIGHT];

static void prepare(int engine)
{
	target = &targets[engine];
}

static void write_batch(struct slot *slot, uint64_t us)
{
	struct batch batch = batch_for(us, target->waits);
	struct drm_i915_gem_create object = { .size = 4096 };

	if (!slot->handle) {
		call(DRM_IOCTL_I915_GEM_CREATE, &object);
		slot->handle = object.handle;
	}
	call(DRM_IOCTL_I915_GEM_PWRITE, &(struct drm_i915_gem_pwrite){
		.handle = slot->handle, .size = sizeof(batch), .data_ptr = (uintptr_t)&batch });
	slot->us = us;
}

static void submit(int slot, uint64_t us)
{
	struct drm_i915_gem_exec_object2 object = {};
	struct drm_i915_gem_execbuffer2 job = {
		.buffers_ptr = (uintptr_t)&object, .buffer_count = 1,
		.batch_len = sizeof(struct batch), .flags = target->ring,
	};

	if (!slots[slot].handle || slots[slot].us != us)
		write_batch(&slots[slot], us);
	object.handle = slots[slot].handle;
	call(DRM_IOCTL_I915_GEM_EXECBUFFER2, &job);
}

static void wait_for(int slot)
{
	struct drm_i915_gem_wait wait = { .bo_handle = slots[slot].handle, .timeout_ns = -1 };

	call(DRM_IOCTL_I915_GEM_WAIT, &wait);
}

const struct driver i915_driver = { "i915", engines, prepare, submit, wait_for };
