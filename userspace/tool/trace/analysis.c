// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <sys/param.h>

#include "analysis.h"
#include "containers.h"
#include "meter.h"
#include "timeline.h"

/* Where the pass stands for one GPU. */
struct progress {
	struct gpu_analysis *result;
	uint64_t accounted;
	uint32_t state;
	unsigned int submitted, running;
	uint64_t job_gap;		/* so far, up to the accounted time */
	bool *has_submitted;		/* by process */
	struct span sampled_gap;
	uint32_t engine_masks[MAX_WORDS];
};

static uint64_t length_of(struct span span)
{
	return span.end - span.begin;
}

static void keep_if_long(struct longest *longest, struct stretch stretch)
{
	unsigned int at = longest->count;

	if (!length_of(stretch.span))
		return;
	for (; at && length_of(longest->stretches[at - 1].span) < length_of(stretch.span); at--) {
		if (at < LONGEST_KEPT)
			longest->stretches[at] = longest->stretches[at - 1];
	}
	if (at < LONGEST_KEPT)
		longest->stretches[at] = stretch;
	longest->count += longest->count < LONGEST_KEPT;
}

static void end_job_gap(struct progress *progress, const struct process *submitter)
{
	struct span gap = { progress->accounted - progress->job_gap, progress->accounted };

	keep_if_long(&progress->result->job_gaps, (struct stretch){ gap, submitter, 0 });
	/* Before its first job, a process may not even have existed. */
	if (submitter && progress->has_submitted[submitter->number])
		progress->result->idle_before[submitter->number] += progress->job_gap;
	if (submitter)
		progress->has_submitted[submitter->number] = true;
	progress->job_gap = 0;
}

static void end_sampled_gap(struct progress *progress)
{
	keep_if_long(&progress->result->sampled_gaps,
		     (struct stretch){ .span = progress->sampled_gap });
	progress->sampled_gap.begin = progress->sampled_gap.end;
}

static void see_idle(struct progress *progress, struct span idle)
{
	if (idle.begin > progress->sampled_gap.end) {
		end_sampled_gap(progress);
		progress->sampled_gap.begin = idle.begin;
	}
	progress->sampled_gap.end = MAX(progress->sampled_gap.end, idle.end);
}

static void account_until(struct progress *progress, uint64_t time)
{
	struct gpu_analysis *result = progress->result;
	uint64_t length;

	if (time <= progress->accounted)
		return;
	length = time - progress->accounted;
	if (progress->state == GPUBUSY_SUSPENDED) {
		result->asleep += length;
		see_idle(progress, (struct span){ progress->accounted, time });
	} else if (progress->state != GPUBUSY_ACTIVE) {
		result->unreadable += length;
	}
	if (progress->running) {
		result->running += length;
	} else if (progress->submitted) {
		result->stalled += length;
	} else if (progress->state <= GPUBUSY_SUSPENDED) {
		result->idle += length;
		progress->job_gap += length;
	} else {
		end_job_gap(progress, NULL);
	}
	progress->accounted = time;
}

static void add_sample(const struct recording *recording, struct progress *progress,
		       const struct event *event)
{
	const struct sample *sample = event->sample;
	struct span span = {
		clip(recording->span, event->time - MIN(sample->weight, event->time)),
		clip(recording->span, event->time),
	};
	uint32_t busy = 0;

	progress->result->samples += within(recording->filter, event->time);
	for (unsigned int i = 0; i < event->gpu->words_needed; i++)
		busy |= sample->words[i] & progress->engine_masks[i];
	if (sample->flags & GPUBUSY_SAMPLE_INCOMPLETE)
		progress->result->incomplete += length_of(span);
	else if (!busy)
		see_idle(progress, span);
}

static void advance(struct occupancy *occupancy, uint64_t time, int change)
{
	if (occupancy->running) {
		occupancy->total += time - occupancy->since;
		occupancy->share += (double)(time - occupancy->since) / occupancy->running;
	}
	occupancy->since = time;
	occupancy->running += change;
}

