// SPDX-License-Identifier: GPL-2.0-only
/* Jobs for xe. Debian 12's libdrm predates xe_drm.h, so the few arguments needed are here. */
#include <libdrm/drm.h>
#include <stddef.h>

#include "intel/batch.h"
#include "load.h"

struct xe_vm_create {
	uint64_t extensions;
	uint32_t flags, vm_id;
	uint64_t reserved[2];
};

struct xe_vm_bind {
	uint64_t extensions;
	uint32_t vm_id, exec_queue_id, pad, num_binds;
	struct {
		uint64_t extensions;
		uint32_t obj;
		uint16_t pat_index, pad;
		uint64_t userptr, range, addr;
		uint32_t op, flags;
		uint64_t reserved[4];
	} bind;
	uint64_t reserved[4];
};

struct xe_engine {
	uint16_t class, instance, gt_id, pad;
};

struct xe_exec_queue_create {
	uint64_t extensions;
	uint16_t width, num_placements;
	uint32_t vm_id, flags, exec_queue_id;
	uint64_t instances, reserved[2];
};

struct xe_sync {
	uint64_t extensions;
	uint32_t type, flags;
	uint64_t handle, reserved[3];
};

struct xe_exec {
	uint64_t extensions;
	uint32_t exec_queue_id, num_syncs;
	uint64_t syncs, address;
	uint16_t num_batch_buffer, pad[3];
	uint64_t reserved[2];
};

#define XE_VM_CREATE		DRM_IOWR(DRM_COMMAND_BASE + 3, struct xe_vm_create)
#define XE_VM_BIND		DRM_IOW(DRM_COMMAND_BASE + 5, struct xe_vm_bind)
#define XE_EXEC_QUEUE_CREATE	DRM_IOWR(DRM_COMMAND_BASE + 6, struct xe_exec_queue_create)
#define XE_EXEC			DRM_IOW(DRM_COMMAND_BASE + 9, struct xe_exec)
#define XE_MAP_USERPTR		2
#define XE_SYNC_SIGNAL		1

static const char *const engines[] = { "rcs", "bcs", "vcs", "vecs", "vcs1", NULL };
static const struct xe_engine targets[] = {
	{ .class = 0 }, { .class = 1 }, { .class = 2 }, { .class = 3 }, { .class = 2, .instance = 1 },
};

static _Alignas(4096) struct batch batches[4096 / sizeof(struct batch)];
static uint32_t queue, fences[MAX_IN_FLIGHT];

static void prepare(int engine)
{
	struct xe_exec_queue_create create = {
		.width = 1, .num_placements = 1, .instances = (uintptr_t)&targets[engine],
	};
	struct xe_vm_create vm = {};

	call(XE_VM_CREATE, &vm);
	call(XE_VM_BIND, &(struct xe_vm_bind){
		.vm_id = vm.vm_id, .num_binds = 1,
		.bind = { .op = XE_MAP_USERPTR, .userptr = (uintptr_t)batches,
			  .range = sizeof(batches), .addr = JOB_BASE } });
	create.vm_id = vm.vm_id;
	call(XE_EXEC_QUEUE_CREATE, &create);
	queue = create.exec_queue_id;
}

static void submit(int slot, uint64_t us)
{
	struct drm_syncobj_create fence = { .handle = fences[slot] };
	struct xe_sync sync = { .flags = XE_SYNC_SIGNAL };

	if (!fence.handle)
		call(DRM_IOCTL_SYNCOBJ_CREATE, &fence);
	fences[slot] = fence.handle;
	sync.handle = fence.handle;
	batches[slot] = batch_for(us, 0);
	call(XE_EXEC, &(struct xe_exec){
		.exec_queue_id = queue, .num_syncs = 1, .syncs = (uintptr_t)&sync,
		.address = JOB_BASE + slot * sizeof(*batches), .num_batch_buffer = 1 });
}

static void wait_for(int slot)
{
	call(DRM_IOCTL_SYNCOBJ_WAIT, &(struct drm_syncobj_wait){
		.handles = (uintptr_t)&fences[slot], .count_handles = 1, .timeout_nsec = INT64_MAX });
}

const struct driver xe_driver = { "xe", engines, prepare, submit, wait_for };
