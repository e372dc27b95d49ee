// SPDX-License-Identifier: GPL-2.0-only
/* One table: a row for each job, each stretch of a counter at one value, and each note. */
#include "containers.h"
#include "export.h"
#include "line.h"
#include "meter.h"
#include "timeline.h"

#define HEADING \
	"type,card,name,start_ns,end_ns,value,unit,submit_ns,pid,process,cgroup,ring,context,seqno,flags"
#define NO_JOB ",,,,,,,,"

/* Each name as a quoted field, with a comma before it. */
struct table {
	const struct recording *recording;
	struct phrase *cards, *counters, *processes, *cgroups;
};

static char *add_name(char *at, struct phrase *field, const char *name)
{
	if (!field->text) {
		FILE *file = must(open_memstream(&field->text, &field->length));

		fputc(',', file);
		put_csv_text(file, name);
		if (fclose(file))
			must(NULL);
	}
	return add_phrase(at, field);
}

static char *add_field(char *at, uint64_t value)
{
	return add_number(add_literal(at, ","), value);
}

static char *begin_row(struct table *table, const char *type, const struct gpu *gpu)
{
	return add_name(stpcpy(output_begin(), type), &table->cards[gpu->number], gpu->about.card);
}

static char *add_counter(struct table *table, char *at, const struct gpu *gpu, unsigned int number)
{
	return add_name(at, &table->counters[gpu->first_counter + number],
			gpu->counters[number].name);
}

static void put_reading(void *context, const struct gpu *gpu, unsigned int number, struct span span,
			double value)
{
	const struct counter_kind *kind = counter_kind(&gpu->counters[number]);
	char *at = add_counter(context, begin_row(context, kind->name, gpu), gpu, number);

	at = add_field(add_field(at, span.begin), span.end);
	at = add_fixed(add_literal(at, ","), value < 1e15 ? 1000 * value + 0.5 : 1e18, 3, 0);
	at = stpcpy(add_literal(at, ","), kind->unit);
	output_commit(add_literal(at, NO_JOB "\n"));
}

static void put_job(struct table *table, const struct gpu *gpu, const struct job *job)
{
	const struct cgroup *cgroup = table->recording->owners[job->owner].cgroup;
	const struct process *process = job_process(table->recording, job);
	char *at = add_counter(table, begin_row(table, "job", gpu), gpu, job->engine);
	char flags[JOB_FLAGS_SIZE];

	at = job_has_run_time(job) ? add_field(at, job->start) : add_literal(at, ",");
	at = add_literal(add_field(at, job->end), ",,");
	at = add_field(add_field(at, job->submit), process->pid);
	at = add_name(at, &table->processes[process->number], process->name);
	at = add_name(at, &table->cgroups[cgroup->number], cgroup->path);
	at = add_field(add_field(add_field(at, job->ring), job->context), job->seqno);
	*add_job_flags(flags, job->flags) = '\0';
	if (strchr(flags, ','))
		at = add_literal(stpcpy(add_literal(at, ",\""), flags), "\"");
	else
		at = stpcpy(add_literal(at, ","), flags);
	output_commit(add_literal(at, "\n"));
}

static char *begin_note(struct table *table, const struct event *event, const char *type,
			const char *name)
{
	char *at = stpcpy(add_literal(begin_row(table, type, event->gpu), ","), name);

	return add_literal(add_field(at, event->time), ",");
}

static void put_count(struct table *table, const struct event *event, const char *type,
		      const char *name, uint64_t count, const char *unit)
{
	char *at;

	if (!count)
		return;
	at = add_literal(add_field(begin_note(table, event, type, name), count), ",");
	output_commit(add_literal(stpcpy(at, unit), NO_JOB "\n"));
}

static void put_note(void *context, const struct event *event)
{
	struct table *table = context;

	if (!within(table->recording->filter, event->time))
		return;
	if (event->type == EVENT_STATE) {
		output_commit(add_literal(begin_note(table, event, "state", state_name(event->value)),
					  ",," NO_JOB "\n"));
	} else if (event->type == EVENT_RATE) {
		put_count(table, event, "rate", "samples", event->value, "/s");
	} else if (event->type == EVENT_LOST) {
		put_count(table, event, "lost", "samples", event->lost.samples, "");
		put_count(table, event, "lost", "jobs", event->lost.jobs, "");
		put_count(table, event, "lost", "others", event->lost.others, "");
	}
}

void export_csv(struct recording *recording, uint64_t step)
{
	struct timeline *timeline = timeline_open(recording, false);
	struct table table = {
		recording,
		.cards = new_array(recording->gpu_count, sizeof(struct phrase)),
		.counters = new_array(recording->counter_count, sizeof(struct phrase)),
		.processes = new_array(recording->process_count, sizeof(struct phrase)),
		.cgroups = new_array(recording->cgroup_count, sizeof(struct phrase)),
	};

	output_commit(add_literal(output_begin(), HEADING "\n"));
	for (const struct event *event; (event = timeline_next(timeline));) {
		if (event->type == EVENT_END && within(recording->filter, event->time))
			put_job(&table, event->gpu, &event->flight->job);
	}
	timeline_close(timeline);
	meter_gpus(recording, step, put_reading, put_note, &table);
	output_flush();
	free_phrases(table.cards, recording->gpu_count);
	free_phrases(table.counters, recording->counter_count);
	free_phrases(table.processes, recording->process_count);
	free_phrases(table.cgroups, recording->cgroup_count);
}
