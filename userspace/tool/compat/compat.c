// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy compat */
#include <getopt.h>
#include <math.h>
#include <stdlib.h>

#include "compat.h"

/* Enough for a reset. Callers that wait for one line must not wait for ever. */
#define MAX_UNREADABLE_NS (10 * NS_PER_S)

struct gpubusy *open_context(void)
{
	struct gpubusy *context = gpubusy_open();

	if (!context)
		err(1, "cannot look for GPUs");
	return context;
}

bool is_device(struct gpubusy_gpu *gpu, void *device)
{
	return !device || gpubusy_gpu_matches(gpu, device);
}

bool select_first(struct gpubusy *context, uint16_t vendor_id,
		  bool (*accepts)(struct gpubusy_gpu *gpu, void *wanted), void *wanted)
{
	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

		if (info->vendor_id == vendor_id && accepts(gpu, wanted))
			return !gpubusy_select(context, info->address);
	}
	return false;
}

bool next_report(struct session *session)
{
	uint64_t first_ns = 0, measured_ns = session->views->reading->measured_ns;
	enum event event;

	while ((event = session_wait(session)) != EVENT_STOP) {
		const struct view *view = session->views;

		if (!view->info->present)
			errx(1, "%s has gone", view->info->address);
		if (event != EVENT_REPORT)
			continue;
		if (!isnan(view->busy) && view->reading->measured_ns == measured_ns)
			continue;
		if (!isnan(view->busy))
			return true;
		first_ns = first_ns ?: session->report_ns;
		if (view->reading->state != GPUBUSY_UNREADABLE ||
		    session->report_ns - first_ns >= MAX_UNREADABLE_NS)
			errx(1, "%s: %s", view->info->address,
			     gpubusy_gpu_missing(view->gpu, GPUBUSY_FEATURE_LOAD) ?: "unreadable");
	}
	return false;
}

void flush_or_exit(FILE *file)
{
	if (fflush(file) || ferror(file))
		err(1, "cannot write");
}

unsigned int parse_count(int option, const char *text, int base, long min, long max)
{
	char *end;
	long value = strtol(text, &end, base);

	if (end == text || value < min || value > max)
		errx(1, "-%c takes a number from %ld to %ld, not '%s'", option, min, max, SAFE(text));
	return value;
}

static int run_compat(int argc, char **argv)
{
	next_option(argc, argv);
	return run_subcommand(argc - optind, argv + optind);
}

COMMAND(compat, .name = "compat", .summary = "Stand in for intel_gpu_top, radeontop or umr --top",
	.operands = "TOOL [ARG...]",
	.details = "A link to gpubusy with one of these names does the same.", .run = run_compat);
