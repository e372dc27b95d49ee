// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy export: a recording in another program's format. */
#include <fcntl.h>
#include <getopt.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export.h"
#include "input.h"
#include "line.h"

#define OPTION_FORMAT	OPTION_OWN
#define OPTION_STEP	(OPTION_OWN + 1)
#define FORMATS		"perfetto|csv|svg"
/* Of all GPUs together. Keeps a trace within what Perfetto's viewer opens in a browser. */
#define MOST_STEPS	100000

enum export_format { EXPORT_PERFETTO, EXPORT_CSV, EXPORT_SVG };

static enum export_format format_by_name(const char *path)
{
	const char *suffix = strrchr(path, '.') ?: "";

	return !strcasecmp(suffix, ".csv") ? EXPORT_CSV :
	       !strcasecmp(suffix, ".svg") ? EXPORT_SVG : EXPORT_PERFETTO;
}

static bool is_recording(const char *path)
{
	char magic[MAGIC_SIZE];
	struct stat status;
	bool matches;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	matches = read(fd, magic, MAGIC_SIZE) == MAGIC_SIZE &&
		  !memcmp(magic, HEADER_MAGIC, MAGIC_SIZE);
	close(fd);
	return matches;
}

static void redirect_output(const char *path, const struct recording *recording)
{
	/* An export tells all that the recording does, so a new file is as private as that. */
	umask(umask(0) | (~recording->file.mode & 077));
	if (is_recording(path))
		errx(1, "%s is a recording: will not write over it", SAFE(path));
	if (!freopen(path, "we", stdout))
		err(1, "%s", SAFE(path));
}

static uint64_t fitting_step(const struct recording *recording)
{
	uint64_t length = recording->span.end - recording->span.begin;
	double part = (double)length / (recording->whole.end - recording->whole.begin);
	uint64_t most = 0, sampled_gpus = 0, steps;

	for_each_chosen_gpu(gpu, recording) {
		most = MAX(most, gpu->samples);
		sampled_gpus += !!gpu->samples;
	}
	steps = MOST_STEPS / MAX(sampled_gpus, 1);
	if (part * most <= steps)
		return 0;
	warnx("counters are averaged over %s; --step 0 keeps every sample",
	      DURATION((double)length / steps));
	return length / steps;
}

static int run_export(int argc, char **argv)
{
	struct recording *recording;
	const char *path = "-";
	int64_t step = -1;
	int format = -1;

	for (int key; (key = next_input_option(argc, argv)) != -1;) {
		if (key == 'o')
			path = optarg;
		else if (key == OPTION_FORMAT)
			format = parse_choice("--format", optarg, FORMATS);
		else
			step = 1000 * parse_integer("--step", optarg, 0, UINT32_MAX);
	}
	if (format < 0)
		format = format_by_name(path);
	if (format == EXPORT_SVG && step >= 0)
		usage_error("--step is not for SVG, which has a step for each pixel");
	recording = open_input(argc, argv);
	if (strcmp(path, "-") != 0)
		redirect_output(path, recording);
	if (format == EXPORT_PERFETTO && isatty(STDOUT_FILENO))
		usage_error("a Perfetto trace is binary: name a file with -o");

	if (format == EXPORT_PERFETTO)
		export_perfetto(recording, step < 0 ? fitting_step(recording) : (uint64_t)step);
	else if (format == EXPORT_CSV)
		export_csv(recording, step < 0 ? 0 : step);
	else
		export_svg(recording);
	recording_close(recording);
	return 0;
}

static const struct command_option options[] = WITH_INPUT_OPTIONS(
	{ OPTION_FORMAT, "format", FORMATS, "default: by the file's suffix, or else perfetto" },
	{ 'o', "output", "FILE", "default: standard output" },
	{ OPTION_STEP, "step", "MICROSECONDS", "average counters over this long; 0 for each sample" },
);

COMMAND(export, .name = "export", .options = options, .run = run_export,
	.summary = "Turn a recording into a Perfetto trace, CSV or an SVG timeline");
