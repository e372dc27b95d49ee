/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns samples, totals and levels into the mean of each counter over steps of time. */
#ifndef TRACE_METER_H
#define TRACE_METER_H

#include "cursor.h"

/* Steps of one value are joined. Those in which nothing was measured are left out. */
typedef void meter_reading(void *context, const struct gpu *gpu, unsigned int counter,
			   struct span span, double value);

/* Is shown every sample and note, in the order of cursor_open(). */
typedef void meter_event(void *context, const struct event *event);

/* Meters every chosen GPU, in one pass. With a step of 0, each sample is a step. SEE may be NULL. */
void meter_gpus(struct recording *recording, uint64_t step, meter_reading *reading,
		meter_event *see, void *context);

#endif
