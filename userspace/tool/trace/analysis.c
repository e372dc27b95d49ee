// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <sys/param.h>

#include "analysis.h"
#include "containers.h"
#include "meter.h"
#include "timeline.h"

#define FIRST_BUCKETS	256

/* What a tally is of. One of a submitter is for a whole GPU, and its busy time is the GPU's wait. */
enum subject { OF_PROCESS, OF_CGROUP, OF_SUBMITTER };

/* Where the passes stand for one GPU. */
struct progress {
	const struct gpu *gpu;
	struct gpu_analysis *result;
	struct span span;

	/* Over samples. */
	struct span sampled_gap;
	uint32_t engine_masks[MAX_WORDS];
	struct state_change change;	/* the latest */

	/* Over jobs. */
	uint64_t accounted;
	size_t changes_seen;
	uint32_t state;
	unsigned int submitted, running;
	uint64_t job_gap;		/* so far, up to the accounted time */
};

struct series_pass {
	struct span filter;
	struct progress *progress;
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

static void see_state(struct progress *progress, uint64_t time, uint32_t state)
{
	time = clip(progress->span, time);
	if (progress->change.state == GPUBUSY_SUSPENDED && time > progress->change.time)
		see_idle(progress, (struct span){ progress->change.time, time });
	progress->change = (struct state_change){ time, state };
}

static void see_sample(struct progress *progress, const struct event *event)
{
	const struct sample *sample = event->sample;
	struct span span = {
		clip(progress->span, event->time - MIN(sample->weight, event->time)),
		clip(progress->span, event->time),
	};
	uint32_t busy = 0;

	for (unsigned int i = 0; i < event->gpu->words_needed; i++)
		busy |= sample->words[i] & progress->engine_masks[i];
	if (sample->flags & GPUBUSY_SAMPLE_INCOMPLETE)
		progress->result->incomplete += length_of(span);
	else if (!busy)
		see_idle(progress, span);
}

static void see_series(void *context, const struct event *event)
{
	const struct series_pass *pass = context;
	struct progress *progress = &pass->progress[event->gpu->number];
	struct gpu_analysis *result = progress->result;

	if (event->type == EVENT_SAMPLE) {
		result->samples += within(pass->filter, event->time);
		see_sample(progress, event);
	} else if (event->type == EVENT_STATE) {
		see_state(progress, event->time, event->value);
	} else if (event->type == EVENT_RATE && event->time < progress->span.end) {
		result->slowest_hz = event->time <= progress->span.begin ? event->value :
				     MIN(result->slowest_hz, event->value);
	}
}

static void take_mean(void *context, const struct gpu *gpu, unsigned int counter, struct span span,
		      double value)
{
	const struct series_pass *pass = context;

	pass->progress[gpu->number].result->means[counter] = value;
}

static struct tally **bucket_of(const struct analysis *analysis, uint64_t key)
{
	return &analysis->buckets[key * UINT64_C(0x9e3779b97f4a7c15) >>
				  (64 - __builtin_ctzll(analysis->bucket_count))];
}

static void insert_tally(struct analysis *analysis, struct tally *tally)
{
	struct tally **bucket = bucket_of(analysis, tally->key);

	tally->next = *bucket;
	*bucket = tally;
}

static void double_buckets(struct analysis *analysis)
{
	struct tally **old = analysis->buckets;

	analysis->bucket_count *= 2;
	analysis->buckets = new_array(analysis->bucket_count, sizeof(void *));
	for (size_t i = 0; i < analysis->bucket_count / 2; i++) {
		for (struct tally *tally = old[i], *next; tally; tally = next) {
			next = tally->next;
			insert_tally(analysis, tally);
		}
	}
	free(old);
}

/* PLACE is the number of an engine among all GPUs', or for a submitter that of the GPU. */
static struct tally *find_tally(struct analysis *analysis, enum subject subject, uint32_t number,
				unsigned int place)
{
	uint64_t key = (uint64_t)number << 32 | place << 2 | subject;
	struct tally *tally = *bucket_of(analysis, key);

	while (tally && tally->key != key)
		tally = tally->next;
	if (tally)
		return tally;
	if (++analysis->tally_count > analysis->bucket_count)
		double_buckets(analysis);
	tally = new_array(1, sizeof(*tally));
	tally->key = key;
	insert_tally(analysis, tally);
	return tally;
}

static void rank(struct ranking *ranking, struct tally *tally, const struct job *job)
{
	tally->engine = job->engine;
	ranking->tallies = grow(ranking->tallies, ranking->count, sizeof(void *));
	ranking->tallies[ranking->count++] = tally;
}

static struct tally *process_tally(struct analysis *analysis, const struct job *job)
{
	const struct process *process = job_process(analysis->recording, job);
	struct tally *tally = find_tally(analysis, OF_PROCESS, process->number,
					 job_engine_number(analysis->recording, job));

