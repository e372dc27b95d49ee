// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy sched: as in perf, the options of the views may come before their names too. */
#include <getopt.h>
#include <string.h>

#include "input.h"

static int run_sched(int argc, char **argv)
{
	take_input_options(argc, argv);
	if (optind == argc && wants_dump())
		open_input(argc, argv);
	if (optind > 1 && optind < argc && !strcmp(argv[optind], "record"))
		usage_error("the options of record go after its name");
	return run_subcommand(argc - optind, argv + optind);
}

static const struct command_option options[] = WITH_INPUT_OPTIONS();

COMMAND(sched, .name = "sched", .options = options, .operands = "COMMAND [OPTION...]",
	.summary = "See how GPU jobs were scheduled, as perf sched does for tasks",
	.run = run_sched);