static struct tally *find_tally(struct tally **list, const struct gpu *gpu, unsigned int engine)
{
	while (*list && ((*list)->gpu != gpu || (*list)->engine != engine))
		list = &(*list)->next;
	if (!*list) {
		*list = new_array(1, sizeof(**list));
		(*list)->gpu = gpu;
		(*list)->engine = engine;
	}
	return *list;
}

static void add_job_event(struct analysis *analysis, struct progress *progress,
			  const struct event *event)
{
	const struct recording *recording = analysis->recording;
	struct gpu_analysis *result = progress->result;
	struct flight *flight = event->flight;
	const struct job *job = &flight->job;
	const struct owner *owner = &recording->owners[job->owner];
	const struct process *submitter = job_process(recording, job);
	struct tally *engine = &result->engines[job->engine], *cgroup;
	struct tally *process = find_tally(&analysis->by_process[submitter->number], event->gpu,
					   job->engine);
	int change = (event->type == EVENT_START) - (event->type == EVENT_END);
	uint64_t time = clip(recording->span, event->time), others_ran;
	bool counted = within(recording->filter, job->end);

	account_until(progress, time);
	progress->running += change;
	advance(&engine->occupancy, time, change);
	advance(&process->occupancy, time, change);
	others_ran = engine->occupancy.total - process->occupancy.total;

	if (event->type == EVENT_SUBMIT) {
		process->process = submitter;
		end_job_gap(progress, submitter->real);
		progress->submitted++;
		flight->notes[0] = others_ran;
	} else if (event->type == EVENT_START) {
		if (counted && job_has_wait(job)) {
			process->lifetimes += job->end - job->submit;
			process->wait_behind_others += others_ran - flight->notes[0];
			keep_if_long(&result->waits, (struct stretch){
				{ job->submit, job->start }, submitter, job->engine });
		}
		flight->share = engine->occupancy.share;
	} else {
		cgroup = find_tally(&analysis->by_cgroup[owner->cgroup->number], event->gpu,
				    job->engine);
		cgroup->cgroup = owner->cgroup;
		cgroup->busy += engine->occupancy.share - flight->share;
		process->busy += engine->occupancy.share - flight->share;
		engine->busy = engine->occupancy.total;
		progress->submitted--;
		if (!counted)
			return;
		result->jobs++;
		result->never_ran += !!(job->flags & GPUBUSY_JOB_NEVER_RAN);
		cgroup->jobs++;
		engine->jobs++;
		process->jobs++;
	}
}

static void add_event(struct analysis *analysis, struct progress *progress,
		      const struct event *event)
{
	const struct recording *recording = analysis->recording;

	if (event->type == EVENT_SAMPLE) {
		add_sample(recording, progress, event);
	} else if (event->type <= EVENT_END) {
		add_job_event(analysis, progress, event);
	} else if (event->type == EVENT_STATE) {
		account_until(progress, clip(recording->span, event->time));
		progress->state = event->value;
	} else if (event->type == EVENT_RATE && event->time < recording->span.end) {
		progress->result->slowest_hz = event->time <= recording->span.begin ? event->value :
					       MIN(progress->result->slowest_hz, event->value);
	}
}

static void take_mean(void *context, const struct gpu *gpu, unsigned int counter, struct span span,
		      double value)
{
	struct analysis *analysis = context;

	analysis->gpus[gpu->number].means[counter] = value;
}

static void begin_gpu(struct analysis *analysis, const struct gpu *gpu, struct progress *progress)
{
	struct gpu_analysis *result = &analysis->gpus[gpu->number];

	progress->result = result;
	progress->accounted = analysis->recording->span.begin;
	progress->has_submitted = new_array(analysis->recording->process_count, sizeof(bool));
	result->slowest_hz = gpu->about.sample_hz;
	result->means = new_array(gpu->counter_count, sizeof(*result->means));
	result->engines = new_array(gpu->counter_count, sizeof(*result->engines));
	result->idle_before = new_array(analysis->recording->process_count, sizeof(uint64_t));
	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		result->means[i] = NAN;
		if (gpu->counters[i].kind == GPUBUSY_ENGINE)
			progress->engine_masks[gpu->counters[i].word] |= gpu->counters[i].mask;
	}
}

