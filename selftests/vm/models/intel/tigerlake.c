// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tiger Lake GT2 (8086:9a49), Gen12: five engines, each media engine in a power well of its own.
 * The second video engine is the hardware's third.
 */
#include <linux/pci_regs.h>

#include "gt.h"

enum {
	RPM_CONFIG0 = 0xd00,
	GT_SLICE_ENABLE = 0x9138,
	GT_GEOMETRY_DSS_ENABLE = 0x913c,
	TLB_INV_CR = 0xced8,
	RPSTAT1 = 0x1381b4,
	FREQ_INFO_REC = 0x145ef0,
	GFX_MSTR_IRQ = 0x190010,
	GT_INTR_DW = 0x190018,
	INTR_IDENTITY = 0x190060,
	IIR_REG_SELECTOR = 0x190070,
};

#define INTR_DATA_VALID	(1u << 31)

enum { RENDER, GT, VDBOX0, VDBOX2, VEBOX0 };

static const struct power_well wells[] = {
	[RENDER] = { 0xa278, 0xd84 },
	[GT] = { 0xa188, 0x130044 },
	[VDBOX0] = { 0xa540, 0xd50 },
	[VDBOX2] = { 0xa548, 0xd58 },
	[VEBOX0] = { 0xa560, 0xd70 },
	{}
};

static struct engine engines[] = {
	ENGINE(0x002000, 0x002080, 1 << 1, RENDER, 0, 0),	/* rcs0 */
	ENGINE(0x022000, 0x022080, 1 << 2, GT, 0, 15),		/* bcs0 */
	ENGINE(0x1c0000, 0x1c0080, 1 << 5, VDBOX0, 1, 0),	/* vcs0 */
	ENGINE(0x1c8000, 0x1c8080, 1 << 13, VEBOX0, 1, 31),	/* vecs0 */
	ENGINE(0x1d0000, 0x1d0080, 1 << 7, VDBOX2, 1, 2),	/* vcs1 */
	{}
};

/* In the order of the engines. */
static struct interrupt_source {
	uint32_t mask_register, class, instance, pending;
} sources[] = {
	{ .mask_register = 0x190090, .class = 0 },
	{ .mask_register = 0x1900a0, .class = 3 },
	{ .mask_register = 0x1900a8, .class = 1 },
	{ .mask_register = 0x1900d0, .class = 2 },
	{ .mask_register = 0x1900ac, .class = 1, .instance = 2 },
};

static uint32_t pending_engines(uint32_t bank)
{
	uint32_t bits = 0;

	for_each_engine(engine)
		if (engine->irq_bank == bank && sources[engine - engines].pending)
			bits |= 1u << engine->irq_bit;
	return bits;
}

static uint32_t pending_banks(void)
{
	return (pending_engines(0) ? 1 : 0) | (pending_engines(1) ? 2 : 0);
}

static void deliver_interrupt(void)
{
	if (REG(GFX_MSTR_IRQ) >> 31 && pending_banks())
		send_msi();
}

static void interrupt(struct engine *engine, uint32_t cause)
{
	struct interrupt_source *source = &sources[engine - engines];

	source->pending |= cause & ~(REG(source->mask_register) >> 16) &
			   ~REG(engine->base + RING_IMR);
	deliver_interrupt();
}

static void select_source(uint32_t bank, uint32_t selected)
{
	for_each_engine(engine) {
		struct interrupt_source *source = &sources[engine - engines];

		if (engine->irq_bank != bank || selected != 1u << engine->irq_bit)
			continue;
		REG(INTR_IDENTITY + 4 * bank) = INTR_DATA_VALID | source->instance << 20 |
						source->class << 16 | source->pending;
		source->pending = 0;
	}
}

static bool read_register(uint32_t offset, uint32_t *value)
{
	if (offset == GFX_MSTR_IRQ)
		*value = REG(offset) | pending_banks();
	else if (offset - GT_INTR_DW < 8)
		*value = pending_engines((offset - GT_INTR_DW) / 4);
	else if (offset - TLB_INV_CR < 0x10)			/* flushes end at once */
		*value = 0;
	else
		return false;
	return true;
}

static bool write_register(uint32_t offset, uint32_t value)
{
	if (offset == GFX_MSTR_IRQ) {
		REG(offset) = value & 1u << 31;
		deliver_interrupt();
	} else if (offset - IIR_REG_SELECTOR < 8) {
		select_source((offset - IIR_REG_SELECTOR) / 4, value);
	} else {
		return display_write(offset, value);
	}
	return true;
}

static const struct platform gen12 = {
	.gen = 12,
	.engines = engines,
	.wells = wells,
	.working_units = 1 << 1 | 1 << 2 | 1 << 21,		/* VFG, VS, CS */
	.request_shift = 23,
	.frequency = RPSTAT1,
	.frequency_shift = 11,
	.interrupt = interrupt,
	.read = read_register,
	.write = write_register,
};

static void power_on(void)
{
	gt_power_on(&gen12);
	display_fuse_off();
	config[PCI_REVISION_ID] = 1;
	REG(GT_SLICE_ENABLE) = 1;
	REG(GT_GEOMETRY_DSS_ENABLE) = 0x3f;
	REG(RPM_CONFIG0) = 2 << 1;				/* half of a 24 MHz crystal */
	REG(FREQ_INFO_REC) = 7 << 8;				/* most efficient at 350 MHz */
}

struct chip tigerlake = INTEL_CHIP("tigerlake", 0x9a49, 16, power_on);
