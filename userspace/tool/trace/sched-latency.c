// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy sched latency: how long each process's jobs ran and waited. */
#include <getopt.h>
#include <inttypes.h>

#include "containers.h"
#include "cursor.h"
#include "input.h"
#include "line.h"

enum sort_key { BY_RUNTIME, BY_COUNT, BY_SWITCH, BY_AVG, BY_MAX, BY_PID, BY_NAME, SORT_KEYS };
#define SORT_CHOICES "runtime|count|switch|avg|max|pid|name"

struct row {
	const struct process *process;
	unsigned int merged;
	uint64_t jobs, delays;
	double runtime, delay_sum;
	struct span worst;
};

/* Delays are waits, or on a GPU that gives no starts the times from submit to finish. */
struct table {
	bool has_starts;
	struct row *rows;
	size_t count;
};

static enum sort_key sort_keys[SORT_KEYS] = { BY_AVG, BY_MAX, BY_COUNT, BY_RUNTIME };
static size_t sort_key_count = 4;

static void parse_sort_keys(char *list)
{
	sort_key_count = 0;
	for (char *key = strtok(list, ", "); key; key = strtok(NULL, ", ")) {
		if (sort_key_count == SORT_KEYS)
			usage_error("--sort takes at most %d keys", SORT_KEYS);
		sort_keys[sort_key_count++] = parse_choice("--sort", key, SORT_CHOICES);
	}
	if (!sort_key_count)
		usage_error("--sort needs a key");
}

static uint64_t worst_delay(const struct row *row)
{
	return row->worst.end - row->worst.begin;
}

static double mean_delay(const struct row *row)
{
	return row->delays ? row->delay_sum / row->delays : 0;
}

static int compare_by(enum sort_key key, const struct row *a, const struct row *b)
{
	switch (key) {
	case BY_RUNTIME:
		return ORDER(b->runtime, a->runtime);
	case BY_AVG:
		return ORDER(mean_delay(b), mean_delay(a));
	case BY_MAX:
		return ORDER(worst_delay(b), worst_delay(a));
	case BY_PID:
		return ORDER(a->process->pid, b->process->pid);
	case BY_NAME:
		return strcmp(a->process->name, b->process->name);
	default:
		return ORDER(b->jobs, a->jobs);
	}
}

static int compare_names(const void *a, const void *b)
{
	return compare_by(BY_NAME, a, b);
}

static int compare_rows(const void *a, const void *b)
{
	int order = 0;

	for (size_t i = 0; i < sort_key_count && !order; i++)
		order = compare_by(sort_keys[i], a, b);
	return order ?: compare_by(BY_PID, a, b) ?: compare_by(BY_NAME, a, b);
}

static void add_to_row(struct row *row, const struct row *more)
{
	if (more->delays && (!row->delays || worst_delay(more) > worst_delay(row)))
		row->worst = more->worst;
	row->jobs += more->jobs;
	row->delays += more->delays;
	row->runtime += more->runtime;
	row->delay_sum += more->delay_sum;
}

static void add_job(struct row *row, const struct job *job)
{
	struct row one = { .jobs = 1 };

	if (job->flags & JOB_NO_START || job_has_wait(job)) {
		one.delays = 1;
		one.worst.begin = job->submit;
		one.worst.end = job->flags & JOB_NO_START ? job->end : job->start;
		one.delay_sum = worst_delay(&one);
	}
	if (job_has_run_time(job))
		one.runtime = job->end - job->start;
	add_to_row(row, &one);
}

static void sort_table(const struct recording *recording, struct table *table, bool merge)
{
	struct row *rows = table->rows;
	size_t used = 0;

	for (unsigned int i = 0; i < recording->process_count; i++) {
		rows[i].process = recording->processes[i];
		rows[i].merged = 1;
		if (rows[i].jobs)
			rows[used++] = rows[i];
	}
	if (merge)
		qsort(rows, used, sizeof(*rows), compare_names);
	for (size_t i = 0; i < used; i++) {
		if (merge && table->count && !compare_names(&rows[i], &rows[table->count - 1])) {
			add_to_row(&rows[table->count - 1], &rows[i]);
			rows[table->count - 1].merged++;
		} else {
			rows[table->count++] = rows[i];
		}
	}
	qsort(rows, table->count, sizeof(*rows), compare_rows);
}

