// SPDX-License-Identifier: GPL-2.0-only
/* What "gpubusy stat" prints. */
#include <math.h>
#include <stdlib.h>

#include "stat.h"

#define MAX_PRINTED_PROCESSES 20

/* What some processes used together. */
struct use {
	unsigned int processes;
	double seconds[GPUBUSY_MAX_ENGINES], total_seconds, jobs;
};

struct figures {
	struct use own, unknown;
	double busy, values[GPUBUSY_MAX_COUNTERS], seconds[GPUBUSY_MAX_ENGINES];
	double sensors[USUAL_SENSORS];
};

static void add_use(struct use *use, const struct tally *tally, unsigned int engines)
{
	use->jobs = use->processes++ ? use->jobs + tally->jobs : tally->jobs;
	for (unsigned int i = 0; i < engines; i++) {
		use->seconds[i] += tally->timed ? tally->engine_ns[i] / 1e9 : NAN;
		use->total_seconds += tally->engine_ns[i] / 1e9;
	}
}

/*
 * The device is measured for up to a tick longer than the command ran. Others' work goes on through
 * that time and the command's does not, so the span to divide by lies between the two.
 */
static double busy_span_ns(const struct run *run, const struct figures *figures, double measured_ns,
			   unsigned int engines)
{
	double device_seconds = 0, own_share;

	for (unsigned int i = 0; i < engines; i++)
		device_seconds += figures->seconds[i];
	if (!device_seconds || measured_ns <= run->elapsed_ns)
		return measured_ns;
	own_share = fmin((figures->own.total_seconds + figures->unknown.total_seconds) / device_seconds, 1);
	return own_share * run->elapsed_ns + (1 - own_share) * measured_ns;
}

static double mean_of(const struct gpubusy_counter *counter, double total, double measured_ns,
		      double span_ns)
{
	if (!measured_ns || !(counter->flags & GPUBUSY_COUNTER_TOTAL))
		return NAN;
	if (counter->kind == GPUBUSY_FREQUENCY)
		return total / measured_ns;
	if (counter->kind == GPUBUSY_EVENTS)
		return total * 1e9 / measured_ns;
	return fmin(100 * total / (counter->kind == GPUBUSY_RESIDENCY ? measured_ns : span_ns), 100);
}

static bool shows_peak(enum gpubusy_sensor sensor)
{
	return sensor <= GPUBUSY_GTT_TOTAL || sensor == GPUBUSY_TEMPERATURE;
}

static void work_out(struct figures *figures, const struct run *run, const struct summary *summary)
{
	const struct gpubusy_reading *reading = gpubusy_gpu_reading(summary->gpu);
	const struct gpubusy_info *info = gpubusy_gpu_info(summary->gpu);
	double span_ns;

	*figures = (struct figures){ .busy = NAN };
	for (size_t i = 0; i < summary->tally_count; i++) {
		const struct tally *tally = summary->tallies[i];

		if (tally->owner != OWNER_OTHER)
			add_use(tally->owner == OWNER_COMMAND ? &figures->own : &figures->unknown, tally,
				info->engine_count);
	}
	for (unsigned int i = 0; i < info->engine_count; i++)
		figures->seconds[i] = reading->measured_ns ? reading->totals[i] / 1e9 : NAN;
	span_ns = busy_span_ns(run, figures, reading->measured_ns, info->engine_count);
	for (unsigned int i = 0; i < info->counter_count; i++)
		figures->values[i] = mean_of(&info->counters[i], reading->totals[i],
					     reading->measured_ns, span_ns);
	for (unsigned int i = 0; i < info->engine_count; i++)
		figures->busy = fmax(figures->busy, figures->values[i]);
	for (int i = 0; i < USUAL_SENSORS; i++)
		figures->sensors[i] = !summary->samples[i] ? NAN : shows_peak(i) ? summary->peaks[i] :
				      summary->sums[i] / summary->samples[i];
}

static double busy_of(const struct use *use, const struct run *run, unsigned int engines)
{
	double seconds = NAN;

	for (unsigned int i = 0; i < engines; i++)
		seconds = fmax(seconds, use->seconds[i]);
	return isnan(seconds) ? NAN : fmin(100 * seconds * 1e9 / run->elapsed_ns, 100);
}

static uint64_t total_ns(const struct tally *tally)
{
	uint64_t total = 0;

	for (int i = 0; i < GPUBUSY_MAX_ENGINES; i++)
		total += tally->engine_ns[i];
	return total;
}

static int busiest_first(const void *a, const void *b)
{
	const struct tally *left = *(struct tally *const *)a, *right = *(struct tally *const *)b;

	return (total_ns(left) < total_ns(right)) - (total_ns(left) > total_ns(right)) ?:
	       left->pid - right->pid;
}

static void sort_tallies(const struct summary *summary)
{
	if (summary->tallies)
		qsort(summary->tallies, summary->tally_count, sizeof(void *), busiest_first);
}

static struct use use_of(const struct tally *tally, unsigned int engines)
{
	struct use use = {};

	add_use(&use, tally, engines);
	return use;
}

static void print_use(FILE *file, const struct run *run, const struct summary *summary,
		      const struct use *use)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(summary->gpu);

	fprintf(file, "  %s", PERCENT(busy_of(use, run, info->engine_count)));
	for (unsigned int i = 0; i < info->engine_count; i++)
		if (use->seconds[i] > 0)
			fprintf(file, "  %s %.3f s", info->counters[i].name, use->seconds[i]);
	if (use->jobs > 0)
		fprintf(file, "  jobs %.0f", use->jobs);
}

