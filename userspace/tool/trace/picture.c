// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <sys/param.h>

#include "containers.h"
#include "meter.h"
#include "picture.h"
#include "timeline.h"

static void choose_colours(struct picture *picture, struct recording *recording)
{
	double *busy = new_array(recording->process_count, sizeof(*busy));
	struct records records;
	struct job job;

	records_open(&records, &recording->file, HOLDS_JOBS);
	while (next_job(recording, &records, &job))
		busy[job_process(recording, &job)->number] +=
			1 + clip(recording->span, job.end) - clip(recording->span, job.start);
	records_close(&records);
	for (unsigned int colour = 0; colour < PICTURE_COLOURS - 1; colour++) {
		unsigned int busiest = 0;

		for (unsigned int i = 0; i < recording->process_count; i++)
			busiest = busy[i] > busy[busiest] ? i : busiest;
		if (!busy[busiest])
			break;
		picture->colours[colour].process = recording->processes[busiest];
		busy[busiest] = 0;
	}
	free(busy);
}

unsigned int picture_colour_of(const struct picture *picture, const struct job *job)
{
	const struct process *process = job_process(picture->recording, job);
	unsigned int colour = 0;

	while (colour < PICTURE_COLOURS - 1 && picture->colours[colour].process != process)
		colour++;
	return colour;
}

/* Times here are from the picture's left edge. */
static void change_layer(const struct picture *picture, struct layer *layer, uint64_t time,
			 int change)
{
	if (!layer->cells)
		layer->cells = new_array(PICTURE_COLUMNS, sizeof(*layer->cells));
	if (!layer->active)
		layer->since = time;
	layer->active += change;
	while (!layer->active && layer->since < time) {
		uint64_t column = layer->since / picture->step;
		uint64_t until = MIN(time, (column + 1) * picture->step);

		layer->cells[column] += (double)(until - layer->since) / picture->step;
		layer->since = until;
	}
}

static void add_job_event(struct picture *picture, const struct event *event)
{
	const struct recording *recording = picture->recording;
	uint64_t time = clip(recording->span, event->time) - recording->span.begin;
	const struct job *job = &event->flight->job;
	unsigned int number = picture_colour_of(picture, job);
	struct picture_colour *colour = &picture->colours[number];
	struct picture_counter *engine = &picture->counters[job_engine_number(recording, job)];
	int change = event->type == EVENT_START ? 1 : -1;

	if (event->type == EVENT_SUBMIT) {
		change_layer(picture, &colour->waiting, time, 1);
		engine->job_count++;
		if (picture->job_count++ < PICTURE_JOBS)
			picture->jobs[picture->job_count - 1] = *job;
		return;
	}
	if (event->type == EVENT_START)
		change_layer(picture, &colour->waiting, time, -1);
	change_layer(picture, &colour->running, time, change);
	change_layer(picture, &engine->jobs[number], time, change);
}

static void add_reading(void *context, const struct gpu *gpu, unsigned int counter, struct span span,
			double value)
{
	struct picture *picture = context;
	float **means = &picture->counters[gpu->first_counter + counter].means;

	if (!*means) {
		*means = new_array(PICTURE_COLUMNS, sizeof(**means));
		for (unsigned int i = 0; i < PICTURE_COLUMNS; i++)
			(*means)[i] = NAN;
	}
	for (uint64_t time = span.begin; time < span.end; time += picture->step)
		(*means)[(time - picture->recording->span.begin) / picture->step] = value;
}

struct picture *picture_make(struct recording *recording)
{
	uint64_t length = recording->span.end - recording->span.begin;
	struct picture *picture = new_array(1, sizeof(*picture));
	struct timeline *timeline;

	picture->recording = recording;
	picture->step = howmany(length, PICTURE_COLUMNS);
	picture->columns = howmany(length, picture->step);
	picture->counters = new_array(recording->counter_count, sizeof(*picture->counters));
	choose_colours(picture, recording);
	meter_gpus(recording, picture->step, add_reading, NULL, picture);
	timeline = timeline_open(recording, false);
	for (const struct event *event; (event = timeline_next(timeline));)
		add_job_event(picture, event);
	timeline_close(timeline);
	return picture;
}

void picture_free(struct picture *picture)
{
	for (unsigned int i = 0; i < picture->recording->counter_count; i++) {
		free(picture->counters[i].means);
		for (unsigned int colour = 0; colour < PICTURE_COLOURS; colour++)
			free(picture->counters[i].jobs[colour].cells);
	}
	for (unsigned int colour = 0; colour < PICTURE_COLOURS; colour++) {
		free(picture->colours[colour].running.cells);
		free(picture->colours[colour].waiting.cells);
	}
	free(picture->counters);
	free(picture);
}
