// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the calls that PAPI's start, read and stop make, on the first COUNT GPUs. Prints the mean
 * time that each takes, and the CPU time of a second of counting, in microseconds.
 *
 * usage: papi-times COUNT
 */
#include <err.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "gpubusy-papi.h"

#define ROUNDS		3
#define PAPI_PERIOD_NS	400000

static int *handles;
static uint32_t count;

static long long microseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static void start(void)
{
	for (uint32_t i = 0; i < count; i++)
		GPUSetMetricControl(handles[i], GPUBUSY_PAPI_RESET);
	for (uint32_t i = 0; i < count; i++)
		if (GPUEnableMetricGroup(handles[i], "", 1, GPUBUSY_PAPI_TIME_BASED, PAPI_PERIOD_NS, 0))
			errx(1, "cannot enable the metrics");
}

static void read_all(void)
{
	for (uint32_t i = 0, reports; i < count; i++) {
		struct gpubusy_papi_report *report;

		report = GPUReadMetricData(handles[i], GPUBUSY_PAPI_SUMMARY, &reports);
		if (!report || report->values[0].integer <= 0)
			errx(1, "nothing was measured");
		GPUFreeMetricData(report, reports);
	}
}

static void stop(void)
{
	read_all();
	for (uint32_t i = 0; i < count; i++)
		if (GPUDisableMetricGroup(handles[i], GPUBUSY_PAPI_TIME_BASED))
			errx(1, "cannot disable the metrics");
}

static void count_a_while(void)
{
	usleep(250000);
}

static long long time_of(clockid_t clock, void (*call)(void))
{
	long long before = microseconds(clock);

	call();
	return microseconds(clock) - before;
}

int main(int argc, char **argv)
{
	long long starts = 0, reads = 0, stops = 0, counting = 0;
	uint32_t found;

	count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
	if (GPUDetectDevice(&handles, &found) || !count || count > found)
		errx(2, "usage: papi-times COUNT, with that many GPUs");
	for (int round = 0; round < ROUNDS; round++) {
		starts += time_of(CLOCK_MONOTONIC, start);
		counting += 4 * time_of(CLOCK_PROCESS_CPUTIME_ID, count_a_while);
		reads += time_of(CLOCK_MONOTONIC, read_all);
		count_a_while();
		stops += time_of(CLOCK_MONOTONIC, stop);
		count_a_while();
	}
	printf("%lld %lld %lld %lld\n", starts / ROUNDS, reads / ROUNDS, stops / ROUNDS, counting / ROUNDS);
	return 0;
}
