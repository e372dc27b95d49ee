// SPDX-License-Identifier: GPL-2.0-only
/* Injects a fault into the chip model that $GPU names. */
#include <err.h>
#include <string.h>

#include "common.h"

static const char usage[] = "usage:\n"
	"  hold OFFSET VALUE  the register at this byte offset reads as VALUE\n"
	"  release            ends every hold\n"
	"  all-ones on|off    every register reads as all ones\n"
	"  hang on|off        jobs do not end, until off or a reset\n"
	"  bypass on|off      the first engine works without any job\n"
	"  unplug on|off      the chip leaves the bus, and comes back as at power-on";

static enum control find_switch(const char *name)
{
	if (!strcmp(name, "all-ones"))
		return ALL_ONES;
	if (!strcmp(name, "hang"))
		return HANG;
	if (!strcmp(name, "bypass"))
		return BYPASS;
	if (!strcmp(name, "unplug"))
		return UNPLUG;
	errx(2, "%s", usage);
}

int main(int argc, char **argv)
{
	volatile uint32_t *words = map_truth_bar();

	if (argc == 4 && !strcmp(argv[1], "hold")) {
		if (words[HOLD_COUNT] == MAX_HOLDS)
			errx(1, "%d registers are held already", MAX_HOLDS);
		words[HOLD_OFFSET] = parse_number(argv[2], UINT32_MAX);
		words[HOLD_VALUE] = parse_number(argv[3], UINT32_MAX);
	} else if (argc == 2 && !strcmp(argv[1], "release")) {
		words[HOLD_COUNT] = 0;
	} else if (argc == 3 && (!strcmp(argv[2], "on") || !strcmp(argv[2], "off"))) {
		words[find_switch(argv[1])] = !strcmp(argv[2], "on");
	} else {
		errx(2, "%s", usage);
	}
	/* Writes are posted; a read waits for them. */
	(void)words[HOLD_COUNT];
	return 0;
}
