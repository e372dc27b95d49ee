// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy sched script: every event, a line each. */
#include <inttypes.h>

#include "containers.h"
#include "input.h"
#include "line.h"
#include "timeline.h"

#define OPTION_NS OPTION_OWN

/* A counter that samples hold, as a line shows it. */
struct sampled {
	uint32_t word, mask;
	uint32_t length;
	bool is_level;
	char text[MAX_NAME + 17];
};

struct sampled_list {
	struct sampled *each;
	size_t count;
};

struct script {
	const struct recording *recording;
	bool nanoseconds;
	struct phrase *processes, *engines, *gpus;
	struct sampled_list sampled[MAX_GPUS];
};

static char *add_time(const struct script *script, char *at, uint64_t time)
{
	return script->nanoseconds ? add_fixed(at, time, 9, 16) : add_fixed(at, time / 1000, 6, 13);
}

static char *add_job_prefix(struct script *script, char *at, const struct event *event)
{
	const struct job *job = &event->flight->job;
	const struct process *process = job_process(script->recording, job);
	struct phrase *who = &script->processes[process->number];
	struct phrase *where = &script->engines[job_engine_number(script->recording, job)];

	if (!who->text)
		*who = make_phrase(new_text("%16s %7" PRIu32, process->name, process->pid));
	if (!where->text)
		*where = make_phrase(new_text(" [%s/%s] ", event->gpu->about.card,
					      event->gpu->labels[job->engine]));
	at = add_phrase(add_phrase(at, who), where);
	return add_time(script, at, event->time);
}

static char *add_job(struct script *script, char *at, const struct event *event)
{
	const struct job *job = &event->flight->job;

	at = add_job_prefix(script, at, event);
	if (event->type == EVENT_SUBMIT)
		at = add_literal(at, ": submit: context=");
	else if (event->type == EVENT_START)
		at = add_literal(at, ": start: context=");
	else
		at = add_literal(at, ": end: context=");
	at = add_number(add_literal(add_number(at, job->context), " seqno="), job->seqno);
	if (event->type == EVENT_START) {
		at = add_number(add_literal(at, " ring="), job->ring);
		at = add_number(add_literal(at, " wait_ns="), job->start - job->submit);
	} else if (event->type == EVENT_END) {
		if (job->flags & JOB_NO_START)
			at = add_number(add_literal(at, " submit_to_finish_ns="), job->end - job->submit);
		else if (job_has_run_time(job))
			at = add_number(add_literal(at, " run_ns="), job->end - job->start);
		if (job->flags & ~JOB_NO_START)
			at = add_job_flags(add_literal(at, " flags="), job->flags & ~JOB_NO_START);
	} else if (verbose) {
		at = stpcpy(add_literal(at, " cgroup="),
			    script->recording->owners[job->owner].cgroup->path);
	}
	return at;
}

static char *add_label(char *at, const struct gpu *gpu, unsigned int counter)
{
	return stpcpy(add_literal(at, " "), gpu->labels[counter]);
}

static void list_sampled(struct sampled_list *list, const struct gpu *gpu)
{
	list->each = new_array(gpu->counter_count, sizeof(*list->each));
	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		const struct counter *counter = &gpu->counters[i];
		struct sampled *sampled = &list->each[list->count];

		if (!counter->mask || !counter_kind(counter))
			continue;
		sampled->word = counter->word;
		sampled->mask = counter->mask;
		sampled->is_level = counter_kind(counter)->is_level;
		sampled->length = add_label(sampled->text, gpu, i) - sampled->text;
		list->count++;
	}
}

