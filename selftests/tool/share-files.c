// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes two copies of a process's descriptor, forks, and holds them until that process ends.
 *
 * usage: share-files PID FD
 */
#include <err.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct pollfd process = { .events = POLLIN };

	if (argc != 3)
		errx(2, "usage: share-files PID FD");
	process.fd = pidfd_open(strtol(argv[1], NULL, 10), 0);
	if (dup(pidfd_getfd(process.fd, strtol(argv[2], NULL, 10), 0)) < 0 || fork() < 0)
		err(1, "%s", argv[1]);
	return poll(&process, 1, -1) != 1;
}