struct analysis *analyse(struct recording *recording)
{
	struct analysis *analysis = new_array(1, sizeof(*analysis));
	struct progress *progress = new_array(recording->gpu_count, sizeof(*progress));
	struct meters *meters = meters_open(recording, length_of(recording->span), take_mean,
					    analysis);
	struct timeline *timeline = timeline_open(recording, TIMELINE_JOBS | TIMELINE_SERIES);

	analysis->recording = recording;
	analysis->gpus = new_array(recording->gpu_count, sizeof(*analysis->gpus));
	analysis->by_process = new_array(recording->process_count, sizeof(void *));
	analysis->by_cgroup = new_array(recording->cgroup_count, sizeof(void *));
	for_each_chosen_gpu(gpu, recording)
		begin_gpu(analysis, gpu, &progress[gpu->number]);
	for (const struct event *event; (event = timeline_next(timeline));) {
		meters_add(meters, event);
		add_event(analysis, &progress[event->gpu->number], event);
	}
	timeline_close(timeline);
	meters_close(meters);
	for_each_chosen_gpu(gpu, recording) {
		account_until(&progress[gpu->number], recording->span.end);
		end_job_gap(&progress[gpu->number], NULL);
		end_sampled_gap(&progress[gpu->number]);
		free(progress[gpu->number].has_submitted);
	}
	free(progress);
	return analysis;
}

static void add_durations(struct durations *durations, const struct job *job)
{
	if (durations && !(job->flags & GPUBUSY_JOB_NEVER_RAN))
		histogram_add(&durations->runs, job->end - job->start);
	if (durations && job_has_wait(job))
		histogram_add(&durations->waits, job->start - job->submit);
}

void find_durations(struct analysis *analysis, const struct gpu *gpu, struct tally **processes,
		    size_t count)
{
	struct gpu_analysis *result = &analysis->gpus[gpu->number];
	struct recording *recording = analysis->recording;
	struct records records;
	struct job job;

	for (size_t i = 0; i < count; i++)
		processes[i]->durations = new_array(1, sizeof(struct durations));
	for (unsigned int i = 0; i < gpu->counter_count; i++)
		result->engines[i].durations = new_array(1, sizeof(struct durations));
	records_open(&records, &recording->file);
	while (result->jobs && next_job(recording, &records, &job)) {
		struct tally **list = &analysis->by_process[job_process(recording, &job)->number];

		if (job.gpu != gpu->number || !within(recording->filter, job.end))
			continue;
		add_durations(result->engines[job.engine].durations, &job);
		add_durations(find_tally(list, gpu, job.engine)->durations, &job);
	}
	records_close(&records);
}

static void free_durations(struct durations *durations)
{
	if (durations) {
		histogram_free(&durations->runs);
		histogram_free(&durations->waits);
	}
	free(durations);
}

static void free_tallies(struct tally **lists, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		for (struct tally *tally = lists[i], *next; tally; tally = next) {
			next = tally->next;
			free_durations(tally->durations);
			free(tally);
		}
	}
	free(lists);
}

void analysis_free(struct analysis *analysis)
{
	for_each_chosen_gpu(gpu, analysis->recording) {
		struct gpu_analysis *result = &analysis->gpus[gpu->number];

		for (unsigned int i = 0; i < gpu->counter_count; i++)
			free_durations(result->engines[i].durations);
		free(result->engines);
		free(result->means);
		free(result->idle_before);
	}
	free_tallies(analysis->by_process, analysis->recording->process_count);
	free_tallies(analysis->by_cgroup, analysis->recording->cgroup_count);
	free(analysis->gpus);
	free(analysis);
}
