// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the least time that a call took, of 20.
 *
 * usage: time-calls clients		lists the clients of card $CARD, and says how many
 *        time-calls perf TYPE CONFIG	reads a perf event
 */
#include <err.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "device.h"

static long list_clients(int fd)
{
	static struct gpubusy_client clients[GPUBUSY_MAX_CLIENTS];
	static __u32 room;
	struct gpubusy_clients query = { .clients = (__u64)clients, .count = room };

	if (ioctl(fd, GPUBUSY_IOC_CLIENTS, &query))
		return -1;
	room = query.count;
	return query.count;
}

static long read_event(int fd)
{
	__u64 count;

	return read(fd, &count, sizeof(count)) < 0 ? -1 : 1;
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	long (*call)(int fd) = list_clients, count = 0;
	long long least_ns = LLONG_MAX;
	int fd;

	if (argc == 2 && !strcmp(argv[1], "clients")) {
		fd = open_device(0);
	} else if (argc == 4 && !strcmp(argv[1], "perf")) {
		attr.type = strtoul(argv[2], NULL, 0);
		attr.config = strtoull(argv[3], NULL, 0);
		fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
		call = read_event;
	} else {
		errx(2, "usage: time-calls clients | perf TYPE CONFIG");
	}
	for (int round = 0; round <= 20; round++) {
		long long start = now_ns(), took_ns;

		count = call(fd);
		took_ns = now_ns() - start;
		if (count < 0)
			err(1, "%s", argv[1]);
		/* The first only finds out how much room is needed. */
		if (round && took_ns < least_ns)
			least_ns = took_ns;
	}
	printf("count=%ld call_ns=%lld\n", count, least_ns);
	return 0;
}