static void print_rule(void)
{
	putchar(' ');
	for (int i = 0; i < 150; i++)
		putchar('-');
	putchar('\n');
}

static void print_work(const struct table *table, const char *label, const struct row *row)
{
	char fitted[256];

	printf("  %s|", fit_text(fitted, sizeof(fitted), label, 32));
	if (table->has_starts)
		printf("%11.3f ms ", row->runtime / NS_PER_MS);
	else
		printf("%14s ", "-");
	printf("|%9" PRIu64 " |", row->jobs);
}

static void print_row(const struct table *table, const struct row *row)
{
	char label[256];

	if (row->merged > 1)
		snprintf(label, sizeof(label), "%s:(%u)", row->process->name, row->merged);
	else
		snprintf(label, sizeof(label), "%s:%" PRIu32, row->process->name, row->process->pid);
	print_work(table, label, row);
	if (row->delays)
		printf(" avg: %8.3f ms | max: %8.3f ms | max start: %13s s | max end: %13s s",
		       mean_delay(row) / NS_PER_MS, (double)worst_delay(row) / NS_PER_MS,
		       SECONDS(row->worst.begin), SECONDS(row->worst.end));
	putchar('\n');
}

static void print_table(const struct table *table)
{
	struct row total = {};

	putchar('\n');
	if (!table->has_starts)
		puts(" Submit-to-finish times, waits included: the driver does not say when a job starts.");
	print_rule();
	printf("  %-32s|   Runtime ms  |     Jobs | %-16s | %-16s | %-26s | %s\n", "Process",
	       table->has_starts ? "Avg wait ms" : "Avg to finish ms",
	       table->has_starts ? "Max wait ms" : "Max to finish ms", "Max start", "Max end");
	print_rule();
	for (size_t i = 0; i < table->count; i++) {
		print_row(table, &table->rows[i]);
		add_to_row(&total, &table->rows[i]);
	}
	print_rule();
	print_work(table, "TOTAL:", &total);
	putchar('\n');
}

static int run_latency(int argc, char **argv)
{
	struct table tables[] = { { .has_starts = true }, { .has_starts = false } };
	struct recording *recording;
	struct records records;
	bool merge = false;
	struct job job;

	for (int key; (key = next_input_option(argc, argv)) != -1;) {
		if (key == 's')
			parse_sort_keys(optarg);
		else
			merge = key == 'm';
	}
	recording = open_input(argc, argv);
	require_jobs(recording);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		tables[i].rows = new_array(recording->process_count, sizeof(struct row));
	records_open(&records, &recording->file, HOLDS_JOBS);
	while (next_job(recording, &records, &job)) {
		struct row *rows = tables[!!(job.flags & JOB_NO_START)].rows;

		if (within(recording->filter, job.end))
			add_job(&rows[job_process(recording, &job)->number], &job);
	}
	records_close(&records);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		sort_table(recording, &tables[i], merge);
	if (tables[0].count || !tables[1].count)
		print_table(&tables[0]);
	if (tables[1].count)
		print_table(&tables[1]);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		free(tables[i].rows);
	recording_close(recording);
	return 0;
}

static const struct command_option options[] = WITH_INPUT_OPTIONS(
	{ 's', "sort", SORT_CHOICES, "one or several, with commas (default: avg,max,count,runtime)" },
	{ 'm', "merge", NULL, "one row for all the processes of a name" },
	{ 'p', "pids", NULL, "one row for each process (the default)" },
);

COMMAND(sched_latency, .name = "sched latency", .options = options, .run = run_latency,
	.summary = "Run time, job count and waits, for each process");
