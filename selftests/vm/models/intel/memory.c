// SPDX-License-Identifier: GPL-2.0-only
/* Finds a GPU address in guest memory, through the global or a context's page tables. */
#include "gt.h"

#define PAGE_OFFSET	0xfffull
#define GEN8_PTE_PAGE	0x7ffffff000ull
#define GEN8_PDE_2M	(1 << 7)

static void *global_table(void)
{
	return &REG(platform->gen >= 8 ? 8 * MB : 2 * MB);
}

/* Bits 10:4 of the entry are bits 38:32 of the address. */
static uint64_t gen6_page(uint32_t entry)
{
	return (entry & ~PAGE_OFFSET) | (uint64_t)(entry & 0x7f0) << 28;
}

uint32_t *ggtt(uint32_t address)
{
	uint64_t page;

	if (platform->gen >= 8)
		page = ((uint64_t *)global_table())[address >> 12] & GEN8_PTE_PAGE;
	else
		page = gen6_page(((uint32_t *)global_table())[address >> 12]);
	return guest_memory(page | (address & 0xffc));
}

/* The page directory is a slice of the global table. */
static uint32_t *gen6_ppgtt(const struct engine *engine, uint32_t address)
{
	uint32_t *directory = global_table();
	uint64_t table;

	directory += REG(engine->base + RING_PP_DIR_BASE) >> 12;
	table = gen6_page(directory[address >> 22]);
	return guest_memory(gen6_page(*guest_memory(table + (address >> 12 & 0x3ff) * 4)) |
			    (address & 0xffc));
}

uint32_t *ppgtt(const struct engine *engine, uint64_t address)
{
	uint64_t entry = engine->page_tables;
	int shift = 48;

	if (platform->gen < 8)
		return gen6_ppgtt(engine, address);
	do {
		shift -= 9;
		entry = *(uint64_t *)guest_memory((entry & GEN8_PTE_PAGE) +
						  (address >> shift & 0x1ff) * 8);
	} while (shift > 12 && !(shift == 21 && entry & GEN8_PDE_2M));
	return guest_memory((entry & GEN8_PTE_PAGE) + (address & ((1ull << shift) - 4)));
}
