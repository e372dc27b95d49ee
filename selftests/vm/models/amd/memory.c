// SPDX-License-Identifier: GPL-2.0-only
/* The GPU's view of memory: its own, and the guest's through page tables. */
#include "gcn.h"

#define PTE_VALID	1
#define PTE_SYSTEM	2

static uint32_t *nowhere(void)
{
	return guest_memory(~0ull);
}

uint32_t *vram_at(uint64_t offset)
{
	const struct bar *vram = &served->bars[VRAM_BAR];

	return offset < vram->size ? (uint32_t *)(vram->memory + offset) : nowhere();
}

uint32_t *page_memory(const uint32_t *entry, uint64_t address)
{
	uint64_t page = address_of(entry[0], entry[1]) & -(uint64_t)PAGE_SIZE;

	if (!(entry[0] & PTE_VALID))
		return nowhere();
	return (entry[0] & PTE_SYSTEM ? guest_memory : vram_at)(page + address % PAGE_SIZE);
}
