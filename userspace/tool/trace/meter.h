/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns one GPU's samples and totals into the mean of each counter over steps of time. */
#ifndef TRACE_METER_H
#define TRACE_METER_H

#include "cursor.h"

/* Steps of one value are joined. Those in which nothing was measured are left out. */
typedef void meter_reading(void *context, const struct gpu *gpu, unsigned int counter,
			   struct span span, double value);

/* Meters every chosen GPU. With a step of 0, each sample is a step. */
struct meters *meters_open(const struct recording *recording, uint64_t step,
			   meter_reading *reading, void *context);
/* Takes every event of a timeline, and ignores those of jobs. */
void meters_add(struct meters *meters, const struct event *event);
/* Gives the last readings. */
void meters_close(struct meters *meters);

#endif
