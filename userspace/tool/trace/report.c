// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy report: what a recording shows, in words and tables. */
#include <inttypes.h>
#include <math.h>
#include <sys/param.h>
#include <time.h>

#include "analysis.h"
#include "containers.h"
#include "input.h"
#include "line.h"

#define SHOWN_ROWS	20
/* In percent: less than this of anything is not worth a sentence. */
#define NOTABLE		5

/* The part of the report on one GPU. */
struct section {
	const struct recording *recording;
	const struct gpu *gpu;
	const struct gpu_analysis *result;
	bool has_jobs, has_starts;
};

/* Of the time for which the GPU was readable, as the means of samples are. NAN if it never was. */
static double percent(const struct section *section, double ns)
{
	struct span span = section->recording->span;
	uint64_t readable = span.end - span.begin - section->result->unreadable;

	return readable ? 100 * ns / readable : NAN;
}

static const char *engine_name(const struct section *section, unsigned int engine)
{
	return section->gpu->counters[engine].name;
}

/* From samples or totals, which see all work; failing those, from jobs. */
static double engine_busy(const struct section *section, unsigned int engine)
{
	const struct gpu *gpu = section->gpu;

	if (gpu->counters[engine].kind != GPUBUSY_ENGINE)
		return NAN;
	if (!isnan(section->result->means[engine]))
		return section->result->means[engine];
	if (section->has_jobs && section->has_starts &&
	    section->recording->chosen_engines[gpu->first_counter + engine])
		return percent(section, section->result->engines[engine].busy);
	return NAN;
}

static int busiest_engine(const struct section *section)
{
	double most = -1;
	int busiest = -1;

	for (unsigned int i = 0; i < section->gpu->counter_count; i++) {
		if (engine_busy(section, i) > most) {
			most = engine_busy(section, i);
			busiest = i;
		}
	}
	return busiest;
}

/* Three standard errors of a sampled percentage, at the worst. */
static double margin_of(const struct section *section)
{
	return section->result->samples ? 150 / sqrt(section->result->samples) : 0;
}

/* By how many points the GPU was busier than its jobs explain; 0 if chance could do that. */
static double unexplained_load(const struct section *section)
{
	int engine = busiest_engine(section);
	double excess = engine < 0 ? 0 : engine_busy(section, engine) -
					 percent(section, section->result->running);

	return excess > NOTABLE + margin_of(section) ? excess : 0;
}

static bool shows_every_job(const struct section *section)
{
	return section->has_jobs && !section->gpu->lost.jobs && !section->gpu->lost.others &&
	       !section->recording->some_engines;
}

/* Whether the GPU can be taken as idle when it has no job. */
static bool jobs_are_complete(const struct section *section)
{
	return shows_every_job(section) && !unexplained_load(section);
}

static void explain_idleness(const struct section *section)
{
	const struct gpu_analysis *result = section->result;
	const struct process *awaited = result->awaited;

	if (awaited && percent(section, result->awaited_for) >= NOTABLE)
		printf("  The GPU sat idle %.0f%% of the time waiting for %s:%" PRIu32 " to submit.\n",
		       percent(section, result->awaited_for), awaited->name, awaited->pid);
	if (percent(section, result->idle) >= NOTABLE)
		printf("  In all, it had no job to run for %.0f%% of the time.\n",
		       percent(section, result->idle));
	else if (result->running || result->stalled)
		puts("  It hardly ever ran out of jobs.");
	if (percent(section, result->stalled) >= NOTABLE)
		printf("  For %.0f%% of the time jobs were queued but none ran: %s.\n",
		       percent(section, result->stalled),
		       "they waited for a fence or for the scheduler");
}

static void explain_waits(const struct section *section)
{
	for (size_t i = 0; i < MIN(section->result->processes.count, 3); i++) {
		const struct tally *tally = section->result->processes.tallies[i];
		double behind = 100 * tally->wait_behind_others / MAX(tally->lifetimes, 1);

		if (behind >= NOTABLE)
			printf("  The jobs of %s:%" PRIu32 " on %s spent %.0f%% of their time %s.\n",
			       tally->process->name, tally->process->pid,
			       engine_name(section, tally->engine), behind,
			       "waiting while other processes ran");
	}
}