	if (!tally->process)
		rank(&analysis->gpus[job->gpu].processes, tally, job);
	tally->process = process;
	return tally;
}

static struct tally *cgroup_tally(struct analysis *analysis, const struct job *job)
{
	const struct cgroup *cgroup = analysis->recording->owners[job->owner].cgroup;
	struct tally *tally = find_tally(analysis, OF_CGROUP, cgroup->number,
					 job_engine_number(analysis->recording, job));

	if (!tally->cgroup)
		rank(&analysis->gpus[job->gpu].cgroups, tally, job);
	tally->cgroup = cgroup;
	return tally;
}

static void end_job_gap(struct progress *progress, const struct process *submitter)
{
	struct span gap = { progress->accounted - progress->job_gap, progress->accounted };

	keep_if_long(&progress->result->job_gaps, (struct stretch){ gap, submitter, 0 });
	progress->job_gap = 0;
}

static void account_in_state(struct progress *progress, uint64_t time)
{
	struct gpu_analysis *result = progress->result;
	uint64_t length;

	if (time <= progress->accounted)
		return;
	length = time - progress->accounted;
	if (progress->state == GPUBUSY_SUSPENDED)
		result->asleep += length;
	if (progress->state > GPUBUSY_SUSPENDED) {
		result->unreadable += length;
		end_job_gap(progress, NULL);
	} else if (progress->running) {
		result->running += length;
	} else if (progress->submitted) {
		result->stalled += length;
	} else {
		result->idle += length;
		progress->job_gap += length;
	}
	progress->accounted = time;
}

/* Returns the time on a clock that stands still while the GPU is unreadable. */
static uint64_t account_until(struct progress *progress, uint64_t time)
{
	const struct gpu *gpu = progress->gpu;

	time = clip(progress->span, time);
	while (progress->changes_seen < gpu->change_count &&
	       gpu->changes[progress->changes_seen].time <= time) {
		const struct state_change *change = &gpu->changes[progress->changes_seen++];

		account_in_state(progress, change->time);
		progress->state = change->state;
	}
	account_in_state(progress, time);
	return time - progress->result->unreadable;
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

static void see_submit(struct analysis *analysis, struct progress *progress,
		       const struct process *process)
{
	struct tally *submitter = find_tally(analysis, OF_SUBMITTER, process->number,
					     progress->gpu->number);
	struct gpu_analysis *result = progress->result;

	/* Before its first job, a process may not even have existed. */
	if (submitter->jobs++)
		submitter->busy += progress->job_gap;
	if (submitter->busy > result->awaited_for) {
		result->awaited = process;
		result->awaited_for = submitter->busy;
	}
	end_job_gap(progress, process);
	progress->submitted++;
}

static void see_end(struct analysis *analysis, struct progress *progress,
		    const struct flight *flight)
{
	const struct job *job = &flight->job;
	struct gpu_analysis *result = progress->result;
	struct tally *engine = &result->engines[job->engine], *cgroup = cgroup_tally(analysis, job);

	cgroup->busy += engine->occupancy.share - flight->mark;
	flight->tally->busy += engine->occupancy.share - flight->mark;
	engine->busy = engine->occupancy.total;
	progress->submitted--;
	if (!within(analysis->recording->filter, job->end))
		return;
	result->jobs++;
	result->never_ran += !!(job->flags & GPUBUSY_JOB_NEVER_RAN);
	cgroup->jobs++;
	engine->jobs++;
	flight->tally->jobs++;
}

/* A flight's mark is how long others had run by its submit, and from its start the engine's share. */
static void see_job(struct analysis *analysis, struct progress *progress, const struct event *event)
{
	struct flight *flight = event->flight;
	const struct job *job = &flight->job;
	struct tally *engine = &progress->result->engines[job->engine];
	struct tally *process = event->type == EVENT_SUBMIT ? process_tally(analysis, job) :
							      flight->tally;
	int change = (event->type == EVENT_START) - (event->type == EVENT_END);
	uint64_t time = account_until(progress, event->time), others_ran;

	progress->running += change;
	advance(&engine->occupancy, time, change);
	advance(&process->occupancy, time, change);
	others_ran = engine->occupancy.total - process->occupancy.total;

	if (event->type == EVENT_SUBMIT) {
		see_submit(analysis, progress, process->process->real);
		flight->tally = process;
		flight->mark = others_ran;
	} else if (event->type == EVENT_START) {
		if (within(analysis->recording->filter, job->end) && job_has_wait(job)) {
			process->lifetimes += job->end - job->submit;
			process->wait_behind_others += others_ran - flight->mark;
			keep_if_long(&progress->result->waits, (struct stretch){
				{ job->submit, job->start }, process->process, job->engine });
		}
		flight->mark = engine->occupancy.share;
	} else {
		see_end(analysis, progress, flight);
	}
}

static int compare_tallies(const void *first, const void *second)
{
	const struct tally *a = *(struct tally *const *)first, *b = *(struct tally *const *)second;

	return ORDER(b->busy, a->busy) ?: ORDER(b->jobs, a->jobs) ?: ORDER(a->key, b->key);
}

/* Leaves out those whose jobs only waited in the chosen time. */
static void sort_ranking(struct ranking *ranking)
{
	struct tally **tallies = ranking->tallies;

	if (ranking->count)
		qsort(tallies, ranking->count, sizeof(void *), compare_tallies);
	while (ranking->count && !tallies[ranking->count - 1]->jobs &&
	       !tallies[ranking->count - 1]->busy)
		ranking->count--;
}

static void begin_gpu(struct analysis *analysis, const struct gpu *gpu, struct progress *progress)
{
	struct gpu_analysis *result = &analysis->gpus[gpu->number];

	progress->gpu = gpu;
	progress->result = result;
	progress->span = analysis->recording->span;
	progress->accounted = progress->span.begin;
	result->slowest_hz = gpu->about.sample_hz;
	result->means = new_array(gpu->counter_count, sizeof(*result->means));
	result->engines = new_array(gpu->counter_count, sizeof(*result->engines));
	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		result->means[i] = NAN;
		if (gpu->counters[i].kind == GPUBUSY_ENGINE)
			progress->engine_masks[gpu->counters[i].word] |= gpu->counters[i].mask;
	}
}

static void end_gpu(struct progress *progress, size_t shown)
{
	struct gpu_analysis *result = progress->result;

	see_state(progress, progress->span.end, GPUBUSY_ACTIVE);
	end_sampled_gap(progress);
	account_until(progress, progress->span.end);
	end_job_gap(progress, NULL);
	sort_ranking(&result->processes);
	sort_ranking(&result->cgroups);
	for (size_t i = 0; i < MIN(result->processes.count, shown); i++)
		result->processes.tallies[i]->durations = new_array(1, sizeof(struct durations));
	for (unsigned int i = 0; i < progress->gpu->counter_count; i++)
		result->engines[i].durations = new_array(1, sizeof(struct durations));
}

static void add_durations(struct durations *durations, const struct job *job)
{
	if (durations && !(job->flags & GPUBUSY_JOB_NEVER_RAN))
		histogram_add(&durations->runs, job->end - job->start);
	if (durations && job_has_wait(job))
		histogram_add(&durations->waits, job->start - job->submit);
}

static void find_durations(struct analysis *analysis)
{
	struct recording *recording = analysis->recording;
	struct records records;
	struct job job;

	records_open(&records, &recording->file, HOLDS_JOBS);
	while (next_job(recording, &records, &job)) {
		if (!within(recording->filter, job.end))
			continue;
		add_durations(analysis->gpus[job.gpu].engines[job.engine].durations, &job);
		add_durations(process_tally(analysis, &job)->durations, &job);
	}
	records_close(&records);
}

struct analysis *analyse(struct recording *recording, size_t shown)
{
	struct analysis *analysis = new_array(1, sizeof(*analysis));
	struct progress *progress = new_array(recording->gpu_count, sizeof(*progress));
	struct timeline *timeline;

