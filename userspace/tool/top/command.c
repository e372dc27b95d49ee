// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy top */
#include <getopt.h>
#include <math.h>

#include "top.h"

#define MIN_SAMPLE_HZ 100

static const struct command_option options[] = {
	DEVICE_OPTION,
	{ 's', "sample-hz", "HZ", "sample the registers this many times a second" },
	{ 'i', "interval", "SECONDS", "between reports (default: 1)" },
	{ 'o', "output", "FILE", "also write a tab-separated log; '-' writes only that" },
	{ 'e', "execute", "COMMAND", "run a shell command, and stop when it has ended" },
	{}
};

static int run_top(int argc, char **argv)
{
	struct session session = { .interval_ns = NS_PER_S };
	struct top_options top = {};

	for (int key; (key = next_option(argc, argv)) != -1;) {
		if (key == 'd')
			choose_device(optarg);
		else if (key == 's')
			session.sample_hz = parse_integer("-s", optarg, MIN_SAMPLE_HZ,
							  GPUBUSY_MAX_SAMPLE_HZ);
		else if (key == 'i')
			session.interval_ns = llround(parse_decimal("-i", optarg, 0.1, 3600) * NS_PER_S);
		else if (key == 'o')
			top.log_path = optarg;
		else if (key == 'e')
			top.command = optarg;
	}
	refuse_operands(argc, argv);
	session.context = open_gpus();
	return run_live(&session, &top);
}

COMMAND(top, .name = "top", .summary = "Show every GPU and who is using it, live",
	.details = "On the screen, h lists the keys and q quits.", .options = options, .run = run_top);