static void explain_limits(const struct section *section)
{
	const struct gpu_analysis *result = section->result;
	const struct gpu *gpu = section->gpu;

	if (result->asleep)
		printf("  It was asleep for %s, which counts as idle.\n", DURATION(result->asleep));
	if (result->unreadable)
		printf("  It was gone or unreadable for %s, which the percentages leave out.\n",
		       DURATION(result->unreadable));
	if (result->incomplete)
		printf("  For %s it did work that samples cannot see, so they may read low.\n",
		       DURATION(result->incomplete));
	if (result->slowest_hz < gpu->about.sample_hz)
		printf("  To stay in its CPU budget, sampling slowed from %" PRIu32 " to %" PRIu32
		       " Hz.\n", gpu->about.sample_hz, result->slowest_hz);
	if (result->never_ran)
		printf("  %" PRIu64 " of the jobs were cancelled and never ran.\n", result->never_ran);
	if (gpu->lost.samples)
		puts("  Samples were lost, and the means leave their time out.");
	if (gpu->lost.jobs || gpu->lost.others)
		puts("  Records were lost, so the figures for jobs may be too low.");
	if (gpu->job_flags & GPUBUSY_JOB_UPPER_BOUND)
		puts("  Jobs may have shared an engine, so their run times are upper bounds.");
	if (!section->has_starts)
		puts("  This driver does not say when a job starts: times are submit-to-finish.");
	if (!section->has_jobs)
		puts("  Jobs were not followed, so the load cannot be told by process.");
}

static void explain_long_jobs(const struct section *section)
{
	for (unsigned int i = 0; section->has_starts && i < section->gpu->counter_count; i++) {
		double by_jobs = percent(section, section->result->engines[i].busy);

		if (by_jobs > engine_busy(section, i) + NOTABLE + margin_of(section))
			printf("  Jobs held %s for %.0f%% of the time, more than it was seen busy: %s.\n",
			       engine_name(section, i), by_jobs,
			       "a job lasts until the CPU hears of its end");
	}
}

static void explain(const struct section *section)
{
	int engine = busiest_engine(section);

	if (engine >= 0 && engine_busy(section, engine) > 0)
		printf("  The busiest engine, %s, was busy %.1f%% of the time.\n",
		       engine_name(section, engine), engine_busy(section, engine));
	else if (engine >= 0)
		puts("  No engine was seen busy.");
	if (jobs_are_complete(section))
		explain_idleness(section);
	else if (shows_every_job(section))
		printf("  For at least %.0f%% of the time it was busy with no recorded job: %s.\n",
		       unexplained_load(section),
		       "one that had not ended, or work that bypasses the scheduler");
	explain_waits(section);
	explain_long_jobs(section);
	explain_limits(section);
}

static void print_percent(double value)
{
	if (isnan(value))
		printf(" %7s", "-");
	else
		printf(" %6.1f%%", value);
}

static void print_percentiles(const struct histogram *histogram)
{
	static const unsigned int percentiles[] = { 50, 90, 99, 100 };

	putchar(' ');
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		printf(" %8s", histogram->count ?
		       DURATION(histogram_percentile(histogram, percentiles[i])) : "-");
}

static void print_job_heading(const struct section *section)
{
	const char *columns = "p90      p99      max";

	printf(" %7s", "Busy");
	if (section->has_jobs && section->has_starts)
		printf(" %9s   Run p50      %s  Wait p50      %s", "Jobs", columns, columns);
	else if (section->has_jobs)
		printf(" %9s       p50      %s  (submit-to-finish)", "Jobs", columns);
	putchar('\n');
}

static void print_jobs(const struct section *section, const struct tally *tally)
{
	if (section->has_jobs)
		printf(" %9" PRIu64, tally->jobs);
	if (tally->jobs)
		print_percentiles(&tally->durations->runs);
	if (tally->jobs && section->has_starts)
		print_percentiles(&tally->durations->waits);
	putchar('\n');
}

static void print_engines(const struct section *section)
{
	const struct gpu *gpu = section->gpu;

	printf("\n  %-12s", "Engine");
	print_job_heading(section);
	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		if (!section->recording->chosen_engines[gpu->first_counter + i])
			continue;
		printf("  %-12s", engine_name(section, i));
		print_percent(engine_busy(section, i));
		print_jobs(section, &section->result->engines[i]);
	}
}

static void print_counters(const struct section *section, const char *title, bool units)
{
	unsigned int zeros = 0;

	for (unsigned int i = 0; i < section->gpu->counter_count; i++) {
		const struct counter *counter = &section->gpu->counters[i];
		double mean = section->result->means[i];

		if (isnan(mean) || counter->kind == GPUBUSY_ENGINE ||
		    (counter->kind == GPUBUSY_UNIT) != units)
			continue;
		if (title)
			printf("\n  %-28s %8s\n", title, units ? "Busy" : "Mean");
		title = NULL;
		if (!mean && !verbose) {
			zeros++;
			continue;
		}
		printf("  %-28s %7.1f%s%s\n", section->gpu->labels[i], mean,
		       *counter_kind(counter)->unit == '%' ? "" : " ", counter_kind(counter)->unit);
	}
	if (zeros)
		printf("  (%u more at 0; -v lists them)\n", zeros);
}

static size_t rows_shown(size_t count)
{
	return verbose ? count : MIN(count, SHOWN_ROWS);
}

static void print_rows_left(size_t count)
{
	if (count > rows_shown(count))
		printf("  (%zu more; -v lists them)\n", count - rows_shown(count));
}

