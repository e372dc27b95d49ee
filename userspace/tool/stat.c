// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy stat: runs a command, and follows the GPUs and its processes meanwhile. */
#include <getopt.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stat.h"

#define FORMATS "text|json"

/* Where time comes from fdinfo, a process takes with it what it used since the last look. */
#define LOOK_NS			(25 * NS_PER_MS)
#define UPDATE_NS		(100 * NS_PER_MS)
/* However many clients there are, rest this many times as long as it took to look at them. */
#define REST_FACTOR		20
#define LAST_TICK_POLL_NS	(10 * NS_PER_MS)
#define LAST_TICK_POLLS		50

enum { LOCK_FREQ = LONG_ONLY };

/* Returns -1 if it has gone. */
static pid_t parent_of(pid_t pid)
{
	char path[32], text[256] = "";
	const char *name_end;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	file = fopen(path, "re");
	if (!file)
		return -1;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	/* "PID (NAME) S PARENT ..." */
	name_end = strrchr(text, ')');
	return name_end && strlen(name_end) > 4 ? strtol(name_end + 4, NULL, 10) : -1;
}

/* Orphans come to us, so every process of the command stays our descendant. */
static enum owner owner_of(const struct run *run, pid_t pid)
{
	pid_t ancestor = pid;

	if (pid == getpid())
		return OWNER_OTHER;
	while (ancestor > 0 && ancestor != run->pid && ancestor != getpid())
		ancestor = parent_of(ancestor);
	if (ancestor > 0)
		return OWNER_COMMAND;
	return ancestor < 0 && run->pid ? OWNER_UNKNOWN : OWNER_OTHER;
}

static void reap_orphans(const struct run *run)
{
	siginfo_t ended = {};

	while (!waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) && ended.si_pid &&
	       ended.si_pid != run->pid)
		waitpid(ended.si_pid, NULL, 0);
}

static int by_pid(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

static struct tally *tally_of(const struct run *run, struct summary *summary, pid_t pid)
{
	struct tally **found = tfind(&pid, &summary->tallies_by_pid, by_pid), *tally;

	if (found)
		return *found;
	tally = must(malloc(sizeof(*tally)));
	*tally = (struct tally){
		.pid = pid, .owner = owner_of(run, pid),
		.jobs = NAN, .peak_vram_bytes = NAN, .peak_system_bytes = NAN,
	};
	must(tsearch(tally, &summary->tallies_by_pid, by_pid));
	summary->tallies = must(reallocarray(summary->tallies, summary->tally_count + 1, sizeof(void *)));
	summary->tallies[summary->tally_count++] = tally;
	return tally;
}

static void note_process(struct tally *tally, const struct gpubusy_usage *usage, unsigned int engines)
{
	snprintf(tally->name, sizeof(tally->name), "%s", usage->name);
	tally->timed |= !isnan(usage->busy);
	tally->jobs = fmax(tally->jobs, usage->jobs);
	tally->peak_vram_bytes = fmax(tally->peak_vram_bytes, usage->vram_bytes);
	tally->peak_system_bytes = fmax(tally->peak_system_bytes, usage->system_bytes);
	for (unsigned int i = 0; i < engines; i++) {
		/* A process that closes the GPU and opens it again starts anew. */
		if (usage->engine_ns[i] < tally->last_ns[i])
			tally->last_ns[i] = 0;
		tally->engine_ns[i] += usage->engine_ns[i] - tally->last_ns[i];
		tally->last_ns[i] = usage->engine_ns[i];
	}
}

static void note_processes(const struct run *run)
{
	for (struct summary *summary = run->summaries; summary; summary = summary->next) {
		const struct gpubusy_usage *usage;

		for (unsigned int i = 0; (usage = gpubusy_gpu_process(summary->gpu, i)); i++)
			note_process(tally_of(run, summary, usage->pid), usage,
				     gpubusy_gpu_info(summary->gpu)->engine_count);
	}
}

static void note_sensors(struct summary *summary)
{
	for (int i = 0; i < USUAL_SENSORS; i++) {
		double value = gpubusy_gpu_sensor(summary->gpu, i);

		if (isnan(value))
			continue;
		summary->peaks[i] = summary->samples[i]++ ? fmax(summary->peaks[i], value) : value;
		summary->sums[i] += value;
	}
}

/* A failure here loses figures, and is no reason to abandon the command. */
static void look(struct gpubusy *context)
{
	if (gpubusy_keep_alive(context, GPUBUSY_READ_USUAL))
		warn("cannot measure");
}

static void update(struct gpubusy *context, const struct run *run)
{
	if (gpubusy_update(context, GPUBUSY_READ_USUAL))
		warn("cannot measure");
	note_processes(run);
	for (struct summary *summary = run->summaries; summary; summary = summary->next)
		note_sensors(summary);
}

/* The module's totals have the command's last work in them only after its next tick. */
static void await_last_tick(struct gpubusy *context, struct summary *summaries)
{
	int polls = 0;

	look(context);
	for (struct summary *summary = summaries; summary; summary = summary->next)
		summary->measured_at_exit_ns = gpubusy_gpu_reading(summary->gpu)->source_measured_ns;
	for (const struct summary *summary = summaries; summary; summary = summary->next) {
		const struct gpubusy_reading *reading = gpubusy_gpu_reading(summary->gpu);

		while (gpubusy_gpu_info(summary->gpu)->has_module && polls++ < LAST_TICK_POLLS &&
		       reading->source_measured_ns == summary->measured_at_exit_ns) {
			sleep_until(now_ns() + LAST_TICK_POLL_NS);
			look(context);
		}
	}
}

/* The module keeps the time of a process that has ended, but i915 shows it no jobs. */
static bool needs_looks(struct gpubusy *context)
{
	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

		if (info->render >= 0 && (!info->has_module || !strcmp(info->driver, "i915")))
			return true;
	}
	return false;
}