	analysis->recording = recording;
	analysis->gpus = new_array(recording->gpu_count, sizeof(*analysis->gpus));
	analysis->bucket_count = FIRST_BUCKETS;
	analysis->buckets = new_array(FIRST_BUCKETS, sizeof(void *));
	for_each_chosen_gpu(gpu, recording)
		begin_gpu(analysis, gpu, &progress[gpu->number]);
	meter_gpus(recording, length_of(recording->span), take_mean, see_series,
		   &(struct series_pass){ recording->filter, progress });
	timeline = timeline_open(recording, false);
	for (const struct event *event; (event = timeline_next(timeline));)
		see_job(analysis, &progress[event->gpu->number], event);
	timeline_close(timeline);
	for_each_chosen_gpu(gpu, recording)
		end_gpu(&progress[gpu->number], shown);
	free(progress);
	find_durations(analysis);
	return analysis;
}

static void free_durations(struct durations *durations)
{
	if (durations) {
		histogram_free(&durations->runs);
		histogram_free(&durations->waits);
	}
	free(durations);
}

void analysis_free(struct analysis *analysis)
{
	for_each_chosen_gpu(gpu, analysis->recording) {
		struct gpu_analysis *result = &analysis->gpus[gpu->number];

		for (unsigned int i = 0; i < gpu->counter_count; i++)
			free_durations(result->engines[i].durations);
		free(result->engines);
		free(result->means);
		free(result->processes.tallies);
		free(result->cgroups.tallies);
	}
	for (size_t i = 0; i < analysis->bucket_count; i++) {
		for (struct tally *tally = analysis->buckets[i], *next; tally; tally = next) {
			next = tally->next;
			free_durations(tally->durations);
			free(tally);
		}
	}
	free(analysis->buckets);
	free(analysis->gpus);
	free(analysis);
}
