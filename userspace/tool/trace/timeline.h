/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of the chosen GPUs in time order, in bounded memory. */
#ifndef TRACE_TIMELINE_H
#define TRACE_TIMELINE_H

#include <sys/queue.h>

#include "cursor.h"

/* A job between its EVENT_SUBMIT and its EVENT_END. Every job has an EVENT_START too. */
struct flight {
	struct job job;
	uint64_t number;	/* from 1, in the order of submission */
	union {			/* for the view's use */
		TAILQ_ENTRY(flight) link;
		uint64_t notes[2];
		struct {
			struct tally *tally;
			double mark;
		};
	};
};

/* Gives jobs, and if asked samples and notes too, which takes two more passes for each GPU. */
struct timeline *timeline_open(struct recording *recording, bool with_series);

/*
 * Valid until the next call; NULL at the end. Events outside the chosen time are given where they
 * bear on it, so views check or clip. At one instant, ends come before starts.
 */
const struct event *timeline_next(struct timeline *timeline);
void timeline_close(struct timeline *timeline);

#endif
