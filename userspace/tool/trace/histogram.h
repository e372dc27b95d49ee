/* SPDX-License-Identifier: GPL-2.0-only */
/* Percentiles of durations to within 0.4%, in memory that does not grow with their number. */
#ifndef TRACE_HISTOGRAM_H
#define TRACE_HISTOGRAM_H

#include <stdint.h>

struct histogram {
	uint64_t count, least, most;
	uint64_t *buckets;	/* only those in use, in order: the number above the count */
	unsigned int bucket_count;
};

void histogram_add(struct histogram *histogram, uint64_t value);
/* The least value that so many percent are at or below. The histogram must not be empty. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent);
void histogram_free(struct histogram *histogram);

#endif
