// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy sched map: a column for each engine, and a line for each switch. */
#include "containers.h"
#include "input.h"
#include "line.h"
#include "timeline.h"

#define OPTION_COMPACT	OPTION_OWN
#define COLUMN_WIDTH	4
#define MAX_COLUMNS	1024

/* A0 to Z9 come first, as in perf. */
static const char firsts[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
static const char seconds[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
#define FIRSTS	(sizeof(firsts) - 1)
#define CODES	(FIRSTS * (sizeof(seconds) - 1))

struct column {
	TAILQ_HEAD(, flight) running;	/* the latest to start is first */
	size_t offset;			/* of its cell in the line */
	const struct process *shown;
};

struct map {
	const struct recording *recording;
	struct column *columns;		/* by engine number */
	char *cells;
	size_t cells_size;
	unsigned int *codes;		/* by process, from 1 */
	unsigned int codes_given;
	const struct process *announced[CODES];
	/* An end whose line is held back, in case the engine goes straight on to another job. */
	struct column *ended;
	uint64_t end_time;
	bool printed;
};

static bool has_column(const struct recording *recording, const struct gpu *gpu,
		       unsigned int counter, bool compact)
{
	return recording->chosen_engines[gpu->first_counter + counter] &&
	       (gpu->engine_jobs[counter] || (!compact && gpu->about.flags & GPU_HAS_JOBS));
}

static unsigned int count_columns(const struct recording *recording, bool compact)
{
	unsigned int count = 0;

	for_each_chosen_gpu(gpu, recording) {
		for (unsigned int i = 0; i < gpu->counter_count; i++)
			count += has_column(recording, gpu, i, compact);
	}
	return count;
}

static void add_columns(struct map *map, const struct gpu *gpu, bool compact)
{
	if (gpu->about.flags & GPU_HAS_NO_STARTS)
		printf("# %s shows each job from submit to finish, its wait included\n",
		       gpu->about.card);
	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		struct column *column = &map->columns[gpu->first_counter + i];

		if (!has_column(map->recording, gpu, i, compact))
			continue;
		TAILQ_INIT(&column->running);
		column->offset = map->cells_size;
		putchar('#');
		for (size_t at = 0; at < column->offset; at += COLUMN_WIDTH)
			fputs("  | ", stdout);
		printf("  %s/%s\n", gpu->about.card, gpu->counters[i].name);
		memcpy(map->cells + column->offset, " .  ", COLUMN_WIDTH);
		map->cells_size += COLUMN_WIDTH;
	}
}

static unsigned int code_of(struct map *map, const struct process *process)
{
	if (!map->codes[process->number])
		map->codes[process->number] = ++map->codes_given;
	return (map->codes[process->number] - 1) % CODES;
}

static void show_latest(struct map *map, struct column *column)
{
	const struct flight *flight = TAILQ_FIRST(&column->running);
	char *cell = map->cells + column->offset;

	column->shown = flight ? job_process(map->recording, &flight->job) : NULL;
	cell[1] = flight ? firsts[code_of(map, column->shown) % FIRSTS] : '.';
	cell[2] = flight ? seconds[code_of(map, column->shown) / FIRSTS] : ' ';
}

static char *add_legend(struct map *map, const struct column *column, char *at)
{
	map->announced[code_of(map, column->shown)] = column->shown;
	*at++ = ' ';
	at = mempcpy(at, map->cells + column->offset + 1, 2);
	at = stpcpy(add_literal(at, " => "), column->shown->name);
	*at++ = ':';
	return add_number(at, column->shown->pid);
}

static bool needs_legend(struct map *map, const struct column *column)
{
	return column->shown && map->announced[code_of(map, column->shown)] != column->shown;
}

static void print_switch(struct map *map, const struct column *column, uint64_t time)
{
	bool first = !map->printed;
	char *line, *at;

	if (!within(map->recording->filter, time))
		return;
	map->printed = true;
	line = add_literal(output_begin(), "  ");
	at = mempcpy(line, map->cells, map->cells_size);
	line[column->offset] = '*';
	at = add_literal(add_fixed(at, time / 1000, 6, 14), " secs");
	if (needs_legend(map, column) || (verbose && column->shown))
		at = add_legend(map, column, at);
	/* With --time, other engines may be in the middle of a job. */
	for (unsigned int i = 0; first && i < map->recording->counter_count; i++) {
		if (needs_legend(map, &map->columns[i])) {
			output_commit(at);
			at = add_legend(map, &map->columns[i], output_begin());
		}
	}
	*at++ = '\n';
	output_commit(at);
}

static void add_edge(struct map *map, const struct event *event)
{
	struct flight *flight = event->flight;
	struct column *column = &map->columns[job_engine_number(map->recording, &flight->job)];
	bool starts = event->type == EVENT_START;

	if (map->ended && !(starts && column == map->ended && event->time == map->end_time))
		print_switch(map, map->ended, map->end_time);
	map->ended = starts ? NULL : column;
	map->end_time = event->time;
	if (starts)
		TAILQ_INSERT_HEAD(&column->running, flight, link);
	else
		TAILQ_REMOVE(&column->running, flight, link);
	show_latest(map, column);
	if (starts)
		print_switch(map, column, event->time);
}

static int run_map(int argc, char **argv)
{
	struct recording *recording;
	struct timeline *timeline;
	bool compact = false;
	struct map map = {};

	while (next_input_option(argc, argv) == OPTION_COMPACT)
		compact = true;
	recording = open_input(argc, argv);
	require_jobs(recording);
	if (count_columns(recording, compact) > MAX_COLUMNS)
		errx(1, "a map has at most %d engines: choose with -d, -e or --compact", MAX_COLUMNS);
	map.recording = recording;
	map.columns = new_array(recording->counter_count, sizeof(*map.columns));
	map.cells = new_array(recording->counter_count, COLUMN_WIDTH);
	map.codes = new_array(recording->process_count, sizeof(*map.codes));
	for_each_chosen_gpu(gpu, recording)
		add_columns(&map, gpu, compact);

	timeline = timeline_open(recording, false);
	for (const struct event *event; (event = timeline_next(timeline));) {
		if (event->type != EVENT_SUBMIT && !(event->flight->job.flags & GPUBUSY_JOB_NEVER_RAN))
			add_edge(&map, event);
	}
	if (map.ended)
		print_switch(&map, map.ended, map.end_time);
	output_flush();
	timeline_close(timeline);
	free(map.columns);
	free(map.cells);
	free(map.codes);
	recording_close(recording);
	return 0;
}

static const struct command_option options[] = WITH_INPUT_OPTIONS(
	{ OPTION_COMPACT, "compact", NULL, "leave out the engines that had no job" },
);

COMMAND(sched_map, .name = "sched map", .options = options, .run = run_map,
	.summary = "Who had each engine, a line for each switch");
