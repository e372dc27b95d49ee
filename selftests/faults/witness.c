// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watches one GPU through sysfs, the stream and perf at once, until SIGTERM or until it is gone.
 * Prints each change of state, a line "impossible: ..." for each figure that no GPU could give,
 * and at the end what each interface counted, in milliseconds.
 *
 * usage: witness CARD
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/gpubusy.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MS		1000000
#define SAMPLE_HZ	200
#define POLL_US		50000
#define MAX_MHZ		2000	/* well above any model's */
#define LAG_NS		(400ull * MS)	/* for the totals to catch up with what has happened */

struct totals {
	struct gpubusy_record header;
	__u64 measured_ns, of[GPUBUSY_MAX_COUNTERS];
};

static const char *const states[] = { "active", "suspended", "unreadable", "unsupported" };
static struct gpubusy_counter layout[GPUBUSY_MAX_COUNTERS];
static unsigned int card, nr_engines, highest_percent;
static struct totals first, last, first_in_sysfs, last_in_sysfs;
static __u64 sampled_ns[GPUBUSY_MAX_ENGINES], known_ns, streamed_ns;
static volatile sig_atomic_t stopping;

static ssize_t read_file(const char *directory, const char *name, void *data, size_t size)
{
	char path[128];
	ssize_t done;
	int fd;

	snprintf(path, sizeof(path), "/sys/class/%s%u/%s", directory, card, name);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return -errno;
	done = read(fd, data, size);
	if (done < 0)
		done = -errno;
	close(fd);
	return done;
}

/* A frequency is judged over the whole run, since a late timer bunches its growth. */
static void check_growth(const struct totals *old, const struct totals *new, __u64 max_mhz)
{
	unsigned int count = (new->header.size - sizeof(struct gpubusy_totals)) / sizeof(__u64);
	__u64 measured = new->measured_ns - old->measured_ns;

	/* A total that went back has grown by nearly 2^64. */
	if (measured > new->header.time_ns - old->header.time_ns)
		printf("impossible: measured_ns grew by %lld\n", measured);
	for (unsigned int i = 0; i < count; i++) {
		__u64 growth = new->of[i] - old->of[i];
		__u64 most = layout[i].kind == GPUBUSY_FREQUENCY ? measured * max_mhz : measured;

		if (growth > most && layout[i].kind != GPUBUSY_EVENTS)
			printf("impossible: %s grew by %lld in %llu ns\n", layout[i].name, growth,
			       measured);
	}
}

static void follow(struct totals *start, struct totals *latest, const struct totals *new)
{
	if (start->header.size)
		check_growth(latest, new, 100 * MAX_MHZ);
	else
		memcpy(start, new, new->header.size);
	memcpy(latest, new, new->header.size);
}

static void poll_sysfs(void)
{
	static char told[32];
	char state[32] = "", percent[32] = "";
	struct totals totals = {};
	ssize_t size;

	if (read_file("gpubusy/gpubusy", "state", state, sizeof(state) - 1) > 0 &&
	    strcmp(state, told) != 0) {
		printf("sysfs=%s", state);
		memcpy(told, state, sizeof(told));
	}
	size = read_file("drm/card", "gpu_busy", percent, sizeof(percent) - 1);
	if (size < 0 && size != -EIO && size != -ENODEV && size != -ENOENT)
		printf("impossible: gpu_busy: %s\n", strerror(-size));
	highest_percent = MAX(highest_percent, strtoul(percent, NULL, 10));
	if (read_file("gpubusy/gpubusy", "totals", &totals, sizeof(totals)) > 0)
		follow(&first_in_sysfs, &last_in_sysfs, &totals);
}

static void take(const struct gpubusy_record *record)
{
	static __u32 state;

	if (record->type == GPUBUSY_RECORD_TOTALS) {
		follow(&first, &last, (const struct totals *)record);
	} else if (record->type == GPUBUSY_RECORD_STATE) {
		state = record->value;
		printf("stream=%s\n", states[state]);
	} else if (record->type == GPUBUSY_RECORD_SAMPLE) {
		for (unsigned int i = 0; i < nr_engines; i++)
			if (((const struct gpubusy_sample *)record)->engines & 1u << i)
				sampled_ns[i] += record->value;
		known_ns += record->value;
		if (state != GPUBUSY_ACTIVE)
			printf("impossible: a sample while %s\n", states[state]);
	}
	streamed_ns = record->time_ns;
}

