// SPDX-License-Identifier: GPL-2.0-only
/* Vega 12 (GCN 5), for amdgpu. Its firmware cuts power to the idle graphics block: GFXOFF. */
#include <string.h>

#include "gcn.h"

#define PCIE_INDEX2		0x0000e
#define PCIE_DATA2		0x0000f
#define RCC_CONFIG_MEMSIZE	0x00de3
#define IH_RB_CNTL		0x01120
#define IH_RB_BASE		0x01121
#define IH_RB_WPTR		0x01124
#define IH_RB_WPTR_ADDR_HI	0x01125
#define IH_RB_WPTR_ADDR_LO	0x01126
#define GRBM_GFX_CNTL		0x02022
#define GC_INVALIDATE_ACK	0x028c6
#define VM_CONTEXT0_TABLE	0x028eb
#define VM_CONTEXT0_START	0x0290b
#define CP_VMID_RESET		0x030b3
#define RLC_SAFE_MODE		0x0ec05
#define MP0_BOOT_STATUS		0x16061
#define SMU_MESSAGE		0x16282
#define SMU_ARGUMENT		0x16292
#define SMU_RESPONSE		0x1629a
#define CG_MULT_THERMAL_STATUS	0x1665a
#define MMHUB_INVALIDATE_SEM	0x1a6e2
#define MMHUB_INVALIDATE_ACK	0x1a706
#define MC_VM_FB_LOCATION_BASE	0x1a82c
#define MC_VM_FB_LOCATION_TOP	0x1a82d
#define MP1_FIRMWARE_FLAGS	0x3b10028	/* through PCIE_INDEX2 */

#define CLIENT_SDMA0		0x08
#define CLIENT_GRBM_CP		0x14
#define SOURCE_END_OF_PIPE	181
#define SOURCE_SDMA_TRAP	224

#define VRAM_BASE		0xf400000000ull

static bool recovering;	/* from a reset of the graphics ring, until its next job */

static const struct status_register status[] = {
	/* SDMA_STATUS_REG */
	{ 0x1285, 1 << SDMA0, 0x46dee557, 0x46dee146 },
	{ 0x1485, 1 << SDMA1, 0x46dee557, 0x46dee146 },
	/* RLC_GPM_STAT: power and clock are on */
	{ 0xec40, 0, 0x16 },
	{ 0 }
};

static uint32_t *memory(uint64_t address)
{
	uint64_t start = address_of(REG(VM_CONTEXT0_START), REG(VM_CONTEXT0_START + 1));
	uint64_t table = REG(VM_CONTEXT0_TABLE) & -PAGE_SIZE;

	if (address - VRAM_BASE < served->bars[VRAM_BAR].size)
		return vram_at(address - VRAM_BASE);
	return page_memory(vram_at(table + 8 * (address / PAGE_SIZE - start)), address);
}

/* This ring is at a bus address. */
static void interrupt(int ring, uint32_t queue)
{
	uint64_t base = address_of(REG(IH_RB_BASE), REG(IH_RB_BASE + 1)) << 8;
	uint32_t *entry = guest_memory(base + REG(IH_RB_WPTR));

	memset(entry, 0, 32);
	if (is_sdma(ring))
		entry[0] = SOURCE_SDMA_TRAP << 8 | (CLIENT_SDMA0 + ring - SDMA0);
	else
		entry[0] = queue << 16 | SOURCE_END_OF_PIPE << 8 | CLIENT_GRBM_CP;
	REG(IH_RB_WPTR) = (REG(IH_RB_WPTR) + 32) % (4u << (REG(IH_RB_CNTL) >> 1 & 0x1f));
	*guest_memory(address_of(REG(IH_RB_WPTR_ADDR_LO), REG(IH_RB_WPTR_ADDR_HI))) =
		REG(IH_RB_WPTR);
	send_msi();
}

static bool graphics_powered(void)
{
	return !smu_allows_gfxoff() || engine_busy(GFX) || recovering;
}

static bool in_graphics_block(uint32_t index)
{
	return (index >= 0x2000 && index < 0x4000) || (index >= 0xa000 && index < 0x10000);
}

static uint32_t read_register(uint32_t offset)
{
	uint32_t index = offset / 4;

	if (in_graphics_block(index) && !graphics_powered()) {
		truth[READS_UNPOWERED]++;
		return ~0u;
	}
	switch (index) {
	case PCIE_DATA2:
		return REG(PCIE_INDEX2) == MP1_FIRMWARE_FLAGS;
	case CG_MULT_THERMAL_STATUS:
		return smu_celsius() << 9;
	case RLC_SAFE_MODE:		/* requests end at once */
		return 0;
	case GC_INVALIDATE_ACK:
	case MMHUB_INVALIDATE_ACK:
	case MMHUB_INVALIDATE_SEM:
		return 0xffff;
	}
	return read_plain_or_status(index);
}

static void write_register(uint32_t offset, uint32_t value)
{
	uint32_t index = offset / 4;

	REG(index) = value;
	if (index == SMU_MESSAGE) {
		REG(SMU_ARGUMENT) = smu_message(value, REG(SMU_ARGUMENT));
		REG(SMU_RESPONSE) = 1;
	}
	ring_register_written(index, value);
}

static void run(void)
{
	run_rings();
	if (engine_busy(GFX))
		recovering = false;
	if (REG(CP_VMID_RESET)) {
		REG(CP_VMID_RESET) = 0;
		job_cancel(GFX);
		recovering = true;
	}
	smu_update();
}

static void power_on(void)
{
	reset_rings();
	REG(RCC_CONFIG_MEMSIZE) = VRAM_MB;
	REG(MP0_BOOT_STATUS) = 1u << 31;	/* done */
	REG(MC_VM_FB_LOCATION_BASE) = VRAM_BASE >> 24;
	REG(MC_VM_FB_LOCATION_TOP) = (VRAM_BASE + VRAM_MB * MB - 1) >> 24;
	REG(SMU_RESPONSE) = 1;
	smu_power_on();
}

static const struct generation gfx9 = {
	.status = status,
	.sdma_rb_cntl = { 0x12e0, 0x14e0 },
	.queue_select = GRBM_GFX_CNTL,
	.soc15 = true,
	.memory = memory,
	.interrupt = interrupt,
};

struct chip vega12 = {
	.name = "vega12",
	.pci_id = 0x69af1002,
	.bars = GCN_BARS(512 << 10),
	.data = &gfx9,
	.power_on = power_on,
	.read = read_register,
	.write = write_register,
	.run = run,
	.awake = graphics_powered,
	GCN_OPERATIONS,
};
