// SPDX-License-Identifier: GPL-2.0-only
/* Leaves COUNT processes behind, each with one of the nodes open. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: hold-clients COUNT NODE...");
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		const char *node = argv[2 + left % (argc - 2)];
		int opened[2];
		pid_t child;

		if (pipe(opened))
			err(1, "pipe");
		child = fork();
		if (child < 0)
			err(1, "fork");
		if (!child && open(node, O_RDWR) < 0)
			err(1, "%s", node);
		if (!child && write(opened[1], "", 1) != 1)
			err(1, "write");
		close(opened[1]);
		if (child && read(opened[0], &(char){ 0 }, 1) != 1)
			return 1;
		close(opened[0]);
		if (!child)
			return pause();
	}
	return 0;
}
