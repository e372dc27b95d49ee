// SPDX-License-Identifier: GPL-2.0-only
/*
 * gpubusy sched replay: mock-up threads act out a recording. A thread for each process submits, and
 * one for each ring starts and ends jobs. The main thread deals out the steps through a fixed queue.
 * A step depends only on earlier ones, so the oldest can always go ahead.
 */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <time.h>

#include "containers.h"
#include "input.h"
#include "timeline.h"

/* For processes, and again for rings. Any more share threads. */
#define MAX_THREADS	128
#define QUEUE_STEPS	65536
#define STACK_SIZE	(128 << 10)
#define MAX_HOURS	24

/* Steps are numbered from 1, so that 0 is none. */
struct step {
	uint64_t due;		/* since the first */
	uint64_t after;		/* the step that it depends on */
	uint64_t next;		/* of the same actor */
	struct actor *actor;
	bool done;
};

struct actor {
	struct replay *replay;
	pthread_t thread;
	pthread_cond_t has_step, did_step;
	uint64_t first, last;	/* of its steps that are not done */
	uint64_t ring;		/* which one it plays */
};

struct replay {
	struct recording *recording;
	pthread_mutex_t lock;
	struct step *steps;
	uint64_t dealt;
	struct actor *submitters[MAX_THREADS], *rings[MAX_THREADS];
	unsigned int submitter_count, ring_count;
	uint64_t *last_ends;	/* by process */
	bool playing, quitting;

	/* Of this run. */
	uint64_t began, ended, recorded, jobs, steps_done, latest;
	double lateness;
};

static struct step *step_at(const struct replay *replay, uint64_t number)
{
	return &replay->steps[number % QUEUE_STEPS];
}

/* A step's place is reused only once it is done. */
static void wait_for_step(struct replay *replay, uint64_t number)
{
	struct step *step = step_at(replay, number);

	while (number && number + QUEUE_STEPS > replay->dealt && !step->done)
		pthread_cond_wait(&step->actor->did_step, &replay->lock);
}

static void perform(struct replay *replay, struct step *step)
{
	uint64_t due = replay->began + step->due, now = now_ns();

	if (now < due) {
		pthread_mutex_unlock(&replay->lock);
		while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				       &(struct timespec){ due / NS_PER_S, due % NS_PER_S },
				       NULL) == EINTR)
			;
		pthread_mutex_lock(&replay->lock);
	}
	wait_for_step(replay, step->after);
	replay->ended = now_ns();
	replay->lateness += replay->ended - due;
	replay->latest = MAX(replay->latest, replay->ended - due);
	replay->steps_done++;
	step->done = true;
}

static void *act(void *argument)
{
	struct actor *actor = argument;
	struct replay *replay = actor->replay;

	pthread_mutex_lock(&replay->lock);
	while (!replay->quitting) {
		struct step *step = step_at(replay, actor->first);

		if (!replay->playing || !actor->first) {
			pthread_cond_wait(&actor->has_step, &replay->lock);
			continue;
		}
		perform(replay, step);
		actor->first = step->next;
		pthread_cond_broadcast(&actor->did_step);
	}
	pthread_mutex_unlock(&replay->lock);
	return NULL;
}

static struct actor *new_actor(struct replay *replay)
{
	struct actor *actor = new_array(1, sizeof(*actor));
	pthread_attr_t attributes;

	actor->replay = replay;
	pthread_cond_init(&actor->has_step, NULL);
	pthread_cond_init(&actor->did_step, NULL);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	errno = pthread_create(&actor->thread, &attributes, act, actor);
	if (errno)
		err(1, "cannot start a thread");
	pthread_attr_destroy(&attributes);
	return actor;
}

static struct actor *find_submitter(struct replay *replay, const struct process *process)
{
	struct actor **actor = &replay->submitters[process->number % MAX_THREADS];

	if (!*actor) {
		*actor = new_actor(replay);
		replay->submitter_count++;
	}
	return *actor;
}

static struct actor *find_ring(struct replay *replay, const struct job *job)
{
	uint64_t ring = (uint64_t)job->ring << 32 | job_engine_number(replay->recording, job);
	struct actor *actor;

	for (unsigned int i = 0; i < replay->ring_count; i++) {
		if (replay->rings[i]->ring == ring)
			return replay->rings[i];
	}
	if (replay->ring_count == MAX_THREADS)
		return replay->rings[job->ring % MAX_THREADS];
	actor = new_actor(replay);
	actor->ring = ring;
	replay->rings[replay->ring_count++] = actor;
	return actor;
}

static void wake_actors(struct replay *replay)
{
	for (unsigned int i = 0; i < MAX_THREADS; i++) {
		if (replay->submitters[i])
			pthread_cond_signal(&replay->submitters[i]->has_step);
		if (replay->rings[i])
			pthread_cond_signal(&replay->rings[i]->has_step);
	}
}

static void begin_playing(struct replay *replay)
{
	if (replay->playing)
		return;
	replay->playing = true;
	replay->began = now_ns();
	replay->ended = replay->began;
	wake_actors(replay);
}

