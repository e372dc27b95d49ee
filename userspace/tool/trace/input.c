// SPDX-License-Identifier: GPL-2.0-only
#include <argz.h>
#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "containers.h"
#include "input.h"
#include "line.h"

/* One end of --time. */
struct moment {
	enum { OPEN, ABSOLUTE, RELATIVE, PERCENT } kind;
	uint64_t billionths;
};

struct names {
	char *list;
	size_t size;
};

bool verbose;
static bool force, dump;
static const char *path;
static struct names devices, engines;
static struct moment start, stop;

/* Returns what follows it, or NULL. Not strtod(): a double cannot hold months of nanoseconds. */
static const char *parse_moment(const char *text, struct moment *moment)
{
	const char *digits = text + (*text == '+'), *at = digits;
	uint64_t seconds = 0;

	*moment = (struct moment){};
	if (!*text || *text == ',')
		return text;
	for (; isdigit((unsigned char)*at) && seconds < MAX_TIME / NS_PER_S; at++)
		seconds = 10 * seconds + (*at - '0');
	if (seconds >= MAX_TIME / NS_PER_S)
		return NULL;
	moment->billionths = seconds * NS_PER_S;
	if (*at == '.' && isdigit((unsigned char)at[1])) {
		for (uint64_t place = NS_PER_S / 10; isdigit((unsigned char)*++at); place /= 10)
			moment->billionths += (*at - '0') * place;
	}
	if (at == digits)
		return NULL;
	moment->kind = *at == '%' ? PERCENT : *text == '+' ? RELATIVE : ABSOLUTE;
	if (moment->kind == PERCENT && moment->billionths > 100 * NS_PER_S)
		return NULL;
	return at + (*at == '%');
}

static void parse_time(const char *text)
{
	const char *rest = parse_moment(text, &start);

	rest = rest && *rest == ',' ? parse_moment(rest + 1, &stop) : NULL;
	if (!rest || *rest)
		usage_error("--time takes START,STOP, such as 812.5,813 or +2, or 10%%,20%%, not '%s'",
			    SAFE(text));
}

static void add_names(struct names *names, const char *option)
{
	if (!*optarg)
		usage_error("%s needs a name", option);
	if (argz_add_sep(&names->list, &names->size, optarg, ','))
		must(NULL);
}

int next_input_option(int argc, char **argv)
{
	for (;;) {
		int key = next_option(argc, argv);

		switch (key) {
		case 'i':
			path = optarg;
			break;
		case 'd':
			add_names(&devices, "-d");
			break;
		case 'e':
			add_names(&engines, "-e");
			break;
		case OPTION_TIME:
			parse_time(optarg);
			break;
		case 'f':
			force = true;
			break;
		case 'v':
			verbose = true;
			break;
		case 'D':
			dump = true;
			break;
		default:
			return key;
		}
	}
}

void take_input_options(int argc, char **argv)
{
	next_input_option(argc, argv);
}

bool wants_dump(void)
{
	return dump;
}

static bool gpu_matches(const struct gpu_description *gpu, const char *device)
{
	const char *short_address = strchr(gpu->address, ':');
	char index[16];

	snprintf(index, sizeof(index), "%" PRIu32, gpu->index);
	return !strcmp(basename(device), gpu->card) || !strcmp(device, index) ||
	       (*gpu->render && !strcmp(basename(device), gpu->render)) ||
	       !strcasecmp(device, gpu->address) ||
	       (short_address && !strcasecmp(device, short_address + 1));
}

static void choose_gpus(struct recording *recording)
{
	for (unsigned int i = 0; i < recording->gpu_count; i++)
		recording->gpus[i].chosen = !devices.size;
	for (char *device = NULL; (device = argz_next(devices.list, devices.size, device));) {
		bool found = false;

		for (unsigned int i = 0; i < recording->gpu_count; i++) {
			bool matches = gpu_matches(&recording->gpus[i].about, device);

			recording->gpus[i].chosen |= matches;
			found |= matches;
		}
		if (!found)
			errx(1, "no GPU in %s matches '%s'", recording->file.name, SAFE(device));
	}
}

/* NULL chooses them all. */
static bool choose_engine(struct recording *recording, const char *name)
{
	bool found = false;

	for_each_chosen_gpu(gpu, recording) {
		size_t length = strlen(gpu->about.card);
		const char *own = name;

		if (name && !strncmp(name, gpu->about.card, length) && name[length] == '/')
			own += length + 1;
		for (unsigned int i = 0; i < gpu->counter_count; i++) {
			if (gpu->counters[i].kind == GPUBUSY_ENGINE &&
			    (!own || !strcmp(own, gpu->counters[i].name))) {
				recording->chosen_engines[gpu->first_counter + i] = true;
				found = true;
			}
		}
	}
	return found;
}

static void choose_engines(struct recording *recording)
{
	memset(recording->chosen_engines, false, recording->counter_count);
	if (!engines.size)
		choose_engine(recording, NULL);
	for (char *name = NULL; (name = argz_next(engines.list, engines.size, name));) {
		if (!choose_engine(recording, name))
			errx(1, "%s has no engine '%s'", recording->file.name, SAFE(name));
	}
	recording->some_engines = engines.size;
}

static uint64_t place_moment(struct moment moment, struct span whole, uint64_t open)
{
	switch (moment.kind) {
	case ABSOLUTE:
		return moment.billionths;
	case RELATIVE:
		return whole.begin + moment.billionths;
	case PERCENT:
		return whole.begin +
		       (uint64_t)((whole.end - whole.begin) * (moment.billionths / 1e11L));
	default:
		return open;
	}
}

static void choose_time(struct recording *recording)
{
	struct span whole = recording->whole;

	recording->filter.begin = place_moment(start, whole, 0);
	recording->filter.end = place_moment(stop, whole, MAX_TIME);
	recording->span.begin = MAX(whole.begin, recording->filter.begin);
	recording->span.end = MIN(whole.end, recording->filter.end);
	if (recording->span.begin >= recording->span.end)
		errx(1, "--time leaves nothing of %s, which runs from %s to %s",
		     recording->file.name, SECONDS(whole.begin), SECONDS(whole.end));
}

static void describe(const struct recording *recording)
{
	const struct trace_file *file = &recording->file;

	if (verbose)
		warnx("%s: format %u.%u, by %s on Linux %s; %" PRIu64 " unknown records skipped",
		      file->name, file->major, file->minor, recording->tool, recording->kernel,
		      recording->unknown_records);
	for_each_chosen_gpu(gpu, recording) {
		const struct losses *lost = &gpu->lost;

		if (lost->samples || lost->jobs || lost->others)
			warnx("%s lost %" PRIu64 " samples, %" PRIu64 " jobs and %" PRIu64
			      " other records while it was recorded", gpu->about.card,
			      lost->samples, lost->jobs, lost->others);
	}
}

struct recording *open_input(int argc, char **argv)
{
	struct recording *recording;
	struct stat status;

	refuse_operands(argc, argv);
	if (!path)
		path = !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode) ?
		       "-" : DEFAULT_RECORDING;
	if (dump) {
		dump_recording(path, force);
		if (fflush(stdout) || ferror(stdout))
			err(1, "standard output");
		exit(0);
	}
	recording = recording_open(path, force);
	choose_gpus(recording);
	choose_engines(recording);
	choose_time(recording);
	describe(recording);
	return recording;
}

void require_jobs(const struct recording *recording)
{
	for_each_chosen_gpu(gpu, recording) {
		if (gpu->about.flags & GPU_HAS_JOBS)
			return;
	}
	errx(1, "%s holds no jobs: they could not be followed on this GPU", recording->file.name);
}
