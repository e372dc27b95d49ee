// SPDX-License-Identifier: GPL-2.0-only
/* The command rings: how the drivers set them up, and feed them by register or doorbell. */
#include "gcn.h"

#define CP_RB0_BASE		0x3040
#define CP_RB0_CNTL		0x3041
#define CP_RB0_RPTR_ADDR	0x3043
#define CP_RB0_WPTR		0x3045
#define CP_RB_DOORBELL_CONTROL	0x3059
#define CP_RB0_BASE_HI		0x30b1

#define CP_HQD_ACTIVE			0x3247
#define CP_HQD_PQ_BASE			0x324d
#define CP_HQD_PQ_RPTR_REPORT_ADDR	0x3250
#define CP_HQD_PQ_DOORBELL_CONTROL	0x3254
#define CP_HQD_PQ_CONTROL		0x3256

/* From each engine's SDMA_GFX_RB_CNTL. */
#define SDMA_BASE		0x01
#define SDMA_WPTR		0x04
#define SDMA_RPTR_ADDR_HI	0x08
#define SDMA_RPTR_ADDR_LO	0x09
#define SDMA_DOORBELL_OFFSET	0x2b
#define SDMA_RB_ENABLE		1

#define DOORBELL_MASK		0x3ffffc

static struct ring {
	struct cursor cursor;	/* its mask is 0 while the ring is off */
	uint32_t tail, doorbell;
	uint64_t report;	/* where the read pointer is written back */
} rings[RING_COUNT];

static uint32_t pointer_units(int ring)
{
	return is_sdma(ring) ? 4 : 1;
}

static void stop_ring(int ring)
{
	job_cancel(ring);
	rings[ring] = (struct ring){ .cursor.ring = ring };
}

void reset_rings(void)
{
	for (int ring = 0; ring < RING_COUNT; ring++)
		stop_ring(ring);
}

static struct ring *start_ring(int ring, uint32_t base, uint32_t base_high, uint32_t log2_dwords)
{
	stop_ring(ring);
	rings[ring].cursor.base = address_of(base, base_high) << 8;
	rings[ring].cursor.mask = (1u << (log2_dwords & 0x1f)) - 1;
	return &rings[ring];
}

static void start_gfx(void)
{
	struct ring *r = start_ring(GFX, REG(CP_RB0_BASE), REG(CP_RB0_BASE_HI),
				    REG(CP_RB0_CNTL) + 1);

	r->report = address_of(REG(CP_RB0_RPTR_ADDR), REG(CP_RB0_RPTR_ADDR + 1));
}

static void start_sdma(int ring, uint32_t cntl)
{
	struct ring *r = start_ring(ring, REG(cntl + SDMA_BASE), REG(cntl + SDMA_BASE + 1),
				    REG(cntl) >> 1);

	r->report = address_of(REG(cntl + SDMA_RPTR_ADDR_LO), REG(cntl + SDMA_RPTR_ADDR_HI));
	r->doorbell = REG(cntl + SDMA_DOORBELL_OFFSET) & DOORBELL_MASK;
}

/* The drivers start at most two queues: amdgpu its KIQ, and radeon queues 0 and 1 of one pipe. */
static void start_compute(void)
{
	uint32_t select = REG(generation()->queue_select), queue = select >> 8 & 7;
	struct ring *r = start_ring(COMPUTE0 + queue % 2, REG(CP_HQD_PQ_BASE),
				    REG(CP_HQD_PQ_BASE + 1), REG(CP_HQD_PQ_CONTROL) + 1);

	r->cursor.queue = queue << 4 | (select & 0xf);
	r->report = address_of(REG(CP_HQD_PQ_RPTR_REPORT_ADDR),
			       REG(CP_HQD_PQ_RPTR_REPORT_ADDR + 1));
	r->doorbell = REG(CP_HQD_PQ_DOORBELL_CONTROL) & DOORBELL_MASK;
	/* The next queue shares this register, and must not look active. */
	REG(CP_HQD_ACTIVE) = 0;
}

void ring_register_written(uint32_t index, uint32_t value)
{
	if (index == CP_RB0_CNTL)
		stop_ring(GFX);
	else if (index == CP_RB0_BASE_HI)
		start_gfx();
	else if (index == CP_RB_DOORBELL_CONTROL)
		rings[GFX].doorbell = value & DOORBELL_MASK;
	else if (index == CP_RB0_WPTR && !generation()->soc15)
		rings[GFX].tail = value;
	else if (index == CP_HQD_ACTIVE && value)
		start_compute();

	for (int ring = SDMA0; ring <= SDMA1; ring++) {
		uint32_t cntl = generation()->sdma_rb_cntl[ring - SDMA0];

		if (index == cntl && value & SDMA_RB_ENABLE)
			start_sdma(ring, cntl);
		else if (index == cntl)
			rings[ring].cursor.mask = 0;
		else if (index == cntl + SDMA_WPTR && !generation()->soc15)
			rings[ring].tail = value / 4;
	}
}

void ring_doorbell(uint32_t offset, uint32_t value)
{
	for (int ring = generation()->soc15 ? GFX : COMPUTE0; ring < RING_COUNT; ring++)
		if (rings[ring].cursor.mask && rings[ring].doorbell == offset)
			rings[ring].tail = value / pointer_units(ring);
}

static bool run_ring(int ring)
{
	struct cursor *cursor = &rings[ring].cursor;
	bool moved = false;

	while (!job_running(ring) && (rings[ring].tail - cursor->position) & cursor->mask &&
	       execute_packet(cursor))
		moved = true;
	if (moved)
		*generation()->memory(rings[ring].report) =
			(cursor->position & cursor->mask) * pointer_units(ring);
	return moved;
}

/* One ring may signal the semaphore that another waits for. */
void run_rings(void)
{
	bool moved;

	do {
		moved = false;
		for (int ring = 0; ring < RING_COUNT; ring++)
			moved |= run_ring(ring);
	} while (moved);
}