static uint64_t rest_ns(struct gpubusy *context, clock_t look_began)
{
	uint64_t cost_ns = (uint64_t)(clock() - look_began) * (NS_PER_S / CLOCKS_PER_SEC);
	uint64_t least_ns = needs_looks(context) ? LOOK_NS : UPDATE_NS;

	return MIN(MAX(REST_FACTOR * cost_ns, least_ns), GPUBUSY_MAX_UPDATE_MS * NS_PER_MS);
}

static void follow_command(struct gpubusy *context, struct run *run)
{
	uint64_t start_ns, look_ns, update_ns;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (gpubusy_start(context, GPUBUSY_READ_USUAL))
		err(1, "cannot measure");
	note_processes(run);
	start_ns = now_ns();
	look_ns = start_ns + LOOK_NS;
	update_ns = start_ns + UPDATE_NS;
	run->pid = start_child(run->command);
	while (!child_ended(NULL)) {
		clock_t began;

		reap_orphans(run);
		if (sleep_until(look_ns))
			continue;
		began = clock();
		if (now_ns() < update_ns) {
			look(context);
		} else {
			update(context, run);
			update_ns = now_ns() + UPDATE_NS;
		}
		look_ns = now_ns() + rest_ns(context, began);
	}
	run->elapsed_ns = now_ns() - start_ns;
	run->exit_status = finish_child();
	await_last_tick(context, run->summaries);
	update(context, run);
}

static struct summary *new_summaries(struct gpubusy *context)
{
	struct summary *first = NULL, **last = &first;

	gpubusy_for_each_gpu(gpu, context) {
		*last = must(calloc(1, sizeof(**last)));
		(*last)->gpu = gpu;
		last = &(*last)->next;
	}
	return first;
}

static void free_summaries(struct summary *summary)
{
	for (struct summary *next; summary; summary = next) {
		next = summary->next;
		tdestroy(summary->tallies_by_pid, free);
		free(summary->tallies);
		free(summary);
	}
}

static int run_stat(int argc, char **argv)
{
	const char *path = NULL;
	struct gpubusy *context;
	unsigned int mhz = 0;
	struct run run = {};
	bool json = false;
	FILE *output;

	for (int key; (key = next_option(argc, argv)) != -1;) {
		if (key == 'd')
			choose_device(optarg);
		else if (key == 'f')
			json = parse_choice("--format", optarg, FORMATS);
		else if (key == 'o')
			path = optarg;
		else
			mhz = parse_integer("--lock-freq", optarg, 1, 100000);
	}
	if (optind == argc)
		usage_error("give a command to run");
	run.command = argv + optind;
	context = open_gpus();
	output = !path ? stderr : strcmp(path, "-") ? fopen(path, "ae") : stdout;
	if (!output)
		err(1, "%s", SAFE(path));
	warn_of_missing(context, false);
	run.summaries = new_summaries(context);
	if (mhz)
		lock_clocks(&run, mhz);
	follow_command(context, &run);
	restore_clocks();

	(json ? print_summary_json : print_summary_text)(output, &run);
	if (path && output != stdout && (ferror(output) | fclose(output)))
		err(run.exit_status ?: 1, "%s", SAFE(path));
	free_summaries(run.summaries);
	gpubusy_close(context);
	return run.exit_status;
}

static const struct command_option options[] = {
	DEVICE_OPTION,
	{ LOCK_FREQ, "lock-freq", "MHZ", "hold the GPU's clock there for the run; needs root" },
	{ 'f', "format", FORMATS, "json is a line for each GPU" },
	{ 'o', "output", "FILE", "append the summary to it, or - (default: standard error)" },
	{}
};

COMMAND(stat, .name = "stat", .summary = "Run a command, and sum up what it did on the GPU",
	.operands = "[--] COMMAND [ARG...]", .options = options, .run = run_stat);