static void print_processes(FILE *file, const struct run *run, const struct summary *summary,
			    unsigned int count)
{
	unsigned int printed = 0;
	char name[128];

	sort_tallies(summary);
	for (size_t i = 0; i < summary->tally_count && printed < MAX_PRINTED_PROCESSES; i++) {
		const struct tally *tally = summary->tallies[i];
		struct use use = use_of(tally, gpubusy_gpu_info(summary->gpu)->engine_count);

		if (tally->owner != OWNER_COMMAND)
			continue;
		printed++;
		fprintf(file, "  %9d  %s", tally->pid, fit_text(name, sizeof(name), tally->name, 15));
		print_use(file, run, summary, &use);
		if (!isnan(tally->peak_vram_bytes))
			fprintf(file, "  VRAM %s", BYTES(tally->peak_vram_bytes));
		if (!isnan(tally->peak_system_bytes))
			fprintf(file, "  system %s", BYTES(tally->peak_system_bytes));
		fputc('\n', file);
	}
	if (count > printed)
		fprintf(file, "  %9s  and %u more\n", "", count - printed);
}

static void print_gpu(FILE *file, const struct run *run, const struct summary *summary)
{
	const struct gpubusy_reading *reading = gpubusy_gpu_reading(summary->gpu);
	const struct gpubusy_info *info = gpubusy_gpu_info(summary->gpu);
	struct figures figures;

	work_out(&figures, run, summary);
	fprintf(file, "\n%s  %s  %s (%s, %s)\n", info->label,
		isnan(figures.busy) ? "not measured" : PERCENT(figures.busy),
		SAFE(gpubusy_gpu_name(summary->gpu)), info->address, info->source);
	if (summary->locked_mhz)
		fprintf(file, "  %-9s  %d MHz\n", "locked at", summary->locked_mhz);
	if (isnan(figures.busy))
		return;
	if (reading->measured_ns + 200 * NS_PER_MS < run->elapsed_ns)
		fprintf(file, "  %-9s  for only %.3f s\n", "measured", reading->measured_ns / 1e9);
	print_counters(file, summary->gpu, figures.values);
	print_sensors(file, figures.sensors);
	fprintf(file, "  %-9s", "command");
	if (figures.own.processes)
		print_use(file, run, summary, &figures.own);
	else
		fputs("  was not seen to use it", file);
	fputc('\n', file);
	print_processes(file, run, summary, figures.own.processes);
	if (figures.unknown.total_seconds) {
		fprintf(file, "  %-9s", "fleeting");
		print_use(file, run, summary, &figures.unknown);
		fprintf(file, "  (%u ended too soon to tell whose)\n", figures.unknown.processes);
	}
}

void print_summary_text(FILE *file, const struct run *run)
{
	fputc('\n', file);
	for (char **word = run->command; *word; word++)
		fprintf(file, "%s%s", word == run->command ? "'" : " ", SAFE(*word));
	fprintf(file, "' ran for %.3f s and exited with %d\n", run->elapsed_ns / 1e9, run->exit_status);
	for (const struct summary *summary = run->summaries; summary; summary = summary->next)
		print_gpu(file, run, summary);
}

static struct json_object *use_json(struct json_object *record, const struct run *run,
				    const struct summary *summary, const struct use *use)
{
	unsigned int engines = gpubusy_gpu_info(summary->gpu)->engine_count;

	add_member(record, "busy", json_number(busy_of(use, run, engines), 1));
	add_member(record, "engine_seconds", engines_json(summary->gpu, use->seconds, 6));
	add_member(record, "jobs", json_number(use->jobs, 0));
	return record;
}

static struct json_object *processes_json(const struct run *run, const struct summary *summary)
{
	struct json_object *rows = must(json_object_new_array());

	sort_tallies(summary);
	for (size_t i = 0; i < summary->tally_count; i++) {
		const struct tally *tally = summary->tallies[i];
		struct use use = use_of(tally, gpubusy_gpu_info(summary->gpu)->engine_count);
		struct json_object *row;

		if (tally->owner != OWNER_COMMAND)
			continue;
		row = new_record();
		add_member(row, "pid", json_number(tally->pid, 0));
		add_member(row, "name", json_text(tally->name));
		use_json(row, run, summary, &use);
		add_member(row, "vram_bytes", json_number(tally->peak_vram_bytes, 0));
		add_member(row, "system_bytes", json_number(tally->peak_system_bytes, 0));
		json_object_array_add(rows, row);
	}
	return rows;
}

void print_summary_json(FILE *file, const struct run *run)
{
	for (const struct summary *summary = run->summaries; summary; summary = summary->next) {
		const struct gpubusy_reading *reading = gpubusy_gpu_reading(summary->gpu);
		struct json_object *record = new_record();
		struct figures figures;

		work_out(&figures, run, summary);
		add_member(record, "elapsed", json_number(run->elapsed_ns / 1e9, 3));
		add_member(record, "measured", json_number(reading->measured_ns / 1e9, 3));
		add_member(record, "exit_status", json_number(run->exit_status, 0));
		add_identity(record, summary->gpu, reading->state);
		add_member(record, "locked_mhz", summary->locked_mhz ? json_number(summary->locked_mhz, 0) : NULL);
		add_member(record, "busy", json_number(figures.busy, 1));
		for (int i = 0; i < USUAL_SENSORS; i++)
			add_member(record, gpubusy_sensor_name(i), sensor_json(i, figures.sensors[i]));
		add_counters(record, summary->gpu, figures.values);
		add_member(record, "engine_seconds", engines_json(summary->gpu, figures.seconds, 6));
		add_member(record, "command", use_json(new_record(), run, summary, &figures.own));
		add_member(record, "fleeting", use_json(new_record(), run, summary, &figures.unknown));
		add_member(record, "processes", processes_json(run, summary));
		put_record(file, record);
	}
}