static void print_share(const struct section *section, const struct tally *tally)
{
	printf(" %-8s", engine_name(section, tally->engine));
	print_percent(section->has_starts ? percent(section, tally->busy) : NAN);
}

static void print_unattributed(const struct section *section)
{
	for (unsigned int i = 0; section->has_starts && i < section->gpu->counter_count; i++) {
		double rest = engine_busy(section, i) -
			      percent(section, section->result->engines[i].busy);

		if (rest >= 1 && section->recording->chosen_engines[section->gpu->first_counter + i])
			printf("  %-24s %7s %-8s %6.1f%%\n", "unattributed", "-",
			       engine_name(section, i), rest);
	}
}

static void print_processes(const struct section *section)
{
	printf("\n  %-24s %7s %-8s", "Process", "PID", "Engine");
	print_job_heading(section);
	for (size_t i = 0; i < rows_shown(section->result->processes.count); i++) {
		const struct tally *tally = section->result->processes.tallies[i];
		char name[128];

		printf("  %s %7" PRIu32, fit_text(name, sizeof(name), tally->process->name, 24),
		       tally->process->pid);
		print_share(section, tally);
		print_jobs(section, tally);
	}
	print_rows_left(section->result->processes.count);
	print_unattributed(section);
}

static void print_cgroups(const struct section *section)
{
	printf("\n  %-8s %7s %9s  Cgroup\n", "Engine", "Busy", "Jobs");
	for (size_t i = 0; i < rows_shown(section->result->cgroups.count); i++) {
		const struct tally *tally = section->result->cgroups.tallies[i];

		putchar(' ');
		print_share(section, tally);
		printf(" %9" PRIu64 "  %s\n", tally->jobs, tally->cgroup->path);
	}
	print_rows_left(section->result->cgroups.count);
}

static void print_longest(const struct section *section, const char *title,
			  const struct longest *longest)
{
	if (longest->count)
		printf("\n  %s\n", title);
	for (unsigned int i = 0; i < longest->count; i++) {
		const struct stretch *stretch = &longest->stretches[i];
		const struct process *process = stretch->process;

		printf("  %8s at %s", DURATION(stretch->span.end - stretch->span.begin),
		       SECONDS(stretch->span.begin));
		if (longest == &section->result->waits)
			printf(" by %s:%" PRIu32 " for %s", process->name, process->pid,
			       engine_name(section, stretch->engine));
		else if (process)
			printf(" until %s:%" PRIu32 " submitted", process->name, process->pid);
		putchar('\n');
	}
}

static void print_gpu(const struct analysis *analysis, const struct gpu *gpu)
{
	const struct recording *recording = analysis->recording;
	const struct gpu_analysis *result = &analysis->gpus[gpu->number];
	struct section section = {
		recording, gpu, result,
		.has_jobs = gpu->about.flags & GPU_HAS_JOBS,
		.has_starts = !(gpu->about.flags & GPU_HAS_NO_STARTS),
	};

	printf("\n%s: %s (%s, %s): %" PRIu64 " samples, %" PRIu64 " jobs\n\n", gpu->about.card,
	       gpu->about.model, gpu->about.driver, gpu->about.address, result->samples,
	       result->jobs);
	explain(&section);
	print_engines(&section);
	print_counters(&section, "Unit", true);
	print_counters(&section, "Counter", false);
	if (result->processes.count) {
		print_processes(&section);
		print_cgroups(&section);
	}
	if (jobs_are_complete(&section))
		print_longest(&section, "Longest idle gaps", &result->job_gaps);
	else if (result->samples)
		print_longest(&section, "Longest idle gaps, by samples", &result->sampled_gaps);
	print_longest(&section, "Longest waits", &result->waits);
}

static int run_report(int argc, char **argv)
{
	struct recording *recording;
	struct analysis *analysis;
	char date[64] = "";
	struct tm fields;
	time_t began;

	take_input_options(argc, argv);
	recording = open_input(argc, argv);
	analysis = analyse(recording, rows_shown(SIZE_MAX));
	began = recording->clocks[0].realtime / NS_PER_S;
	if (gmtime_r(&began, &fields))
		strftime(date, sizeof(date), "%F %T UTC", &fields);
	printf("Recorded %s%s%s\n", date, *recording->command ? ": " : "", recording->command);
	printf("%s, from %s to %s\n", DURATION(recording->span.end - recording->span.begin),
	       SECONDS(recording->span.begin), SECONDS(recording->span.end));
	for_each_chosen_gpu(gpu, recording)
		print_gpu(analysis, gpu);
	analysis_free(analysis);
	recording_close(recording);
	return 0;
}

static const struct command_option options[] = WITH_INPUT_OPTIONS();

COMMAND(report, .name = "report", .options = options, .run = run_report,
	.summary = "Sum up a recording: who used the GPU, who waited, and when it sat idle");
