// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "common.h"

volatile uint32_t *map_truth_bar(void)
{
	const char *gpu = getenv("GPU") ?: "0000:00:02.0";
	off_t address = gpu[0] && gpu[1] == 'x' ? strtoll(gpu, NULL, 16) : 0;
	char path[128] = "/dev/mem";
	void *words;
	int fd;

	if (!address)
		snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/resource%d", gpu, TRUTH_BAR);
	fd = open(path, O_RDWR | O_SYNC | O_CLOEXEC);
	if (fd < 0)
		err(2, "%s", path);
	words = mmap(NULL, TRUTH_BAR_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, address);
	if (words == MAP_FAILED)
		err(2, "%s", path);
	return words;
}

double parse_number(const char *text, double max)
{
	char *end;
	double number = strtod(text, &end);

	if (end == text || *end || !(number >= 0 && number <= max))
		errx(2, "'%s' is not a number from 0 to %.0f", text, max);
	return number;
}
