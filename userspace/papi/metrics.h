/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The metrics, and how each follows from what was collected. */
#ifndef PAPI_METRICS_H
#define PAPI_METRICS_H

#include <gpubusy.h>

#include "gpubusy-papi.h"

/* PAPI's component mixes up the metrics of two groups. Its tests ask for this one. */
#define GROUP_NAME	"ComputeBasic"
#define GROUP_NUMBER	1
#define GROUP_CODE	(GROUP_NUMBER << 8)
#define MAX_METRICS	255

enum formula {
	ELAPSED, BUSIEST_TIME, BUSIEST_SHARE, CYCLES, MEAN_CLOCK, TIMESTAMP,
	COUNTER_TIME, COUNTER_SHARE,
	JOBS, QUEUE_TIME, OWN_TIME, OWN_JOBS, LOST_JOBS, PROCESS,
};

struct metric {
	enum formula formula;
	char name[64];
	const char *description;
	/* For COUNTER_TIME and COUNTER_SHARE: */
	enum gpubusy_kind kind;
	char counter[sizeof(((struct gpubusy_counter *)0)->name)];
};

/* The metrics of one kind of collection. PAPI asks only the first GPU, so it holds those of all. */
struct catalogue {
	enum gpubusy_papi_collection collection;
	unsigned int count;
	struct metric metrics[MAX_METRICS];
};

/* What was collected over one period, one job, or many. */
struct tally {
	bool interrupted;	/* the GPU or its source went away, so the rest is incomplete */
	uint64_t end_ns, elapsed_ns;
	uint64_t clocked_ns;	/* the part of elapsed_ns for which the clock is known */
	double cycles;
	uint64_t jobs, queue_ns, own_ns, own_jobs, lost_jobs, pid;
	uint64_t counter_ns[MAX_METRICS];	/* by metric */
};

void catalogue_init(struct catalogue *catalogue, enum gpubusy_papi_collection collection);
void catalogue_add_gpu(struct catalogue *catalogue, const struct gpubusy_info *gpu);
/* The index of a metric, named with or without its group, or -1. */
int catalogue_find(const struct catalogue *catalogue, const char *name);
void catalogue_describe(const struct catalogue *catalogue, unsigned int index,
			struct gpubusy_papi_info *info);

static inline uint32_t metric_code(unsigned int index)
{
	return GROUP_CODE + index + 1;
}

void tally_add(struct tally *sum, const struct tally *part, const struct catalogue *catalogue);
long long tally_value(const struct tally *tally, const struct catalogue *catalogue,
		      unsigned int index);

#endif
