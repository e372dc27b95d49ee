// SPDX-License-Identifier: GPL-2.0-only
/* Jobs for radeon. It copies each job to an address of its own, so a no-op carries the length. */
#include <libdrm/radeon_drm.h>
#include <stddef.h>

#include "load.h"

#define JOB_DWORDS	8
#define PM4_NOP		(3u << 30 | (JOB_DWORDS - 2) << 16 | 0x10 << 8)
#define SDMA_NOP	((JOB_DWORDS - 1) << 16)

enum { GFX, SDMA, SDMA0, SDMA1 };
static const char *const engines[] = { "gfx", "sdma", "sdma0", "sdma1", NULL };

static int engine;
static uint32_t targets[MAX_IN_FLIGHT];
static struct drm_radeon_cs_reloc vram;

static uint32_t create(uint64_t size, uint32_t domain)
{
	static uint64_t next_address = 16 * MB;	/* above what the driver keeps for itself */
	struct drm_radeon_gem_create object = { .size = size, .initial_domain = domain };
	struct drm_radeon_gem_va mapping = {
		.operation = RADEON_VA_MAP, .offset = next_address,
		.flags = RADEON_VM_PAGE_READABLE | RADEON_VM_PAGE_WRITEABLE | RADEON_VM_PAGE_SNOOPED,
	};

	call(DRM_IOCTL_RADEON_GEM_CREATE, &object);
	mapping.handle = object.handle;
	call(DRM_IOCTL_RADEON_GEM_VA, &mapping);
	next_address += size;
	return object.handle;
}

static void prepare(int chosen)
{
	engine = chosen;
}

static void allocate_vram(uint64_t bytes)
{
	vram.handle = create(bytes, RADEON_GEM_DOMAIN_VRAM);
	vram.read_domains = RADEON_GEM_DOMAIN_VRAM;
}

static void submit(int slot, uint64_t us)
{
	uint64_t address = JOB_BASE + job_offset(us);
	uint32_t commands[JOB_DWORDS] = { engine == GFX ? PM4_NOP : SDMA_NOP, address, address >> 32 };
	/* The last word is a priority, which picks the DMA engine. */
	uint32_t flags[] = {
		RADEON_CS_USE_VM, engine == GFX ? RADEON_CS_RING_GFX : RADEON_CS_RING_DMA,
		engine != SDMA1,
	};
	struct drm_radeon_cs_reloc buffers[] = {
		{ .handle = targets[slot] ?: create(4096, RADEON_GEM_DOMAIN_GTT),
		  .write_domain = RADEON_GEM_DOMAIN_GTT },
		vram,
	};
	struct drm_radeon_cs_chunk chunks[] = {
		{ RADEON_CHUNK_ID_IB, JOB_DWORDS, (uintptr_t)commands },
		{ RADEON_CHUNK_ID_FLAGS, sizeof(flags) / 4, (uintptr_t)flags },
		{ RADEON_CHUNK_ID_RELOCS, sizeof(vram) / 4 * (vram.handle ? 2 : 1),
		  (uintptr_t)buffers },
	};
	uint64_t pointers[] = {
		(uintptr_t)&chunks[0], (uintptr_t)&chunks[1], (uintptr_t)&chunks[2],
	};
	struct drm_radeon_cs job = { .num_chunks = 3, .chunks = (uintptr_t)pointers };

	targets[slot] = buffers[0].handle;
	call(DRM_IOCTL_RADEON_CS, &job);
}

static void wait_for(int slot)
{
	struct drm_radeon_gem_wait_idle wait = { .handle = targets[slot] };

	call(DRM_IOCTL_RADEON_GEM_WAIT_IDLE, &wait);
}

const struct driver radeon_driver = {
	"radeon", engines, prepare, submit, wait_for, allocate_vram,
};
