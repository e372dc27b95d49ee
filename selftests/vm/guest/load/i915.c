// SPDX-License-Identifier: GPL-2.0-only
/* Jobs for i915. */
#include <libdrm/i915_drm.h>
#include <stddef.h>

#include "load.h"

static const char *const engines[] = { "rcs", "bcs", "vcs", "vecs", NULL };
static const uint64_t rings[] = { I915_EXEC_RENDER, I915_EXEC_BLT, I915_EXEC_BSD, I915_EXEC_VEBOX };

static uint64_t ring;
static uint32_t batch, targets[MAX_IN_FLIGHT];

static uint32_t create(uint64_t size)
{
	struct drm_i915_gem_create object = { .size = size };

	call(DRM_IOCTL_I915_GEM_CREATE, &object);
	return object.handle;
}

static void prepare(int engine)
{
	ring = rings[engine];
	batch = create(JOB_SPAN);
}

static void submit(int slot, uint64_t us)
{
	struct drm_i915_gem_exec_object2 objects[] = {
		{ .handle = targets[slot] ?: create(4096), .flags = EXEC_OBJECT_WRITE },
		{ .handle = batch, .offset = JOB_BASE,
		  .flags = EXEC_OBJECT_PINNED | EXEC_OBJECT_SUPPORTS_48B_ADDRESS },
	};
	struct drm_i915_gem_execbuffer2 job = {
		.buffers_ptr = (uintptr_t)objects, .buffer_count = 2,
		.batch_start_offset = job_offset(us), .batch_len = 8, .flags = ring,
	};

	targets[slot] = objects[0].handle;
	call(DRM_IOCTL_I915_GEM_EXECBUFFER2, &job);
}

static void wait_for(int slot)
{
	struct drm_i915_gem_wait wait = { .bo_handle = targets[slot], .timeout_ns = -1 };

	call(DRM_IOCTL_I915_GEM_WAIT, &wait);
}

const struct driver i915_driver = { "i915", engines, prepare, submit, wait_for };
