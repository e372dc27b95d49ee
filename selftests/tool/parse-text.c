// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints what the library makes of standard input.
 *
 * usage: parse-text fdinfo|levels|pci.ids
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../../userspace/lib/parse.h"

static void print_fdinfo(char *text)
{
	struct fdinfo info;

	parse_fdinfo(&info, text);
	printf("vram=%.0f system=%.0f", info.vram_bytes, info.system_bytes);
	for (unsigned int i = 0; i < info.classes.count; i++) {
		const struct class_use *use = &info.classes.uses[i];

		printf(" %s=%" PRIu64, use->name, use->total_cycles ? use->cycles : use->ns);
		if (use->total_cycles)
			printf("/%" PRIu64, use->total_cycles);
		if (use->capacity)
			printf("x%" PRIu64, use->capacity);
	}
}

int main(int argc, char **argv)
{
	static char text[4096];
	size_t size = fread(text, 1, sizeof(text) - 1, stdin), length = 0;
	unsigned int mhz[MAX_CLOCK_LEVELS];

	if (argc != 2)
		errx(2, "usage: parse-text fdinfo|levels|pci.ids");
	if (!strcmp(argv[1], "fdinfo")) {
		print_fdinfo(text);
	} else if (!strcmp(argv[1], "levels")) {
		for (int i = 0, count = parse_clock_levels(text, mhz); i < count; i++)
			printf("%s%u", i ? " " : "", mhz[i]);
	} else {
		const char *name = parse_pci_name(text, size, 0x1002, 0x665c, &length);

		printf("%.*s", (int)length, name ?: "");
	}
	return 0;
}
