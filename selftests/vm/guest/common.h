/* SPDX-License-Identifier: GPL-2.0-only */
/* What the guest's tools share. Both functions exit on failure. */
#ifndef COMMON_H
#define COMMON_H

#include "truth.h"

/* Of the PCI device that $GPU names (default 0000:00:02.0), or at the address 0x... there. */
volatile uint32_t *map_truth_bar(void);

double parse_number(const char *text, double max);

#endif
