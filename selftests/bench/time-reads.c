// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a number from a file, and prints the first value and the least time that a read took.
 *
 * usage: time-reads FILE COUNT
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "device.h"

int main(int argc, char **argv)
{
	long long first = -1, opening_ns = LLONG_MAX, open_ns = LLONG_MAX;
	int fd = argc == 3 ? open(argv[1], O_RDONLY) : -1;
	char text[32];

	if (fd < 0)
		errx(2, "usage: time-reads FILE COUNT");
	for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
		long long start = now_ns(), value = read_number(argv[1]), middle = now_ns(), end;

		if (value < 0 || pread(fd, text, sizeof(text), 0) < 0)
			errx(1, "cannot read %s", argv[1]);
		end = now_ns();
		if (first < 0)
			first = value;
		if (middle - start < opening_ns)
			opening_ns = middle - start;
		if (end - middle < open_ns)
			open_ns = end - middle;
	}
	printf("value=%lld with_open_ns=%lld pread_ns=%lld\n", first, opening_ns, open_ns);
	return 0;
}
