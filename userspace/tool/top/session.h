/* SPDX-License-Identifier: GPL-2.0-only */
/* Measures the chosen GPUs interval by interval, for top and for the tools that it stands in for. */
#ifndef TOP_SESSION_H
#define TOP_SESSION_H

#include <signal.h>

#include "sampler.h"
#include "settings.h"

#define VENDOR_AMD		0x1002
#define VENDOR_INTEL		0x8086
#define HISTORY_LENGTH		512
/* The module's figures move no faster. */
#define MIN_INTERVAL_NS		(100 * NS_PER_MS)
/* Long enough to be right, and short enough to seem at once. */
#define QUICK_INTERVAL_NS	(200 * NS_PER_MS)

/**
 * struct view - one GPU as of the last report
 * @next: in the order of the context
 * @gpu: its handle
 * @info: from @gpu
 * @reading: from @gpu
 * @generation: of the counters that the rest is about
 * @sampler: its stream
 * @values: as in @reading, with what was sampled on top
 * @busy: the busiest engine among @values
 * @fences: the driver's totals of those signaled and emitted
 * @new_fences: their growth over the interval
 * @reports: how many there have been
 * @rows: the most that it has taken on the screen, so that what is below it stays put
 * @times_ns: of the last reports, as a ring
 * @history: each engine's load then. Engine by engine, so that those which it lacks take no pages.
 */
struct view {
	struct view *next;
	struct gpubusy_gpu *gpu;
	const struct gpubusy_info *info;
	const struct gpubusy_reading *reading;
	unsigned int generation;
	struct sampler sampler;
	double values[GPUBUSY_MAX_COUNTERS], busy;
	double fences[2], new_fences[2];
	unsigned int reports;
	int rows;
	uint64_t times_ns[HISTORY_LENGTH];
	float history[GPUBUSY_MAX_ENGINES][HISTORY_LENGTH];
};

/**
 * struct session - the caller fills in the members down to @keyboard
 * @context: with its GPUs chosen
 * @settings: the panels decide what is read
 * @what: GPUBUSY_READ_* to read whatever the panels
 * @interval_ns: between reports
 * @sample_hz: if not 0, sample at this rate all that is shown and can be sampled
 * @sample_units: sample units even where the module has totals for them
 * @sample_queues: sample how full the rings are
 * @steady: never report early, not even the first time
 * @keyboard: standard input ends a wait
 * @views: one for each GPU that has been seen
 * @last_read: the GPUBUSY_READ_* of the last report
 * @start_ns: when the first interval began
 * @report_ns: when the last one ended
 * @due_ns: when the present one ends
 * @touched_ns: when the library last measured
 * @waiting_mask: the signals that were blocked at the start; others end a wait
 */
struct session {
	struct gpubusy *context;
	struct settings settings;
	unsigned int what;
	uint64_t interval_ns;
	unsigned int sample_hz;
	bool sample_units, sample_queues, steady, keyboard;

	struct view *views;
	unsigned int last_read;
	uint64_t start_ns, report_ns, due_ns, touched_ns;
	sigset_t waiting_mask;
};

enum event {
	EVENT_STOP,	/* a signal, or the terminal has gone */
	EVENT_REPORT,
	EVENT_OTHER,	/* a key, a new window size, or a GPU that came or went */
};

#define for_each_view(view, session) \
	for (struct view *view = (session)->views; view; view = view->next)

void session_start(struct session *session);
enum event session_wait(struct session *session);
void session_end(struct session *session);

/* After the settings have changed. */
void session_apply(struct session *session);
uint64_t session_interval_ns(const struct session *session);

/* The panel that shows a unit. Those of no group of umr's go with the main ones. */
enum toggle panel_of_unit(const struct gpubusy_counter *unit);

/* The first counter of a kind that belongs to an engine, or -1. */
int engine_counter(const struct view *view, enum gpubusy_kind kind, int engine);

/* The value of the first counter of a kind whose name has @word in it, or NAN. */
double named_value(const struct view *view, enum gpubusy_kind kind, const char *word);

/* NAN for a negative index. */
double counter_value(const struct view *view, int index);

/* Why a stream is not running. */
const char *why_not_sampled(const struct view *view);

#endif
