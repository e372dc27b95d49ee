// SPDX-License-Identifier: GPL-2.0-only
/*
 * For shell tests, on card $CARD.
 *
 * usage: use-gpu once		uses each interface, and prints a figure or -errno for each
 *        use-gpu until-gone	blocks in read() and in poll(), and prints how each ended
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"

/* With all that this GPU has to give. */
static int start_any_stream(__u32 wakeup_bytes)
{
	struct gpubusy_stream config = {
		.flags = GPUBUSY_STREAM_TOTALS | GPUBUSY_STREAM_JOBS,
		.sample_hz = 100,
		.wakeup_bytes = wakeup_bytes,
	};
	int fd = start_stream(config, 0);

	if (fd == -EOPNOTSUPP) {
		config.flags = GPUBUSY_STREAM_TOTALS;
		fd = start_stream(config, 0);
	}
	if (fd == -EOPNOTSUPP) {
		config.sample_hz = 0;
		fd = start_stream(config, 0);
	}
	return fd;
}

static int once(void)
{
	static struct gpubusy_client clients[64];
	struct gpubusy_clients query = { .clients = (__u64)clients, .count = 64 };
	long long busy = read_number(gpu_path("device/drm/card%s/gpu_busy", card()));
	int stream = start_any_stream(0), event = open_busy_event(), fd = open_device(0);

	if (fd >= 0 && ioctl(fd, GPUBUSY_IOC_CLIENTS, &query))
		fd = -errno;
	printf("sysfs=%lld stream=%d perf=%d clients=%d\n", busy, stream < 0 ? stream : 0,
	       event < 0 ? event : 0, fd < 0 ? fd : 0);
	return 0;
}

static int until_gone(void)
{
	int fd = start_any_stream(GPUBUSY_MAX_WAKEUP), status;
	struct pollfd hang_up = { .fd = fd };
	struct seen seen = { 0 };
	ssize_t size;

	errno = -fd;
	if (fd < 0)
		err(1, "card%s", card());
	if (!fork())
		_exit(poll(&hang_up, 1, -1) != 1 || !(hang_up.revents & POLLHUP));
	puts("blocked");
	fflush(stdout);
	do
		size = read_records(fd, &seen);
	while (size > 0);
	wait(&status);
	printf("read=%s poll=%s unsound=%ld\n", strerrorname_np(-size), status ? "other" : "POLLHUP",
	       seen.malformed + seen.out_of_order + seen.wrong_weights);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "once"))
		return once();
	if (argc == 2 && !strcmp(argv[1], "until-gone"))
		return until_gone();
	errx(2, "usage: use-gpu once|until-gone");
}
