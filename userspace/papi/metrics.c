// SPDX-License-Identifier: LGPL-2.1-or-later
#include <string.h>

#include "metrics.h"

/* PAPI takes the first name that begins the one asked for, so no name may begin another. */
static const struct metric time_metrics[] = {
	{ ELAPSED, "GpuTime", .description = "Time measured, in ns" },
	{ BUSIEST_SHARE, "GpuBusy", .description = "The busiest engine's load, in percent" },
	{ BUSIEST_TIME, "GpuActiveTime", .description = "The busiest engine's busy time, in ns" },
	{ CYCLES, "GpuCoreClocks", .description = "Cycles of the core's clock" },
	{ MEAN_CLOCK, "AvgGpuCoreFrequencyMHz", .description = "The core's mean clock, in MHz" },
	{ TIMESTAMP, "Timestamp", .description = "The report's end, in ns of CLOCK_MONOTONIC" },
	{}
};

static const struct metric job_metrics[] = {
	{ ELAPSED, "GpuTime", .description = "Time that jobs ran, in ns" },
	{ JOBS, "Jobs", .description = "Jobs that ended" },
	{ QUEUE_TIME, "QueueTime", .description = "Time from jobs' submission to their start, in ns" },
	{ OWN_TIME, "OwnGpuTime", .description = "Time that this process's jobs ran, in ns" },
	{ OWN_JOBS, "OwnJobs", .description = "This process's jobs that ended" },
	{ LOST_JOBS, "LostJobs", .description = "Jobs that came too fast to be reported" },
	{ PROCESS, "ProcessId", .description = "The process that submitted the last job" },
	{ TIMESTAMP, "Timestamp", .description = "The last job's end, in ns of CLOCK_MONOTONIC" },
	{}
};

void catalogue_init(struct catalogue *catalogue, enum gpubusy_papi_collection collection)
{
	const struct metric *metric = collection == GPUBUSY_PAPI_TIME_BASED ? time_metrics : job_metrics;

	catalogue->collection = collection;
	for (catalogue->count = 0; metric->description; metric++)
		catalogue->metrics[catalogue->count++] = *metric;
}

static void add_metric(struct catalogue *catalogue, const struct gpubusy_counter *counter,
		       enum formula formula)
{
	struct metric metric = {
		.formula = formula,
		.description = formula == COUNTER_TIME ? "Busy time, in ns" : "Load, in percent",
		.kind = counter->kind,
	};

	memcpy(metric.counter, counter->name, sizeof(metric.counter));
	snprintf(metric.name, sizeof(metric.name), "%s.%s.%s",
		 counter->kind == GPUBUSY_ENGINE ? "Engine" : "Unit", counter->name,
		 formula == COUNTER_TIME ? "Time" : "Busy");
	if (catalogue->count < MAX_METRICS && catalogue_find(catalogue, metric.name) < 0)
		catalogue->metrics[catalogue->count++] = metric;
}

void catalogue_add_gpu(struct catalogue *catalogue, const struct gpubusy_info *gpu)
{
	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		const struct gpubusy_counter *counter = &gpu->counters[i];

		if (counter->kind == GPUBUSY_ENGINE)
			add_metric(catalogue, counter, COUNTER_TIME);
		if (catalogue->collection == GPUBUSY_PAPI_TIME_BASED &&
		    (counter->kind == GPUBUSY_ENGINE || counter->kind == GPUBUSY_UNIT) &&
		    (counter->flags & GPUBUSY_COUNTER_TOTAL))
			add_metric(catalogue, counter, COUNTER_SHARE);
	}
}

int catalogue_find(const struct catalogue *catalogue, const char *name)
{
	if (!strncmp(name, GROUP_NAME ".", sizeof(GROUP_NAME)))
		name += sizeof(GROUP_NAME);
	for (unsigned int i = 0; i < catalogue->count; i++)
		if (!strcmp(catalogue->metrics[i].name, name))
			return i;
	return -1;
}

static enum gpubusy_papi_summary summary_of(enum formula formula)
{
	if (formula == BUSIEST_SHARE || formula == COUNTER_SHARE || formula == MEAN_CLOCK)
		return GPUBUSY_PAPI_MEAN;
	return formula == TIMESTAMP || formula == PROCESS ? GPUBUSY_PAPI_LAST : GPUBUSY_PAPI_SUM;
}

void catalogue_describe(const struct catalogue *catalogue, unsigned int index,
			struct gpubusy_papi_info *info)
{
	const struct metric *metric = &catalogue->metrics[index];

	info->code = metric_code(index);
	info->summary = summary_of(metric->formula);
	snprintf(info->name, sizeof(info->name), GROUP_NAME ".%s", metric->name);
	snprintf(info->description, sizeof(info->description), "%s", metric->description);
}

void tally_add(struct tally *sum, const struct tally *part, const struct catalogue *catalogue)
{
	sum->end_ns = part->end_ns;
	sum->pid = part->pid;
	sum->elapsed_ns += part->elapsed_ns;
	sum->clocked_ns += part->clocked_ns;
	sum->cycles += part->cycles;
	sum->jobs += part->jobs;
	sum->queue_ns += part->queue_ns;
	sum->own_ns += part->own_ns;
	sum->own_jobs += part->own_jobs;
	sum->lost_jobs += part->lost_jobs;
	for (unsigned int i = 0; i < catalogue->count; i++)
		sum->counter_ns[i] += part->counter_ns[i];
}

static uint64_t busiest_ns(const struct tally *tally, const struct catalogue *catalogue)
{
	uint64_t most = 0;

	for (unsigned int i = 0; i < catalogue->count; i++)
		if (catalogue->metrics[i].formula == COUNTER_TIME && tally->counter_ns[i] > most)
			most = tally->counter_ns[i];
	return most;
}

/* Rounded here, because PAPI would cut a fraction off. */
static long long quotient(double dividend, uint64_t divisor)
{
	return divisor ? (long long)((2 * dividend + divisor) / (2.0 * divisor)) : GPUBUSY_PAPI_UNKNOWN;
}

long long tally_value(const struct tally *tally, const struct catalogue *catalogue,
		      unsigned int index)
{
	switch (catalogue->metrics[index].formula) {
	case ELAPSED:
		return tally->elapsed_ns;
	case BUSIEST_TIME:
		return busiest_ns(tally, catalogue);
	case BUSIEST_SHARE:
		return quotient(100.0 * busiest_ns(tally, catalogue), tally->elapsed_ns);
	case CYCLES:
		return tally->clocked_ns ? (long long)tally->cycles : GPUBUSY_PAPI_UNKNOWN;
	case MEAN_CLOCK:
		return quotient(1000 * tally->cycles, tally->clocked_ns);
	case TIMESTAMP:
		return tally->end_ns ? (long long)tally->end_ns : GPUBUSY_PAPI_UNKNOWN;
	case COUNTER_TIME:
		return tally->counter_ns[index];
	case COUNTER_SHARE:
		return quotient(100.0 * tally->counter_ns[index], tally->elapsed_ns);
	case JOBS:
		return tally->jobs;
	case QUEUE_TIME:
		return tally->queue_ns;
	case OWN_TIME:
		return tally->own_ns;
	case OWN_JOBS:
		return tally->own_jobs;
	case LOST_JOBS:
		return tally->lost_jobs;
	case PROCESS:
		return tally->pid ? (long long)tally->pid : GPUBUSY_PAPI_UNKNOWN;
	}
	return GPUBUSY_PAPI_UNKNOWN;
}
