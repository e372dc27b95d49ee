/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One GPU's collection: a thread gathers reports and their summary, however seldom they are read. */
#ifndef PAPI_COLLECTOR_H
#define PAPI_COLLECTOR_H

#include "metrics.h"

struct selection {
	const struct catalogue *catalogue;
	unsigned int count;
	uint8_t metrics[MAX_METRICS];
};

struct collector;

/* Fails with NULL and errno. */
struct collector *collector_start(const char *address, const struct selection *selection,
				  uint32_t period_ns, uint32_t max_reports);
/* Lets go of the GPU. What was collected can still be read. */
void collector_finish(struct collector *collector);
void collector_free(struct collector *collector);

void collector_pause(struct collector *collector, bool paused);

/* Begins to wait for the figures up to now, which the next read gives. */
void collector_prepare_read(struct collector *collector);

/* As GPUReadMetricData(); with a @mode of RESET alone it only resets. */
struct gpubusy_papi_report *collector_read(struct collector *collector, uint32_t mode,
					   uint32_t *count);

#endif
