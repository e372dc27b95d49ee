// SPDX-License-Identifier: GPL-2.0-only
/* The smallest useful reader of /dev/gpubusyN: it needs only libc and the module's header. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/gpubusy.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define SECOND		1000000000ull
#define SIZE_TYPE_FLAGS	4	/* bytes of a header */

static struct tally {
	__u64 busy_ns[GPUBUSY_MAX_ENGINES], measured_ns, samples, lost;
	__u8 flags;
} tally;
static __u64 state_since, second_ends, seconds_left;
static __u32 state;
static bool raw;

static __u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

/* There are no samples of a sleeping GPU, but that time is known to be idle. */
static void change_state(__u32 new_state, __u64 time_ns)
{
	if (state == GPUBUSY_SUSPENDED && time_ns > state_since)
		tally.measured_ns += time_ns - state_since;
	state = new_state;
	state_since = time_ns;
}

static void print_tally(void)
{
	__u64 busiest = 0;

	for (int i = 0; i < GPUBUSY_MAX_ENGINES; i++)
		if (tally.busy_ns[i] > busiest)
			busiest = tally.busy_ns[i];
	if (tally.measured_ns && !(tally.flags & GPUBUSY_SAMPLE_INCOMPLETE))
		printf("busy=%.1f", 100.0 * busiest / tally.measured_ns);
	else
		printf("busy=unknown");
	printf(" samples=%llu lost=%llu\n", tally.samples, tally.lost);
}

static void end_second(void)
{
	change_state(state, second_ends);
	if (!raw)
		print_tally();
	if (fflush(stdout))
		err(1, "standard output");
	if (!--seconds_left)
		exit(0);
	tally = (struct tally){ 0 };
	second_ends += SECOND;
}

static void print_record(const struct gpubusy_record *record)
{
	static const char *const states[] = { "active", "suspended", "unreadable", "unsupported" };

	printf("time_ns=%llu ", record->time_ns);
	if (record->type == GPUBUSY_RECORD_SAMPLE)
		printf("weight_ns=%u engines=0x%x%s\n", record->value,
		       ((const struct gpubusy_sample *)record)->engines,
		       record->flags & GPUBUSY_SAMPLE_INCOMPLETE ? " incomplete" : "");
	else if (record->type == GPUBUSY_RECORD_STATE && record->value <= GPUBUSY_UNSUPPORTED)
		printf("state=%s\n", states[record->value]);
	else if (record->type == GPUBUSY_RECORD_LOST)
		printf("lost=%llu\n", ((const struct gpubusy_lost *)record)->samples);
	else if (record->type == GPUBUSY_RECORD_RATE)
		printf("sample_hz=%u\n", record->value);
	else
		printf("type=%u value=%u\n", record->type, record->value);
}

/* Takes the first sample, and those after it that say the same of the same second. */
static const char *take_samples(const char *at, const char *end)
{
	const struct gpubusy_sample *first = (const void *)at, *sample = first;
	__u64 weight_ns = 0;

	do {
		weight_ns += sample->header.value;
		at += first->header.size;
		sample = (const void *)at;
	} while (at < end && !memcmp(&sample->header.size, &first->header.size, SIZE_TYPE_FLAGS) &&
		 sample->engines == first->engines && sample->header.time_ns < second_ends);

	for (__u32 busy = first->engines; busy; busy &= busy - 1)
		tally.busy_ns[__builtin_ctz(busy)] += weight_ns;
	tally.measured_ns += weight_ns;
	tally.samples += (at - (const char *)first) / first->header.size;
	tally.flags |= first->header.flags;
	return at;
}

/* Returns where the next record is. */
static const char *take(const char *at, const char *end)
{
	const struct gpubusy_record *record = (const void *)at;

	while (record->time_ns >= second_ends)
		end_second();
	if (raw)
		print_record(record);
	else if (record->type == GPUBUSY_RECORD_SAMPLE)
		return take_samples(at, end);
	else if (record->type == GPUBUSY_RECORD_STATE)
		change_state(record->value, record->time_ns);
	else if (record->type == GPUBUSY_RECORD_LOST)
		tally.lost += ((const struct gpubusy_lost *)record)->samples;
	return at + record->size;
}

static unsigned long parse_count(const char *name, const char *text, unsigned long most)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (*text < '0' || *text > '9' || *end || value < 1 || value > most)
		errx(2, "%s must be a whole number from 1 to %lu", name, most);
	return value;
}

static int start(const char *path, __u32 hz)
{
	/* Waking is what costs, so do it once a second, or when this much has gathered. */
	struct gpubusy_stream stream = { .sample_hz = hz, .wakeup_bytes = 256 << 10 };
	int fd = open(path, O_RDONLY | O_NONBLOCK);

	if (fd >= 0 && !ioctl(fd, GPUBUSY_IOC_START, &stream))
		return fd;
	if (errno == EACCES)
		errx(1, "%s: permission denied: the stream needs access to the node, and %s", path,
		     "CAP_PERFMON unless the sysctl dev.gpubusy.stream_paranoid is 0");
	if (errno == EOPNOTSUPP)
		errx(1, "%s: this GPU cannot be sampled safely; read its gpu_busy in sysfs", path);
	if (errno == ENOTTY)
		errx(1, "%s: not a gpubusy device, such as /dev/gpubusy0", path);
	err(1, "%s", path);
}

int main(int argc, char **argv)
{
	static _Alignas(__u64) char records[512 << 10];
	struct pollfd device = { .events = POLLIN };
	int option;

	while ((option = getopt(argc, argv, "+r")) == 'r')
		raw = true;
	if (option != -1 || argc - optind != 3)
		errx(2, "usage: gpubusy-read [-r] DEVICE HZ SECONDS");
	seconds_left = parse_count("SECONDS", argv[optind + 2], 1000000000);
	device.fd = start(argv[optind],
			  parse_count("HZ", argv[optind + 1], GPUBUSY_MAX_SAMPLE_HZ));
	second_ends = now() + SECOND;

	for (;;) {
		__s64 wait_ns = second_ends - now();
		ssize_t size;

		if (wait_ns > 0 && poll(&device, 1, wait_ns / 1000000 + 1) < 0 && errno != EINTR)
			err(1, "poll");
		size = read(device.fd, records, sizeof(records));
		if (size < 0 && errno != EAGAIN)
			err(1, "%s", argv[optind]);
		if (size < 0 && wait_ns <= 0)
			end_second();
		for (const char *at = records; size > 0 && at < records + size;)
			at = take(at, records + size);
	}
}
