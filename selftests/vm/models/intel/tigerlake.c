// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tiger Lake GT2 (8086:9a49), Gen12: five engines, each media engine in a power well of its own.
 * The second video engine is the hardware's third.
 */
#include <linux/pci_regs.h>

#include "gt.h"

enum {
	RPM_CONFIG0 = 0xd00,
	FUSE2 = 0x9120,
	GT_SLICE_ENABLE = 0x9138,
	GT_GEOMETRY_DSS_ENABLE = 0x913c,
	GT_VEBOX_VDBOX_DISABLE = 0x9140,
	TLB_INV_CR = 0xced8,
	RPSTAT1 = 0x1381b4,
	FREQ_INFO_REC = 0x145ef0,
	GFX_MSTR_IRQ = 0x190010,
	GT_INTR_DW = 0x190018,
	INTR_IDENTITY = 0x190060,
	IIR_REG_SELECTOR = 0x190070,
	GUC_SG_INTR_MASK = 0x1900e8,
};

#define INTR_DATA_VALID	(1u << 31)
#define GUC_BIT		25
#define GUC_TO_HOST	(1 << 15)

enum { RENDER, GT, VDBOX0, VDBOX2, VEBOX0 };

static const struct power_well wells[] = {
	[RENDER] = { 0xa278, 0xd84 },
	[GT] = { 0xa188, 0x130044 },
	[VDBOX0] = { 0xa540, 0xd50 },
	[VDBOX2] = { 0xa548, 0xd58 },
	[VEBOX0] = { 0xa560, 0xd70 },
	{}
};

enum { RENDER_CLASS, VIDEO_CLASS, ENHANCE_CLASS, COPY_CLASS, OTHER_CLASS };

static struct engine engines[] = {
	ENGINE(0x002000, 0x002080, 1 << 1, RENDER, 0, 0, .class = RENDER_CLASS),
	ENGINE(0x022000, 0x022080, 1 << 2, GT, 0, 15, .class = COPY_CLASS),
	ENGINE(0x1c0000, 0x1c0080, 1 << 5, VDBOX0, 1, 0, .class = VIDEO_CLASS),
	ENGINE(0x1c8000, 0x1c8080, 1 << 13, VEBOX0, 1, 31, .class = ENHANCE_CLASS),
	ENGINE(0x1d0000, 0x1d0080, 1 << 7, VDBOX2, 1, 2, .class = VIDEO_CLASS, .instance = 2,
	       .logical_instance = 1),
	{}
};

/* By engine. */
static const uint32_t interrupt_masks[] = { 0x190090, 0x1900a0, 0x1900a8, 0x1900d0, 0x1900ac };

/* By bank and bit: who is interrupting, and why. */
static uint32_t identities[2][32];

static uint32_t pending_sources(uint32_t bank)
{
	uint32_t bits = 0;

	for (int bit = 0; bit < 32; bit++)
		bits |= (identities[bank][bit] ? 1u : 0) << bit;
	return bits;
}

static uint32_t pending_banks(void)
{
	return (pending_sources(0) ? 1 : 0) | (pending_sources(1) ? 2 : 0);
}

static void deliver_interrupt(void)
{
	if (REG(GFX_MSTR_IRQ) >> 31 && pending_banks())
		send_msi();
}

static void raise_interrupt(uint32_t *identity, uint32_t class, uint32_t instance, uint32_t cause)
{
	if (cause)
		*identity |= INTR_DATA_VALID | instance << 20 | class << 16 | cause;
	deliver_interrupt();
}

static void interrupt(struct engine *engine, uint32_t cause)
{
	uint32_t masked = REG(interrupt_masks[engine - engines]) >> 16 | REG(engine->base + RING_IMR);

	raise_interrupt(&identities[engine->irq_bank][engine->irq_bit], engine->class,
			engine->instance, cause & ~masked);
}

void guc_interrupt(void)
{
	raise_interrupt(&identities[0][GUC_BIT], OTHER_CLASS, 0,
			GUC_TO_HOST & ~(REG(GUC_SG_INTR_MASK) >> 16));
}

static void select_source(uint32_t bank, uint32_t selected)
{
	uint32_t *identity = &identities[bank][__builtin_ctz(selected | 1u << 31)];

	REG(INTR_IDENTITY + 4 * bank) = *identity;
	*identity = 0;
}

static bool read_register(uint32_t offset, uint32_t *value)
{
	if (offset == GFX_MSTR_IRQ)
		*value = REG(offset) | pending_banks();
	else if (offset - GT_INTR_DW < 8)
		*value = pending_sources((offset - GT_INTR_DW) / 4);
	else if (offset - TLB_INV_CR < 0x10)			/* flushes end at once */
		*value = 0;
	else
		return guc_read(offset, value);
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
		return guc_write(offset, value) || display_write(offset, value);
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
	REG(FUSE2) = 1 << 2;					/* production hardware */
	REG(GT_SLICE_ENABLE) = 1;
	REG(GT_GEOMETRY_DSS_ENABLE) = 0x3f;
	REG(GT_VEBOX_VDBOX_DISABLE) = 0xe << 16 | 0xfa;
	REG(RPM_CONFIG0) = 2 << 1;				/* half of a 24 MHz crystal */
	REG(FREQ_INFO_REC) = 7 << 8;				/* most efficient at 350 MHz */
}

struct chip tigerlake = INTEL_CHIP("tigerlake", 0x9a49, 16, power_on);
