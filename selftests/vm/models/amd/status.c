// SPDX-License-Identifier: GPL-2.0-only
/* The status registers, which follow the jobs. A job keeps a fixed set of units busy. */
#include "gcn.h"

static const struct status_register common[] = {
	/* GRBM_STATUS: GUI, CB, CP, DB, SPI, VGT, TA */
	{ 0x2004, 1 << GFX, 0x00003028, 0xe4424028 },
	/* GRBM_STATUS2: CPG, CPF */
	{ 0x2002, 1 << GFX, 0x00000008, 0x50000008 },
	/* TA_STATUS: any, TA, IN */
	{ 0x2548, 1 << GFX, 0, 0x91000000 },
	/* VGT_CNTL_STATUS: OUT, OUT_INDX, VGT */
	{ 0x223c, 1 << GFX, 0, 0x00000007 },
	{ 0 }
};

static bool any_busy(uint32_t engines)
{
	for (int engine = GFX; engine <= SDMA1; engine++)
		if (engines & 1 << engine && engine_busy(engine))
			return true;
	return false;
}

/* Several rows may make up one register. */
static bool read_rows(const struct status_register *row, uint32_t index, uint32_t *value)
{
	bool found = false;

	for (; row->index; row++)
		if (row->index == index) {
			*value |= any_busy(row->engines) ? row->busy : row->idle;
			found = true;
		}
	return found;
}

static bool read_status(uint32_t index, uint32_t *value)
{
	*value = 0;
	return read_rows(common, index, value) || read_rows(generation()->status, index, value);
}

bool is_status(uint32_t offset)
{
	uint32_t value;

	return read_status(offset / 4, &value);
}

uint32_t read_plain_or_status(uint32_t index)
{
	uint32_t value;

	return read_status(index, &value) ? value : REG(index);
}
