// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "containers.h"
#include "job-order.h"
#include "timeline.h"

#define MAX_FLIGHTS	131072
/* In a tie: sorts starts after ends. */
#define STARTS		(UINT64_C(1) << 63)

struct timeline {
	const struct recording *recording;
	struct event event;

	struct job_order *order;
	struct flight *upcoming;	/* the next to be submitted */
	struct heap flying;
	struct flight *pool, *free_flights;
	size_t pool_used;
	uint64_t submitted;

	struct heap cursors;
	struct cursor *current;		/* gave the last event, and is not in the heap */
};

static void read_upcoming(struct timeline *timeline)
{
	struct flight *flight = timeline->free_flights;

	if (flight)
		timeline->free_flights = TAILQ_NEXT(flight, link);
	else if (timeline->pool_used <= MAX_FLIGHTS)
		flight = &timeline->pool[timeline->pool_used++];
	else
		errx(1, "%s has over %d jobs in flight at once", timeline->recording->file.name,
		     MAX_FLIGHTS);
	flight->number = ++timeline->submitted;
	timeline->upcoming = job_order_next(timeline->order, &flight->job) ? flight : NULL;
}

static void queue_cursor(struct timeline *timeline, struct cursor *cursor)
{
	const struct event *event = &cursor->event;

	/* A sample stands for the time before it, so it goes before a note of the same instant. */
	heap_push(&timeline->cursors, event->time, 2 * event->gpu->number + !cursor->wants_samples,
		  cursor);
}

static void add_cursor(struct timeline *timeline, struct cursor *cursor)
{
	if (cursor_next(cursor))
		queue_cursor(timeline, cursor);
	else
		cursor_close(cursor);
}

struct timeline *timeline_open(struct recording *recording, unsigned int what)
{
	struct timeline *timeline = new_array(1, sizeof(*timeline));
	uint64_t jobs = 0;

	timeline->recording = recording;
	timeline->event.type = EVENT_SUBMIT;
	for_each_chosen_gpu(gpu, recording) {
		jobs += gpu->jobs;
		if (what & TIMELINE_SERIES && gpu->samples)
			add_cursor(timeline, cursor_open(recording, gpu, true));
		if (what & TIMELINE_SERIES && gpu->notes)
			add_cursor(timeline, cursor_open(recording, gpu, false));
	}
	if (what & TIMELINE_JOBS && jobs) {
		timeline->order = job_order_open(recording);
		timeline->pool = new_array(MAX_FLIGHTS + 1, sizeof(*timeline->pool));
		read_upcoming(timeline);
	}
	return timeline;
}

static const struct event *job_event(struct timeline *timeline, enum event_type type, uint64_t time,
				     struct flight *flight)
{
	struct event *event = &timeline->event;

	event->type = type;
	event->time = time;
	event->gpu = &timeline->recording->gpus[flight->job.gpu];
	event->flight = flight;
	return event;
}

static const struct event *submit_next(struct timeline *timeline)
{
	struct flight *flight = timeline->upcoming;

	heap_push(&timeline->flying, flight->job.start, STARTS | flight->number, flight);
	read_upcoming(timeline);
	return job_event(timeline, EVENT_SUBMIT, flight->job.submit, flight);
}

static const struct event *advance_flight(struct timeline *timeline)
{
	bool starts = timeline->flying.entries[0].tie & STARTS;
	struct flight *flight = heap_pop(&timeline->flying);

	if (!starts)
		return job_event(timeline, EVENT_END, flight->job.end, flight);
	heap_push(&timeline->flying, flight->job.end, flight->number, flight);
	return job_event(timeline, EVENT_START, flight->job.start, flight);
}

const struct event *timeline_next(struct timeline *timeline)
{
	struct cursor *cursor = timeline->current;
	uint64_t submit, edge, job_time;

	if (timeline->event.type == EVENT_END) {
		TAILQ_NEXT(timeline->event.flight, link) = timeline->free_flights;
		timeline->free_flights = timeline->event.flight;
		timeline->event.type = EVENT_SUBMIT;
	}
	submit = timeline->upcoming ? timeline->upcoming->job.submit : UINT64_MAX;
	edge = heap_key(&timeline->flying);
	job_time = MIN(edge, submit);

	if (cursor) {
		timeline->current = NULL;
		if (!cursor_next(cursor))
			cursor_close(cursor);
		else if (cursor->event.time >= MIN(job_time, heap_key(&timeline->cursors)))
			queue_cursor(timeline, cursor);
		else
			timeline->current = cursor;
	}
	if (!timeline->current && timeline->cursors.count && heap_key(&timeline->cursors) <= job_time)
		timeline->current = heap_pop(&timeline->cursors);
	if (timeline->current)
		return &timeline->current->event;
	if (job_time == UINT64_MAX)
		return NULL;
	return edge <= submit ? advance_flight(timeline) : submit_next(timeline);
}

void timeline_close(struct timeline *timeline)
{
	if (timeline->current)
		cursor_close(timeline->current);
	while (timeline->cursors.count)
		cursor_close(heap_pop(&timeline->cursors));
	if (timeline->order)
		job_order_close(timeline->order);
	free(timeline->cursors.entries);
	free(timeline->flying.entries);
	free(timeline->pool);
	free(timeline);
}
