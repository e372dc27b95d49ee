// SPDX-License-Identifier: GPL-2.0-only
/* The command line of intel_gpu_top from 1.23 on. */
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "intel.h"

#define FORM_VARIABLE "GPUBUSY_INTEL_GPU_TOP"

static const char usage[] =
	"usage: intel_gpu_top [-chJLlmp] [-d FILTER] [-o FILE] [-s MS]\n\n"
	"  -J         JSON\n"
	"  -l         text\n"
	"  -c         CSV\n"
	"  -o FILE    write to a file, or to standard output for '-'\n"
	"  -s MS      milliseconds between records (default: 1000)\n"
	"  -p         each engine, where the default is classes of them\n"
	"  -m         accepted, and makes no difference\n"
	"  -L         list the cards\n"
	"  -d FILTER  drm:NODE, sys:PATH, pci:slot=ADDRESS or pci:[vendor=ID][,device=ID][,card=N]\n"
	"  -h         show this help\n\n"
	"The output is that of 1.27. " FORM_VARIABLE "=1.28 gives that of later versions.\n";

static bool wants_recent_form(void)
{
	const char *version = getenv(FORM_VARIABLE);

	if (!version || !*version)
		return false;
	if (!strchr(version, '.') || version[strspn(version, "0123456789.")])
		errx(1, FORM_VARIABLE " takes a version such as 1.27 or 2.0, not '%s'", SAFE(version));
	return strverscmp(version, "1.28") >= 0;
}

static int write_records(struct session *session, struct output *output, const char *path)
{
	output->file = path && strcmp(path, "-") != 0 ? fopen(path, "we") : stdout;
	if (!output->file)
		err(1, "%s", SAFE(path));
	session->what = GPUBUSY_READ_SENSORS;
	if (output->format == FORMAT_JSON)
		session->what |= GPUBUSY_READ_PROCESSES |
				 (output->is_recent ? GPUBUSY_READ_PROCESS_MEMORY : 0);
	session_start(session);
	begin_output(output);
	while (next_report(session, output->records))
		write_record(output, session->views);
	end_output(output);
	session_end(session);
	if (output->file != stdout && fclose(output->file))
		err(1, "%s", SAFE(path));
	return 0;
}

static int run_intel_gpu_top(int argc, char **argv)
{
	struct session session = { .interval_ns = NS_PER_S };
	struct output output = { .is_recent = wants_recent_form() };
	const char *path = NULL, *filter = NULL;
	bool physical = false, list = false;

	for (int key; (key = getopt_long(argc, argv, "cd:hJLlmo:ps:",
					 (struct option []){ { "help", 0, NULL, 'h' }, {} }, NULL)) != -1;) {
		if (key == 'c' || key == 'J' || key == 'l') {
			output.format = key == 'c' ? FORMAT_CSV : key == 'J' ? FORMAT_JSON : FORMAT_TEXT;
		} else if (key == 'd') {
			filter = optarg;
		} else if (key == 'o') {
			path = optarg;
		} else if (key == 's') {
			session.interval_ns = parse_count(key, optarg, 10, 0, INT_MAX) * NS_PER_MS;
		} else if (key == 'h' || key == '?') {
			fputs(usage, stdout);
			return key != 'h';
		}
		physical |= key == 'p';
		list |= key == 'L';
	}
	session.context = open_context();
	if (list) {
		list_devices(session.context);
		gpubusy_close(session.context);
		return 0;
	}
	if (!select_by_filter(session.context, filter)) {
		if (filter)
			errx(1, "Requested device %s not found!", SAFE(filter));
		errx(1, "no Intel GPU found");
	}
	if (output.format == FORMAT_SCREEN && !path && isatty(STDOUT_FILENO))
		return run_live(&session, &(struct top_options){});
	if (output.format == FORMAT_SCREEN)
		output.format = FORMAT_TEXT;
	/* No version that has CSV shows each engine by default. */
	output.by_class = (output.is_recent || output.format == FORMAT_CSV) && !physical;
	return write_records(&session, &output, path);
}

COMMAND(intel_gpu_top, .name = "compat intel_gpu_top",
	.summary = "intel_gpu_top's flags, and its text, CSV and JSON", .details = usage,
	.by_link = true, .run = run_intel_gpu_top);
