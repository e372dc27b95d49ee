// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy compat */
#include <getopt.h>
#include <math.h>
#include <stdlib.h>

#include "compat.h"

/* Enough for a reset. */
#define MAX_OUTAGE_NS (10 * NS_PER_S)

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

static const char *why_no_load(const struct view *view)
{
	if (!view->info->present)
		return "the GPU has gone";
	return gpubusy_gpu_missing(view->gpu, GPUBUSY_FEATURE_LOAD) ?: "the GPU is unreadable";
}

bool next_report(struct session *session, bool patient)
{
	const struct view *view = session->views;
	uint64_t outage_ns = 0, measured_ns = view->reading->measured_ns;
	bool warned = false;
	enum event event;

	while ((event = session_wait(session)) != EVENT_STOP) {
		if (event != EVENT_REPORT)
			continue;
		if (!isnan(view->busy) && view->reading->measured_ns != measured_ns)
			return true;
		if (!isnan(view->busy) || warned)
			continue;
		outage_ns = outage_ns ?: session->report_ns;
		if (session->report_ns - outage_ns < MAX_OUTAGE_NS &&
		    (patient || view->reading->state != GPUBUSY_UNSUPPORTED))
			continue;
		if (!patient)
			errx(1, "%s: %s", view->info->address, why_no_load(view));
		warnx("%s: %s; waiting for it", view->info->address, why_no_load(view));
		warned = true;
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