static uint64_t deal_step(struct replay *replay, struct actor *actor, uint64_t after)
{
	struct step *step = step_at(replay, replay->dealt + 1);

	if (step->actor && !step->done) {
		begin_playing(replay);
		/* Sleep through many steps, so as not to disturb each. */
		wait_for_step(replay, replay->dealt + 1 - QUEUE_STEPS + QUEUE_STEPS / 64);
		wait_for_step(replay, replay->dealt + 1 - QUEUE_STEPS);
	}
	*step = (struct step){ .due = replay->recorded, .after = after, .actor = actor };
	replay->dealt++;
	if (actor->first) {
		step_at(replay, actor->last)->next = replay->dealt;
	} else {
		actor->first = replay->dealt;
		pthread_cond_signal(&actor->has_step);
	}
	actor->last = replay->dealt;
	return replay->dealt;
}

static void deal_event(struct replay *replay, const struct event *event)
{
	struct flight *flight = event->flight;
	const struct process *process = job_process(replay->recording, &flight->job)->real;
	uint64_t *last_end = &replay->last_ends[process->number];

	if (event->type == EVENT_SUBMIT) {
		flight->notes[0] = deal_step(replay, find_submitter(replay, process), *last_end);
	} else if (event->type == EVENT_START) {
		deal_step(replay, find_ring(replay, &flight->job), flight->notes[0]);
	} else {
		*last_end = deal_step(replay, find_ring(replay, &flight->job), 0);
		replay->jobs++;
	}
}

static void play(struct replay *replay)
{
	struct timeline *timeline = timeline_open(replay->recording, false);
	struct span filter = replay->recording->filter;
	uint64_t first = 0, dealt_before = replay->dealt;

	replay->jobs = 0;
	replay->steps_done = 0;
	replay->latest = 0;
	replay->lateness = 0;
	for (const struct event *event; (event = timeline_next(timeline));) {
		if (!within(filter, event->flight->job.end))
			continue;
		pthread_mutex_lock(&replay->lock);
		if (replay->dealt == dealt_before)
			first = clip(filter, event->time);
		replay->recorded = clip(filter, event->time) - first;
		deal_event(replay, event);
		pthread_mutex_unlock(&replay->lock);
	}
	timeline_close(timeline);

	pthread_mutex_lock(&replay->lock);
	begin_playing(replay);
	for (uint64_t i = 0; i < MIN(replay->dealt, QUEUE_STEPS); i++)
		wait_for_step(replay, replay->dealt - i);
	replay->playing = false;
	pthread_mutex_unlock(&replay->lock);
}

static void dismiss(struct actor *actor)
{
	if (actor)
		pthread_join(actor->thread, NULL);
	free(actor);
}

static void dismiss_all(struct replay *replay)
{
	pthread_mutex_lock(&replay->lock);
	replay->quitting = true;
	wake_actors(replay);
	pthread_mutex_unlock(&replay->lock);
	for (unsigned int i = 0; i < MAX_THREADS; i++) {
		dismiss(replay->submitters[i]);
		dismiss(replay->rings[i]);
	}
}

static void repeat(struct replay *replay, uint64_t runs)
{
	double total = 0;

	for (uint64_t run = 1; run <= runs || !runs; run++) {
		double length;

		play(replay);
		if (!replay->jobs)
			errx(1, "there is no job to replay");
		if (run == 1)
			printf("%" PRIu64 " jobs over %.3f ms, acted by %u process and %u ring threads\n",
			       replay->jobs, (double)replay->recorded / NS_PER_MS,
			       replay->submitter_count, replay->ring_count);
		length = (double)(replay->ended - replay->began) / NS_PER_MS;
		total += length;
		printf("#%-3" PRIu64 ": %.3f ms (%+.3f), ravg: %.3f ms, %" PRIu64
		       " steps late by avg: %.3f ms, max: %.3f ms\n", run, length,
		       length - (double)replay->recorded / NS_PER_MS, total / run, replay->steps_done,
		       replay->lateness / replay->steps_done / NS_PER_MS,
		       (double)replay->latest / NS_PER_MS);
		if (fflush(stdout))
			err(1, "standard output");
	}
}

static void check_length(const struct recording *recording)
{
	uint64_t begin = clip(recording->filter, recording->jobs.begin);

	if (clip(recording->filter, recording->jobs.end) > begin + MAX_HOURS * 3600 * NS_PER_S)
		errx(1, "a run would take over %d hours: choose a part with --time", MAX_HOURS);
}

static int run_replay(int argc, char **argv)
{
	struct replay replay = { .lock = PTHREAD_MUTEX_INITIALIZER };
	uint64_t runs = 10;

	while (next_input_option(argc, argv) == 'r')
		runs = parse_integer("--repeat", optarg, 0, INT32_MAX);
	replay.recording = open_input(argc, argv);
	require_jobs(replay.recording);
	check_length(replay.recording);
	replay.steps = new_array(QUEUE_STEPS, sizeof(*replay.steps));
	replay.last_ends = new_array(replay.recording->process_count, sizeof(uint64_t));
	/* The threads inherit this. By default every sleep may last 50 us longer. */
	prctl(PR_SET_TIMERSLACK, 1);
	puts("Mock-up threads keep to the recorded timing; nothing is sent to a GPU.");
	fflush(stdout);
	repeat(&replay, runs);
	dismiss_all(&replay);
	free(replay.steps);
	free(replay.last_ends);
	recording_close(replay.recording);
	return 0;
}

static const struct command_option options[] = WITH_INPUT_OPTIONS(
	{ 'r', "repeat", "COUNT", "how many times (default: 10; 0 for ever)" },
);

COMMAND(sched_replay, .name = "sched replay", .options = options, .run = run_replay,
	.summary = "Act out the recorded timing with mock-up threads; no GPU commands are replayed");
