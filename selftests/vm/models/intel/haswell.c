// SPDX-License-Identifier: GPL-2.0-only
/*
 * Haswell GT2 (8086:0412), Gen7, and Sandy Bridge GT2 (8086:0112), Gen6: one ring an engine, and
 * one power well. Each has a display with no outputs: i915 cannot suspend a Haswell without one.
 */
#include "gt.h"

enum {
	RPSTAT1 = 0xa01c,
	DEIIR = 0x44008,
	DEIER = 0x4400c,
	ERR_INT = 0x44040,
	EDP_PSR_IIR = 0x64838,
	SOUTH_CHICKEN2 = 0xc2004,
	SERR_INT = 0xc4040,
	SBI_CTL_STAT = 0xc6008,
	LCPLL_CTL = 0x130040,
};

/* Bank 0 is the GT's, and bank 1 power management's. */
#define IMR(bank)	(0x44014 + 16 * (bank))
#define IIR(bank)	(0x44018 + 16 * (bank))
#define IER(bank)	(0x4401c + 16 * (bank))

#define FDI_MPHY_RESET		(1 << 12)
#define LCPLL_PLL_LOCK		(1 << 30)
#define LCPLL_CD_SOURCE_FCLK	(1 << 21)

static void deliver_interrupt(void)
{
	if (REG(DEIER) >> 31 && (REG(IIR(0)) & REG(IER(0)) || REG(IIR(1)) & REG(IER(1))))
		send_msi();
}

static void interrupt(struct engine *engine, uint32_t cause)
{
	uint32_t masked = REG(IMR(engine->irq_bank)) | REG(engine->base + RING_IMR);

	REG(IIR(engine->irq_bank)) |= cause << engine->irq_bit & ~masked;
	deliver_interrupt();
}

static bool write_register(uint32_t offset, uint32_t value)
{
	switch (offset) {
	case DEIER:
		REG(offset) = value;
		deliver_interrupt();
		return true;
	case DEIIR:
	case ERR_INT:
	case EDP_PSR_IIR:
	case SERR_INT:
	case IIR(0):
	case IIR(1):
		REG(offset) &= ~value;
		return true;
	case SBI_CTL_STAT:		/* never busy */
		return true;
	case SOUTH_CHICKEN2:		/* the next bit says that the reset is under way */
		REG(offset) = (value & ~(FDI_MPHY_RESET << 1)) | (value & FDI_MPHY_RESET) << 1;
		return true;
	case LCPLL_CTL:			/* locked unless disabled; a change of clock is done */
		REG(offset) = (value & ~(LCPLL_PLL_LOCK | LCPLL_CD_SOURCE_FCLK >> 2)) |
			      (~value >> 1 & LCPLL_PLL_LOCK) | (value & LCPLL_CD_SOURCE_FCLK) >> 2;
		return true;
	}
	return display_write(offset, value);
}

static const struct platform gen7 = {
	.gen = 7,
	.engines = (struct engine[]){
		ENGINE(0x02000, 0x4080, 1 << 1, 0, 0, 0),	/* rcs0 */
		ENGINE(0x22000, 0x4280, 1 << 3, 0, 0, 22),	/* bcs0 */
		ENGINE(0x12000, 0x4180, 1 << 2, 0, 0, 12),	/* vcs0 */
		ENGINE(0x1a000, 0x4380, 1 << 4, 0, 1, 10),	/* vecs0 */
		{}
	},
	.wells = (const struct power_well[]){ { 0xa188, 0x130044 }, {} },
	.working_units = 1 << 1 | 1 << 2,			/* VF, VS */
	.request_shift = 24,
	.frequency = RPSTAT1,
	.frequency_shift = 7,
	.interrupt = interrupt,
	.write = write_register,
};

static const struct platform gen6 = {
	.gen = 6,
	.engines = (struct engine[]){
		ENGINE(0x02000, 0x04080, 1 << 1, 0, 0, 0),	/* rcs0 */
		ENGINE(0x22000, 0x24080, 1 << 3, 0, 0, 22),	/* bcs0 */
		ENGINE(0x12000, 0x14080, 1 << 2, 0, 0, 12),	/* vcs0 */
		{}
	},
	.wells = (const struct power_well[]){ { 0xa18c, 0x130090 }, {} },
	.working_units = 1 << 2 | 1 << 16,			/* HIZ, EU 00 */
	.request_shift = 25,
	.frequency = RPSTAT1,
	.frequency_shift = 8,
	.interrupt = interrupt,
	.write = write_register,
};

static void haswell_power_on(void)
{
	gt_power_on(&gen7);
	REG(LCPLL_CTL) = LCPLL_PLL_LOCK;
}

static void sandybridge_power_on(void)
{
	gt_power_on(&gen6);
}

struct chip haswell = INTEL_CHIP("haswell", 0x0412, 4, haswell_power_on);
struct chip sandybridge = INTEL_CHIP("sandybridge", 0x0112, 4, sandybridge_power_on);
