/* SPDX-License-Identifier: GPL-2.0-only */
/* What the AMD models share. Registers go by dword index, as in amdgpu's headers. */
#ifndef GCN_H
#define GCN_H

#include "../device.h"

#define VRAM_BAR	0
#define DOORBELL_BAR	2
#define REGISTER_BAR	5
#define VRAM_MB		256
#define PAGE_SIZE	4096

#define REG(index) (((uint32_t *)served->bars[REGISTER_BAR].memory)[index])

#define GCN_BARS(register_bytes) {						\
	[VRAM_BAR] = { .size = VRAM_MB * MB, .flags = 0xc },			\
	[DOORBELL_BAR] = { .size = 2 * MB, .trapped = PAGE_SIZE, .flags = 0xc },	\
	[REGISTER_BAR] = { .size = (register_bytes), .trapped = (register_bytes) },	\
}

#define GCN_OPERATIONS								\
	.is_status = is_status, .write_doorbell = ring_doorbell, .doorbell_bar = DOORBELL_BAR

/* Rings, and the truth's engines. Compute queues serve only the drivers, and run no jobs. */
enum { GFX, SDMA0, SDMA1, COMPUTE0, COMPUTE1, RING_COUNT };

/* A register that shows whether any of a set of engines is busy. */
struct status_register {
	uint32_t index, engines, idle, busy;
};

struct generation {
	const struct status_register *status;	/* beside the common ones; ends with index 0 */
	uint32_t sdma_rb_cntl[2];
	uint32_t queue_select;			/* banks the compute queues' registers */
	bool soc15;				/* Vega and later: doorbells, wider DMA packets */
	uint32_t *(*memory)(uint64_t address);	/* as the driver's own commands see it */
	uint32_t *(*user_memory)(uint32_t vmid, uint64_t address);	/* optional */
	void (*interrupt)(int ring, uint32_t queue);
};

static inline const struct generation *generation(void)
{
	return served->data;
}

/* Reads the packets of a ring or an indirect buffer. */
struct cursor {
	int ring;
	uint32_t queue;		/* of a compute ring, as interrupts name it */
	uint64_t base;
	uint32_t position, mask;
};

static inline uint64_t address_of(uint32_t low, uint32_t high)
{
	return (uint64_t)(high & 0xffff) << 32 | low;
}

static inline bool is_sdma(int ring)
{
	return ring == SDMA0 || ring == SDMA1;
}

/* memory.c: each pointer is good to the end of its page. */
uint32_t *vram_at(uint64_t offset);
uint32_t *page_memory(const uint32_t *entry, uint64_t address);

/* packets.c */
bool execute_packet(struct cursor *cursor);

/* rings.c */
void ring_register_written(uint32_t index, uint32_t value);
void ring_doorbell(uint32_t offset, uint32_t value);
void run_rings(void);
void reset_rings(void);

/* status.c */
bool is_status(uint32_t offset);
uint32_t read_plain_or_status(uint32_t index);

/* smu9.c */
void smu_power_on(void);
void smu_update(void);
uint32_t smu_message(uint32_t message, uint32_t argument);
uint32_t smu_celsius(void);
bool smu_allows_gfxoff(void);

extern struct chip bonaire, unlisted, vega12;

#endif
