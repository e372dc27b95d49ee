/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording reduced to a fixed number of columns, whatever its length. */
#ifndef TRACE_PICTURE_H
#define TRACE_PICTURE_H

#include "recording.h"

#define PICTURE_COLUMNS	1000
/* The busiest processes get a colour each, and the last is for all the others. */
#define PICTURE_COLOURS	8
/* Up to this many, jobs are kept one by one too. */
#define PICTURE_JOBS	1000

/* For each column, the part of its time in which at least one of some jobs was in some phase. */
struct layer {
	float *cells;		/* NULL if never */
	unsigned int active;
	uint64_t since;
};

struct picture_counter {
	float *means;		/* NULL, or NAN in a column where it was not measured */
	struct layer jobs[PICTURE_COLOURS];
	uint64_t job_count;
};

struct picture_colour {
	const struct process *process;		/* NULL for "others" */
	struct layer running, waiting;
};

struct picture {
	const struct recording *recording;
	uint64_t step;
	unsigned int columns;
	struct picture_counter *counters;	/* by first_counter + counter */
	struct picture_colour colours[PICTURE_COLOURS];
	uint64_t job_count;
	struct job jobs[PICTURE_JOBS];
};

struct picture *picture_make(struct recording *recording);
unsigned int picture_colour_of(const struct picture *picture, const struct job *job);
void picture_free(struct picture *picture);

#endif
