// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a shell command, and prints how many jobs the stream gave for engine 0 and how many it lost.
 *
 * usage: count-jobs COMMAND
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>

#include "device.h"

static long jobs;

static void count(const struct gpubusy_record *record)
{
	jobs += record->type == GPUBUSY_RECORD_JOB && !record->value;
}

int main(int argc, char **argv)
{
	struct gpubusy_stream stream = { .flags = GPUBUSY_STREAM_JOBS, .wakeup_bytes = 64 << 10 };
	int fd = start_stream(stream, O_NONBLOCK);
	struct seen seen = { .on_record = count };
	pid_t command;

	errno = -fd;
	if (fd < 0 || argc != 2)
		err(2, "usage: count-jobs COMMAND");
	for (command = spawn(argv[1]); !waitpid(command, NULL, WNOHANG);) {
		poll_events(fd, 200);
		read_records(fd, &seen);
	}
	follow(&fd, &seen, 1, 200);
	printf("recorded=%ld lost=%ld\n", jobs, seen.lost_jobs);
	return 0;
}
