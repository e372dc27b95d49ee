// SPDX-License-Identifier: GPL-2.0-only
/* One table: a row for each job, each stretch of a counter at one value, and each note. */
#include <inttypes.h>

#include "export.h"
#include "line.h"
#include "meter.h"
#include "timeline.h"
#include "tool.h"

#define HEADING \
	"type,card,name,start_ns,end_ns,value,unit,submit_ns,pid,process,cgroup,ring,context,seqno,flags"
#define NO_JOB ",,,,,,,,"

static void begin_row(const char *type, const struct gpu *gpu, const char *name)
{
	fputs(type, stdout);
	putchar(',');
	put_csv_text(stdout, gpu->about.card);
	putchar(',');
	put_csv_text(stdout, name);
}

static char *add_field(char *at, uint64_t value)
{
	return add_number(add_literal(at, ","), value);
}

static void put_fields(const char *fields, const char *end)
{
	fwrite(fields, 1, end - fields, stdout);
}

static void put_reading(void *context, const struct gpu *gpu, unsigned int number, struct span span,
			double value)
{
	const struct counter *counter = &gpu->counters[number];
	char fields[128], *at = add_field(add_field(fields, span.begin), span.end);

	begin_row(counter_kind(counter)->name, gpu, counter->name);
	at = add_fixed(add_literal(at, ","), value < 1e15 ? 1000 * value + 0.5 : 1e18, 3, 0);
	at = stpcpy(add_literal(at, ","), counter_kind(counter)->unit);
	put_fields(fields, add_literal(at, NO_JOB "\n"));
}

static void put_job(const struct recording *recording, const struct gpu *gpu, const struct job *job)
{
	const struct process *process = job_process(recording, job);
	char fields[256], *at = fields;

	begin_row("job", gpu, gpu->counters[job->engine].name);
	at = job_has_run_time(job) ? add_field(at, job->start) : add_literal(at, ",");
	at = add_literal(add_field(at, job->end), ",,");
	at = add_field(add_field(at, job->submit), process->pid);
	put_fields(fields, add_literal(at, ","));
	put_csv_text(stdout, process->name);
	putchar(',');
	put_csv_text(stdout, recording->owners[job->owner].cgroup->path);
	at = add_field(add_field(add_field(fields, job->ring), job->context), job->seqno);
	put_fields(fields, add_literal(at, ","));
	*add_job_flags(fields, job->flags) = '\0';
	put_csv_text(stdout, fields);
	putchar('\n');
}

static void put_count(const struct event *event, const char *type, const char *name, uint64_t count,
		      const char *unit)
{
	if (!count)
		return;
	begin_row(type, event->gpu, name);
	printf(",%" PRIu64 ",,%" PRIu64 ",%s" NO_JOB "\n", event->time, count, unit);
}

static void put_event(const struct recording *recording, const struct event *event)
{
	if (event->type == EVENT_END) {
		put_job(recording, event->gpu, &event->flight->job);
	} else if (event->type == EVENT_STATE) {
		begin_row("state", event->gpu, state_name(event->value));
		printf(",%" PRIu64 ",,," NO_JOB "\n", event->time);
	} else if (event->type == EVENT_RATE) {
		put_count(event, "rate", "samples", event->value, "/s");
	} else if (event->type == EVENT_LOST) {
		put_count(event, "lost", "samples", event->lost.samples, "");
		put_count(event, "lost", "jobs", event->lost.jobs, "");
		put_count(event, "lost", "others", event->lost.others, "");
	}
}

void export_csv(struct recording *recording, uint64_t step)
{
	struct timeline *timeline = timeline_open(recording, TIMELINE_JOBS | TIMELINE_SERIES);
	struct meters *meters = meters_open(recording, step, put_reading, NULL);

	puts(HEADING);
	for (const struct event *event; (event = timeline_next(timeline)) && !ferror(stdout);) {
		meters_add(meters, event);
		if (within(recording->filter, event->time))
			put_event(recording, event);
	}
	meters_close(meters);
	timeline_close(timeline);
}
