// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "device.h"

const char *card(void)
{
	return getenv("CARD") ?: "0";
}

long long now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

void sleep_ms(int ms)
{
	poll(NULL, 0, ms);
}

int become_nobody(void)
{
	return setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY);
}

const char *gpu_path(const char *format, ...)
{
	static char path[256];
	int length = snprintf(path, sizeof(path), "/sys/class/gpubusy/gpubusy%s/", card());
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path + length, sizeof(path) - length, format, arguments);
	va_end(arguments);
	return path;
}

static ssize_t read_file(const char *path, void *to, size_t room)
{
	int fd = open(path, O_RDONLY);
	ssize_t done = 0, size = fd < 0 ? -1 : 1;

	while (size > 0) {
		size = read(fd, (char *)to + done, room - done);
		done += size;
	}
	if (size < 0)
		done = -errno;
	if (fd >= 0)
		close(fd);
	return done;
}

long long read_number(const char *path)
{
	char text[32] = "";
	ssize_t size = read_file(path, text, sizeof(text) - 1);

	return size < 0 ? size : strtoll(text, NULL, 10);
}

const char *read_word(const char *path)
{
	static char text[32];
	ssize_t size = read_file(path, text, sizeof(text) - 1);

	text[size > 0 ? size - 1 : 0] = '\0';
	return text;
}

int write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	int error = fd < 0 || write(fd, text, strlen(text)) < 0 ? -errno : 0;

	if (fd >= 0)
		close(fd);
	return error;
}

int read_layout(struct gpubusy_counter layout[GPUBUSY_MAX_COUNTERS])
{
	ssize_t size = read_file(gpu_path("layout"), layout, GPUBUSY_MAX_COUNTERS * sizeof(*layout));

	return size < 0 ? size : size / (ssize_t)sizeof(*layout);
}

int open_device(int flags)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/gpubusy%s", card());
	fd = open(path, O_RDONLY | O_CLOEXEC | flags);
	return fd < 0 ? -errno : fd;
}

int start_stream(struct gpubusy_stream config, int flags)
{
	int fd = open_device(flags), error;

	if (fd < 0 || !ioctl(fd, GPUBUSY_IOC_START, &config))
		return fd;
	error = -errno;
	close(fd);
	return error;
}

int open_busy_event(void)
{
	struct perf_event_attr attr = {
		.type = read_number("/sys/bus/event_source/devices/gpubusy/type"),
		.size = sizeof(attr),
		.config = atoi(card()) << 16,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static void note_sample(struct seen *seen, const struct gpubusy_sample *sample)
{
	__u64 time_ns = sample->header.time_ns;

	if (!seen->samples++)
		seen->first_ns = time_ns;
	else if (!seen->in_gap && time_ns - seen->last_ns != sample->header.value)
		seen->wrong_weights++;
	seen->out_of_order += time_ns <= seen->last_ns;
	seen->last_ns = time_ns;
	seen->in_gap = false;
	seen->sample_size = sample->header.size;
	seen->weight_ns += sample->header.value;
	for (int i = 0; i < GPUBUSY_MAX_ENGINES; i++)
		if (sample->engines >> i & 1)
			seen->busy_ns[i] += sample->header.value;
}

static void note(struct seen *seen, const struct gpubusy_record *record)
{
	switch (record->type) {
	case GPUBUSY_RECORD_SAMPLE:
		note_sample(seen, (const void *)record);
		break;
	case GPUBUSY_RECORD_STATE:
		seen->states++;
		seen->state = record->value;
		seen->in_gap = true;
		break;
	case GPUBUSY_RECORD_LOST:
		seen->lost_samples += ((const struct gpubusy_lost *)record)->samples;
		seen->lost_jobs += ((const struct gpubusy_lost *)record)->jobs;
		seen->in_gap = true;
		break;
	case GPUBUSY_RECORD_RATE:
		seen->rates++;
		seen->sample_hz = record->value;
		break;
	case GPUBUSY_RECORD_JOB:
		seen->jobs++;
		break;
	case GPUBUSY_RECORD_TOTALS:
		seen->totals++;
		break;
	default:
		seen->malformed++;
	}
	if (seen->on_record)
		seen->on_record(record);
}

ssize_t read_records(int fd, struct seen *seen)
{
	static __u64 words[128 << 10];
	ssize_t size = read(fd, words, sizeof(words)), at = 0;

	if (size < 0)
		return -errno;
	while (at < size) {
		const struct gpubusy_record *record = (void *)&words[at / 8];

		if (record->size < sizeof(*record) || record->size % 8 || at + record->size > size) {
			seen->malformed++;
			break;
		}
		note(seen, record);
		at += record->size;
	}
	return size;
}

int poll_events(int fd, int timeout_ms)
{
	struct pollfd device = { .fd = fd, .events = POLLIN };

	return poll(&device, 1, timeout_ms) < 0 ? -errno : device.revents;
}

void follow(const int *fds, struct seen *seen, int nr, int ms)
{
	for (long long end = now_ns() + ms * MS; now_ns() < end;) {
		sleep_ms(50);
		for (int i = 0; i < nr; i++)
			read_records(fds[i], &seen[i]);
	}
}

long long command_field(const char *command, const char *name)
{
	FILE *output = popen(command, "r");
	size_t length = strlen(name);
	long long value = -1;
	char word[128];

	if (!output)
		return -1;
	while (fscanf(output, "%127s", word) == 1)
		if (!strncmp(word, name, length) && word[length] == '=')
			value = strtoll(word + length + 1, NULL, 0);
	return pclose(output) ? -1 : value;
}

pid_t spawn(const char *command)
{
	pid_t pid = fork();

	if (pid)
		return pid;
	execl("/bin/sh", "sh", "-c", command, NULL);
	_exit(127);
}
