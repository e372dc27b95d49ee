// SPDX-License-Identifier: GPL-2.0-only
/* Jobs for amdgpu. Its scheduler, not the client, picks the DMA engine. */
#include <libdrm/amdgpu_drm.h>
#include <stddef.h>

#include "load.h"

static const char *const engines[] = { "gfx", "sdma", NULL };
static const uint32_t ip_types[] = { AMDGPU_HW_IP_GFX, AMDGPU_HW_IP_DMA };

static uint32_t context, ip_type;
static uint64_t sequence[MAX_IN_FLIGHT];
static struct drm_amdgpu_bo_list_entry buffers[2];
static uint32_t buffer_count;

static void add_buffer(uint64_t size, uint64_t domain, uint64_t flags)
{
	union drm_amdgpu_gem_create buffer = {
		.in = { .bo_size = size, .domains = domain, .domain_flags = flags },
	};

	call(DRM_IOCTL_AMDGPU_GEM_CREATE, &buffer);
	buffers[buffer_count++].bo_handle = buffer.out.handle;
}

static void prepare(int engine)
{
	union drm_amdgpu_ctx allocation = { .in.op = AMDGPU_CTX_OP_ALLOC_CTX };

	call(DRM_IOCTL_AMDGPU_CTX, &allocation);
	context = allocation.out.alloc.ctx_id;
	ip_type = ip_types[engine];
	add_buffer(4096, AMDGPU_GEM_DOMAIN_GTT, 0);
}

static void allocate_vram(uint64_t bytes)
{
	add_buffer(bytes, AMDGPU_GEM_DOMAIN_VRAM, AMDGPU_GEM_CREATE_NO_CPU_ACCESS);
}

static void submit(int slot, uint64_t us)
{
	struct drm_amdgpu_cs_chunk_ib ib = {
		.va_start = JOB_BASE + job_offset(us), .ib_bytes = 32, .ip_type = ip_type,
	};
	struct drm_amdgpu_bo_list_in list = {
		.bo_number = buffer_count, .bo_info_size = sizeof(buffers[0]),
		.bo_info_ptr = (uintptr_t)buffers,
	};
	struct drm_amdgpu_cs_chunk chunks[] = {
		{ AMDGPU_CHUNK_ID_IB, sizeof(ib) / 4, (uintptr_t)&ib },
		{ AMDGPU_CHUNK_ID_BO_HANDLES, sizeof(list) / 4, (uintptr_t)&list },
	};
	uint64_t pointers[] = { (uintptr_t)&chunks[0], (uintptr_t)&chunks[1] };
	union drm_amdgpu_cs job = {
		.in = { .ctx_id = context, .num_chunks = 2, .chunks = (uintptr_t)pointers },
	};

	call(DRM_IOCTL_AMDGPU_CS, &job);
	sequence[slot] = job.out.handle;
}

static void wait_for(int slot)
{
	union drm_amdgpu_wait_cs wait = {
		.in = { .handle = sequence[slot], .timeout = ~0ull, .ip_type = ip_type,
			.ctx_id = context },
	};

	call(DRM_IOCTL_AMDGPU_WAIT_CS, &wait);
}

const struct driver amdgpu_driver = {
	"amdgpu", engines, prepare, submit, wait_for, allocate_vram,
};