/* Returns false once the GPU is gone. */
static bool drain(int stream)
{
	static __u64 records[8192];
	ssize_t size;

	while ((size = read(stream, records, sizeof(records))) > 0)
		for (ssize_t at = 0; at < size; at += ((struct gpubusy_record *)&records[at / 8])->size)
			take((struct gpubusy_record *)&records[at / 8]);
	if (errno != EAGAIN && errno != ENODEV)
		err(1, "stream");
	return errno == EAGAIN;
}

/* With samples, if this GPU has any. */
static int open_stream(void)
{
	struct gpubusy_stream config = {
		.flags = GPUBUSY_STREAM_TOTALS, .sample_hz = SAMPLE_HZ, .wakeup_bytes = 256 << 10,
	};
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/gpubusy%u", card);
	fd = open(path, O_RDONLY | O_NONBLOCK);
	if (fd >= 0 && !ioctl(fd, GPUBUSY_IOC_START, &config))
		return fd;
	config.sample_hz = 0;
	if (errno != EOPNOTSUPP || ioctl(fd, GPUBUSY_IOC_START, &config))
		err(1, "%s", path);
	return fd;
}

/* The event "busy" is number 0. */
static int open_perf(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .config = card << 16 };
	FILE *file = fopen("/sys/bus/event_source/devices/gpubusy/type", "r");
	char type[16];
	int fd;

	if (!file || !fgets(type, sizeof(type), file) || fclose(file))
		err(1, "the PMU's type");
	attr.type = strtoul(type, NULL, 10);
	fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

/* The first engine, the busiest of the others, and the time for which they are not known. */
static void print_counts(const char *name, const __u64 *old, const __u64 *new, __s64 unknown_ns)
{
	__u64 others = 0;

	for (unsigned int i = 1; i < nr_engines; i++)
		others = MAX(others, new[i] - old[i]);
	printf("%s_first=%llu %s_others=%llu %s_unknown=%lld\n", name, (new[0] - old[0]) / MS,
	       name, others / MS, name, MAX(unknown_ns, 0) / MS);
}

static void print_totals(const char *name, const struct totals *old, const struct totals *new)
{
	check_growth(old, new, MAX_MHZ);
	print_counts(name, old->of, new->of, new->header.time_ns - old->header.time_ns -
		     (new->measured_ns - old->measured_ns));
}

static __u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static void stop(int signal)
{
	stopping = true;
}

int main(int argc, char **argv)
{
	static const __u64 zeros[GPUBUSY_MAX_ENGINES];
	__u64 perf_ns, end_ns = 0;
	int stream, perf;
	ssize_t size;

	if (argc != 2)
		errx(2, "usage: witness CARD");
	card = strtoul(argv[1], NULL, 10);
	setlinebuf(stdout);
	signal(SIGTERM, stop);
	size = read_file("gpubusy/gpubusy", "layout", layout, sizeof(layout));
	while ((ssize_t)(nr_engines * sizeof(*layout)) < size &&
	       layout[nr_engines].kind == GPUBUSY_ENGINE)
		nr_engines++;
	perf = open_perf();
	stream = open_stream();

	while (!end_ns || last.header.time_ns < end_ns) {
		if (stopping && !end_ns)
			end_ns = now() + LAG_NS;
		if (!drain(stream)) {
			puts("stream=gone");
			break;
		}
		/* The first line from sysfs says that everything is counting. */
		if (last.header.size)
			poll_sysfs();
		usleep(POLL_US);
	}
	if (read(perf, &perf_ns, sizeof(perf_ns)) < 0)
		err(1, "perf");
	print_totals("sysfs", &first_in_sysfs, &last_in_sysfs);
	print_totals("totals", &first, &last);
	if (known_ns)
		print_counts("samples", zeros, sampled_ns,
			     streamed_ns - first.header.time_ns - known_ns);
	printf("perf=%llu highest_percent=%u\n", perf_ns / MS, highest_percent);
	return 0;
}
