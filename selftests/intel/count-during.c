// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a command with a stream open, then prints how each counter grew, in milliseconds or events.
 * Totals are named as in "engine.rcs0=", and with a rate, sums of samples as in "sampled.unit.VS=".
 * A frequency or a queue is multiplied by the milliseconds for which it held.
 *
 * usage: count-during CARD HZ COMMAND [ARG...]
 */
#include <err.h>
#include <fcntl.h>
#include <linux/gpubusy.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../vm/guest/common.h"

static const char *const kinds[] = {
	"engine", "unit", "wait", "semaphore", "queued", "frequency", "residency", "events",
};

static struct gpubusy_counter layout[GPUBUSY_MAX_COUNTERS];
static int nr_counters, stream;
static uint32_t registers;

static struct tally {
	uint64_t measured_ns, totals[GPUBUSY_MAX_COUNTERS];
} first, last;
static double sampled[GPUBUSY_MAX_COUNTERS];
static uint64_t first_ns, last_ns;
static long nr_samples, nr_unreadable;

static int open_card(const char *prefix, const char *card, const char *file)
{
	char path[128];
	int fd;

	snprintf(path, sizeof(path), "%s/gpubusy%s%s", prefix, card, file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		err(2, "%s", path);
	return fd;
}

static void start(const char *card, uint32_t hz)
{
	FILE *file = fdopen(open_card("/sys/class/gpubusy", card, "/layout"), "r");
	struct gpubusy_stream config = {
		.flags = GPUBUSY_STREAM_TOTALS, .sample_hz = hz, .wakeup_bytes = 16384, .wakeup_ms = 1,
	};

	nr_counters = fread(layout, sizeof(*layout), GPUBUSY_MAX_COUNTERS, file);
	fclose(file);
	for (int i = 0; hz && i < nr_counters; i++) {
		if (!(layout[i].flags & GPUBUSY_COUNTER_SAMPLED))
			continue;
		if (layout[i].kind == GPUBUSY_ENGINE)
			config.engines |= 1u << i;
		else
			config.registers |= 1u << layout[i].reg;
	}
	registers = config.registers;
	stream = open_card("/dev", card, "");
	if (ioctl(stream, GPUBUSY_IOC_START, &config))
		err(2, "GPUBUSY_IOC_START");
}

static void add_sample(const struct gpubusy_sample *sample)
{
	nr_samples++;
	for (int i = 0; i < nr_counters; i++) {
		const struct gpubusy_counter *counter = &layout[i];
		int at = __builtin_popcount(registers & ((1u << counter->reg) - 1));
		uint32_t value = 0;

		if (counter->kind == GPUBUSY_ENGINE)
			value = sample->engines >> i & 1;
		else if (counter->flags & GPUBUSY_COUNTER_SAMPLED)
			value = sample->registers[at] & counter->mask;
		sampled[i] += (counter->kind == GPUBUSY_QUEUED ? value : !!value) *
			      (double)sample->header.value;
	}
}

static void read_to_next_totals(void)
{
	static uint64_t buffer[8192];

	for (bool found = false; !found;) {
		ssize_t size = read(stream, buffer, sizeof(buffer));
		const struct gpubusy_record *record;

		if (size <= 0)
			err(2, "read");
		for (ssize_t at = 0; at < size; at += record->size) {
			record = (void *)(buffer + at / 8);
			if (record->type == GPUBUSY_RECORD_SAMPLE)
				add_sample((const void *)record);
			if (record->type != GPUBUSY_RECORD_TOTALS)
				continue;
			memcpy(&last, record + 1, record->size - sizeof(*record));
			last_ns = record->time_ns;
			nr_unreadable += record->value == GPUBUSY_UNREADABLE;
			found = true;
		}
	}
}

static void print(void)
{
	uint64_t measured_ns = last.measured_ns - first.measured_ns;

	printf("counted: measured=%.1f unmeasured=%.1f samples=%ld unreadable=%ld", measured_ns / 1e6,
	       (last_ns - first_ns - measured_ns) / 1e6, nr_samples, nr_unreadable);
	for (int i = 0; i < nr_counters; i++) {
		const struct gpubusy_counter *counter = &layout[i];
		double growth = last.totals[i] - first.totals[i];

		if (counter->flags & GPUBUSY_COUNTER_TOTAL)
			printf(" %s.%s=%.1f", kinds[counter->kind], counter->name,
			       counter->kind == GPUBUSY_EVENTS ? growth : growth / 1e6);
		if (counter->flags & GPUBUSY_COUNTER_SAMPLED && nr_samples)
			printf(" sampled.%s.%s=%.1f", kinds[counter->kind], counter->name,
			       sampled[i] / 1e6);
	}
	putchar('\n');
}

int main(int argc, char **argv)
{
	pid_t child;
	int status;

	if (argc < 4)
		errx(2, "usage: count-during CARD HZ COMMAND [ARG...]");
	start(argv[1], parse_number(argv[2], GPUBUSY_MAX_SAMPLE_HZ));
	read_to_next_totals();
	first = last;
	first_ns = last_ns;

	child = fork();
	if (child < 0)
		err(2, "fork");
	if (!child) {
		execvp(argv[3], argv + 3);
		err(127, "%s", argv[3]);
	}
	while (!waitpid(child, &status, WNOHANG))
		read_to_next_totals();
	/* The next may have been taken before the command ended. */
	read_to_next_totals();
	read_to_next_totals();
	print();
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
