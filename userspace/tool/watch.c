// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy watch */
#include <getopt.h>
#include <limits.h>

#include "watch.h"

#define FORMATS "text|csv|json|waybar"

static void (*const formats[])(const struct watch *watch) = {
	watch_text, watch_csv, watch_json, watch_waybar
};

enum { NO_PROCESSES = LONG_ONLY, NO_SENSORS };

/* So as to read just after the module's tick, and not just before it. */
#define PAST_TICK_NS (5 * NS_PER_MS)

static void measure_until(struct watch *watch, uint64_t deadline_ns)
{
	const uint64_t longest_sleep_ns = GPUBUSY_MAX_UPDATE_MS * NS_PER_MS;

	while (deadline_ns > now_ns() + longest_sleep_ns) {
		sleep_until(now_ns() + longest_sleep_ns);
		if (gpubusy_keep_alive(watch->context, watch->what))
			err(1, "cannot measure");
	}
	sleep_until(deadline_ns);
	if (gpubusy_update(watch->context, watch->what))
		err(1, "cannot measure");
	clock_gettime(CLOCK_REALTIME, &watch->time);
}

static int run_watch(int argc, char **argv)
{
	void (*print)(const struct watch *watch) = watch_text;
	struct watch watch = { .what = GPUBUSY_READ_USUAL };
	uint64_t interval_ns = NS_PER_S, deadline_ns;
	long long count = LLONG_MAX;

	for (int key; (key = next_option(argc, argv)) != -1;) {
		if (key == 'd')
			choose_device(optarg);
		else if (key == 'i')
			interval_ns = parse_decimal("-i", optarg, 0.1, 86400) * NS_PER_S;
		else if (key == 'n')
			count = parse_integer("-n", optarg, 1, INT_MAX);
		else if (key == 'f')
			print = formats[parse_choice("--format", optarg, FORMATS)];
		else if (key == NO_PROCESSES)
			watch.what &= ~(GPUBUSY_READ_PROCESSES | GPUBUSY_READ_PROCESS_MEMORY);
		else
			watch.what &= ~GPUBUSY_READ_SENSORS;
	}
	refuse_operands(argc, argv);
	watch.context = open_gpus();
	warn_of_missing(watch.context, watch.what & GPUBUSY_READ_PROCESSES);
	/* One write for each interval, to a terminal too. */
	setvbuf(stdout, NULL, _IOFBF, 0);
	deadline_ns = now_ns() + PAST_TICK_NS;
	if (gpubusy_start(watch.context, watch.what))
		err(1, "cannot measure");

	/* A bar should not stay empty for a long interval. */
	deadline_ns += print == watch_waybar && interval_ns > NS_PER_S ? NS_PER_S : interval_ns;
	for (; count; count--) {
		measure_until(&watch, deadline_ns);
		print(&watch);
		if (fflush(stdout))
			err(1, "standard output");
		deadline_ns += interval_ns;
		/* After a stop or a blocked pipe, do not catch up in a burst. */
		if (deadline_ns < now_ns())
			deadline_ns = now_ns() + interval_ns;
	}
	gpubusy_close(watch.context);
	return 0;
}

static const struct command_option options[] = {
	DEVICE_OPTION,
	{ 'i', "interval", "SECONDS", "from 0.1 to 86400 (default: 1)" },
	{ 'n', "count", "COUNT", "stop after so many intervals" },
	{ 'f', "format", FORMATS, "gpubusy-watch(1) describes the fields (default: text)" },
	{ NO_PROCESSES, "no-processes", NULL, "leave out processes and cgroups" },
	{ NO_SENSORS, "no-sensors", NULL, "leave out memory, clocks, power and temperature" },
	{}
};

COMMAND(watch, .name = "watch", .summary = "Print each GPU's load at intervals, for people or scripts",
	.options = options, .run = run_watch);