static char *add_sample(char *at, const struct sampled_list *list, const struct sample *sample)
{
	uint32_t any = 0;

	at = add_number(add_literal(at, ": sample: weight_ns="), sample->weight);
	if (sample->flags & GPUBUSY_SAMPLE_INCOMPLETE)
		at = add_literal(at, " flags=incomplete");
	for (unsigned int i = 0; i < sample->word_count; i++) {
		any |= sample->words[i];
		if (verbose)
			at = add_hex(stpcpy(at, i ? "," : " words="), sample->words[i]);
	}
	for (size_t i = 0; any && i < list->count; i++) {
		const struct sampled *sampled = &list->each[i];
		uint32_t bits = sample->words[sampled->word] & sampled->mask;

		/* Copying every name costs less than a branch that cannot be foreseen. */
		memcpy(at, sampled->text, sizeof(sampled->text));
		at += sampled->length * !!bits;
		if (sampled->is_level && bits)
			at = add_number(add_literal(at, "="), bits);
	}
	return at;
}

static char *add_totals(char *at, const struct gpu *gpu, const struct totals *totals)
{
	at = add_number(add_literal(at, ": totals: measured_ns="), totals->measured);
	for (unsigned int i = 0; i < totals->count; i++) {
		const struct counter *counter = &gpu->counters[i];

		if (counter->flags & COUNTER_HAS_TOTAL && counter_kind(counter))
			at = add_number(add_literal(add_label(at, gpu, i), "="), totals->values[i]);
	}
	return at;
}

static char *add_series(struct script *script, char *at, const struct event *event)
{
	struct sampled_list *sampled = &script->sampled[event->gpu->number];
	struct phrase *where = &script->gpus[event->gpu->number];

	if (!where->text) {
		*where = make_phrase(new_text("%16s %7s [%s] ", "-", "-", event->gpu->about.card));
		list_sampled(sampled, event->gpu);
	}
	at = add_time(script, add_phrase(at, where), event->time);
	switch (event->type) {
	case EVENT_SAMPLE:
		return add_sample(at, sampled, event->sample);
	case EVENT_TOTALS:
		return add_totals(at, event->gpu, event->totals);
	case EVENT_LEVEL:
		at = add_number(add_literal(at, ": level: length_ns="), event->level.length);
		at = add_label(at, event->gpu, event->level.counter);
		return add_number(add_literal(at, "="), event->level.value);
	case EVENT_STATE:
		return stpcpy(add_literal(at, ": state: "), state_name(event->value));
	case EVENT_RATE:
		return add_number(add_literal(at, ": rate: hz="), event->value);
	default:
		at = add_number(add_literal(at, ": lost: samples="), event->lost.samples);
		at = add_number(add_literal(at, " jobs="), event->lost.jobs);
		return add_number(add_literal(at, " others="), event->lost.others);
	}
}

static int run_script(int argc, char **argv)
{
	struct recording *recording;
	struct timeline *timeline;
	struct script script = {};

	while (next_input_option(argc, argv) == OPTION_NS)
		script.nanoseconds = true;
	recording = open_input(argc, argv);
	script.recording = recording;
	script.processes = new_array(recording->process_count, sizeof(struct phrase));
	script.engines = new_array(recording->counter_count, sizeof(struct phrase));
	script.gpus = new_array(recording->gpu_count, sizeof(struct phrase));

	timeline = timeline_open(recording, true);
	for (const struct event *event; (event = timeline_next(timeline));) {
		char *end;

		if (!within(recording->filter, event->time) ||
		    (event->type == EVENT_START && !job_has_run_time(&event->flight->job)))
			continue;
		if (event->type <= EVENT_END)
			end = add_job(&script, output_begin(), event);
		else
			end = add_series(&script, output_begin(), event);
		output_commit(add_literal(end, "\n"));
	}
	output_flush();
	timeline_close(timeline);
	free_phrases(script.processes, recording->process_count);
	free_phrases(script.engines, recording->counter_count);
	free_phrases(script.gpus, recording->gpu_count);
	for (unsigned int i = 0; i < recording->gpu_count; i++)
		free(script.sampled[i].each);
	recording_close(recording);
	return 0;
}

static const struct command_option options[] = WITH_INPUT_OPTIONS(
	{ OPTION_NS, "ns", NULL, "show times to the nanosecond" },
);

COMMAND(sched_script, .name = "sched script", .options = options, .run = run_script,
	.summary = "Every event in time order, a line each");
