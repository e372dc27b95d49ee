// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "containers.h"
#include "job-order.h"
#include "timeline.h"

#define MAX_FLIGHTS	131072
/* In a tie: sorts starts after ends. */
#define STARTS		(UINT64_C(1) << 63)

/* One GPU's samples and states, or its other notes. */
struct series {
	struct cursor *cursor;
	const struct event *event;
	uint64_t rank;			/* at one instant */
};

struct timeline {
	const struct recording *recording;
	struct event event;

	struct job_order *order;
	struct flight *upcoming;	/* the next to be submitted */
	struct heap flying;
	struct flight *pool, *free_flights;
	size_t pool_used;
	uint64_t submitted;

	struct series series[2 * MAX_GPUS];
	size_t series_count;
	struct heap waiting;
	struct series *current;		/* gave the last event, and is not in the heap */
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

static void add_series(struct timeline *timeline, struct cursor *cursor)
{
	struct series *series = &timeline->series[timeline->series_count];

	*series = (struct series){ cursor, cursor_next(cursor), timeline->series_count++ };
	if (series->event)
		heap_push(&timeline->waiting, series->event->time, series->rank, series);
}

struct timeline *timeline_open(struct recording *recording, bool with_series)
{
	struct timeline *timeline = new_array(1, sizeof(*timeline));
	uint64_t jobs = 0;

	timeline->recording = recording;
	timeline->event.type = EVENT_SUBMIT;
	for_each_chosen_gpu(gpu, recording) {
		jobs += gpu->jobs;
		if (with_series && (gpu->samples || gpu->change_count))
			add_series(timeline, cursor_open(recording, gpu, CURSOR_SAMPLES));
		if (with_series && gpu->notes)
			add_series(timeline, cursor_open(recording, gpu, CURSOR_NOTES));
	}
	if (jobs) {
		timeline->order = job_order_open(recording);
		timeline->pool = new_array(MIN(jobs, MAX_FLIGHTS) + 1, sizeof(*timeline->pool));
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
	struct series *series = timeline->current;
	struct heap *waiting = &timeline->waiting;
	uint64_t submit, edge, job_time;

	if (timeline->event.type == EVENT_END) {
		TAILQ_NEXT(timeline->event.flight, link) = timeline->free_flights;
		timeline->free_flights = timeline->event.flight;
		timeline->event.type = EVENT_SUBMIT;
	}
	submit = timeline->upcoming ? timeline->upcoming->job.submit : UINT64_MAX;
	edge = heap_key(&timeline->flying);
	job_time = MIN(edge, submit);

	if (series) {
		timeline->current = NULL;
		series->event = cursor_next(series->cursor);
		if (series->event && series->event->time < MIN(job_time, heap_key(waiting)))
			timeline->current = series;
		else if (series->event)
			heap_push(waiting, series->event->time, series->rank, series);
	}
	if (!timeline->current && waiting->count && heap_key(waiting) <= job_time)
		timeline->current = heap_pop(waiting);
	if (timeline->current)
		return timeline->current->event;
	if (job_time == UINT64_MAX)
		return NULL;
	return edge <= submit ? advance_flight(timeline) : submit_next(timeline);
}

void timeline_close(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->series_count; i++)
		cursor_close(timeline->series[i].cursor);
	if (timeline->order)
		job_order_close(timeline->order);
	free(timeline->waiting.entries);
	free(timeline->flying.entries);
	free(timeline->pool);
	free(timeline);
}
