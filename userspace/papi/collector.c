// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "collector.h"
#include "source.h"

#define POLL_NS (25 * NS_PER_MS)

struct collector {
	struct selection selection;
	uint32_t max_reports;
	pthread_t thread;
	pthread_cond_t wake;
	pthread_mutex_t lock;		/* guards what follows */

	struct source *source;		/* NULL once finished */
	bool paused, finishing;
	bool behind;			/* a reader wants the totals that are still to come */
	bool measured[MAX_METRICS];	/* by place in the selection */
	struct tally summary;
	uint64_t made, taken;		/* reports since the reset */
	long long *ring;		/* the values of the latest GPUBUSY_PAPI_MAX_REPORTS */
};

static long long *ring_slot(struct collector *collector, uint64_t report)
{
	return collector->ring + report % GPUBUSY_PAPI_MAX_REPORTS * collector->selection.count;
}

static void evaluate(const struct collector *collector, const struct tally *tally, long long *values)
{
	const struct selection *selection = &collector->selection;

	for (unsigned int i = 0; i < selection->count; i++)
		values[i] = tally->interrupted || !collector->measured[i] ? GPUBUSY_PAPI_UNKNOWN :
			    tally_value(tally, selection->catalogue, selection->metrics[i]);
}

static void note_metrics(struct collector *collector)
{
	const struct selection *selection = &collector->selection;

	for (unsigned int i = 0; i < selection->count; i++)
		collector->measured[i] = source_measures(collector->source, selection->metrics[i]);
}

static void take(void *context, const struct tally *tally)
{
	struct collector *collector = context;

	/* What comes back may be another source, with other counters. */
	if (tally->interrupted)
		note_metrics(collector);
	if (collector->paused || (collector->max_reports && collector->made == collector->max_reports))
		return;
	if (tally->interrupted) {
		collector->summary.interrupted = true;
		return;
	}
	tally_add(&collector->summary, tally, collector->selection.catalogue);
	evaluate(collector, tally, ring_slot(collector, collector->made++));
}

static void catch_up(struct collector *collector)
{
	if (!collector->source)
		return;
	source_catch_up(collector->source);
	collector->behind = false;
	if (collector->finishing) {
		source_close(collector->source);
		collector->source = NULL;
	}
}

static void *collect(void *context)
{
	struct collector *collector = context;

	pthread_mutex_lock(&collector->lock);
	while (!collector->finishing) {
		uint64_t next_ns;

		if (collector->behind)
			catch_up(collector);
		else
			source_poll(collector->source);
		next_ns = now_ns() + POLL_NS;
		pthread_cond_clockwait(&collector->wake, &collector->lock, CLOCK_MONOTONIC,
				       &(struct timespec){ next_ns / NS_PER_S, next_ns % NS_PER_S });
	}
	catch_up(collector);
	pthread_mutex_unlock(&collector->lock);
	return NULL;
}

/* The program's signals are not for this thread. */
static int start_thread(struct collector *collector)
{
	sigset_t all, before;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&collector->thread, NULL, collect, collector);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return -error;
}

static int start(struct collector *collector, const char *address, uint32_t period_ns)
{
	const struct selection *selection = &collector->selection;
	int error;

	collector->ring = calloc(GPUBUSY_PAPI_MAX_REPORTS, selection->count * sizeof(long long));
	if (!collector->ring)
		return -ENOMEM;
	collector->source = source_open(address, selection->catalogue, period_ns, take, collector);
	if (!collector->source)
		return -errno;
	note_metrics(collector);

	collector->paused = true;
	collector_pause(collector, false);
	error = start_thread(collector);
	if (error)
		source_close(collector->source);
	return error;
}

struct collector *collector_start(const char *address, const struct selection *selection,
				  uint32_t period_ns, uint32_t max_reports)
{
	struct collector *collector = malloc(sizeof(*collector));
	int error;

	if (!collector)
		return NULL;
	*collector = (struct collector){
		.selection = *selection,
		.max_reports = max_reports,
		.wake = PTHREAD_COND_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	error = start(collector, address, period_ns);
	if (!error)
		return collector;
	free(collector->ring);
	free(collector);
	errno = -error;
	return NULL;
}

void collector_finish(struct collector *collector)
{
	pthread_mutex_lock(&collector->lock);
	collector->finishing = true;
	/* Waiting and closing are left to the thread, or to a read that comes first. */
	if (collector->source && !source_lags(collector->source)) {
		source_catch_up(collector->source);
		collector->paused = true;
	}
	pthread_cond_signal(&collector->wake);
	pthread_mutex_unlock(&collector->lock);
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	collector_finish(collector);
	pthread_join(collector->thread, NULL);
	free(collector->ring);
	free(collector);
}

void collector_pause(struct collector *collector, bool paused)
{
	pthread_mutex_lock(&collector->lock);
	catch_up(collector);
	collector->paused = paused;
	pthread_mutex_unlock(&collector->lock);
}

void collector_prepare_read(struct collector *collector)
{
	pthread_mutex_lock(&collector->lock);
	collector->behind = collector->source && source_lags(collector->source);
	if (collector->behind)
		pthread_cond_signal(&collector->wake);
	pthread_mutex_unlock(&collector->lock);
}

static void fill_report(struct gpubusy_papi_report *report, const struct selection *selection,
			const long long *values)
{
	report->group_code = GROUP_CODE;
	for (unsigned int i = 0; i < selection->count; i++) {
		report->values[i].code = metric_code(selection->metrics[i]);
		report->values[i].integer = values[i];
	}
}

static struct gpubusy_papi_report *read_summary(struct collector *collector, uint32_t *count)
{
	struct gpubusy_papi_report *report = GPUAllocMetricData(1, 1, collector->selection.count);
	long long values[MAX_METRICS];

	if (!report)
		return NULL;
	evaluate(collector, &collector->summary, values);
	fill_report(report, &collector->selection, values);
	*count = 1;
	return report;
}

static struct gpubusy_papi_report *read_samples(struct collector *collector, uint32_t *count)
{
	struct gpubusy_papi_report *reports;

	if (collector->made == collector->taken) {
		errno = ENODATA;
		return NULL;
	}
	if (collector->made - collector->taken > GPUBUSY_PAPI_MAX_REPORTS)
		collector->taken = collector->made - GPUBUSY_PAPI_MAX_REPORTS;
	reports = GPUAllocMetricData(collector->made - collector->taken, 1, collector->selection.count);
	while (reports && collector->taken < collector->made)
		fill_report(&reports[(*count)++], &collector->selection,
			    ring_slot(collector, collector->taken++));
	return reports;
}

struct gpubusy_papi_report *collector_read(struct collector *collector, uint32_t mode,
					   uint32_t *count)
{
	struct gpubusy_papi_report *reports = NULL;

	*count = 0;
	pthread_mutex_lock(&collector->lock);
	if (collector->behind || collector->finishing || !source_lags(collector->source))
		catch_up(collector);
	if (mode & GPUBUSY_PAPI_SUMMARY)
		reports = read_summary(collector, count);
	else if (mode & GPUBUSY_PAPI_SAMPLES)
		reports = read_samples(collector, count);
	if (mode & GPUBUSY_PAPI_RESET) {
		collector->summary = (struct tally){};
		collector->made = 0;
		collector->taken = 0;
	}
	pthread_mutex_unlock(&collector->lock);
	return reports;
}
