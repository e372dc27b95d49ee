// SPDX-License-Identifier: GPL-2.0-only
/* Enough of a display for the driver to switch its power and clear its interrupts. */
#include "gt.h"

enum {
	SKL_FUSE_STATUS = 0x42000,
	DE_INTERRUPTS = 0x44400,
	DBUF_CTL_S1 = 0x45008,
	DBUF_CTL_S2 = 0x44fe8,
	PWR_WELL_CTL = 0x45400,
	LCPLL1_CTL = 0x46010,
	CDCLK_PLL_ENABLE = 0x46070,
	SKL_DFSM = 0x51000,
	SDEIIR = 0xc4008,
};

#define REQUESTS	0xaaaaaaaa	/* the bit below each acknowledges it */

bool display_write(uint32_t offset, uint32_t value)
{
	if ((offset - DE_INTERRUPTS < 0x100 && offset % 16 == 8) || offset == SDEIIR)
		REG(offset) &= ~value;
	else if (offset - PWR_WELL_CTL < 0x60 || offset == DBUF_CTL_S1 || offset == DBUF_CTL_S2 ||
		 offset == LCPLL1_CTL || offset == CDCLK_PLL_ENABLE)
		REG(offset) = (value & REQUESTS) | (value & REQUESTS) >> 1;
	else
		return false;
	return true;
}

void display_fuse_off(void)
{
	REG(SKL_DFSM) = 1 << 30 | 1 << 21 | 1 << 28 | 1 << 22;	/* pipes A to D */
	REG(SKL_FUSE_STATUS) = ~0u;				/* fuses distributed */
}
