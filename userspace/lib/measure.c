// SPDX-License-Identifier: LGPL-2.1-or-later
/* Steps and intervals: turns the sources' running totals into readings. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "descriptors.h"
#include "internal.h"

#define READ_ANYTHING		(GPUBUSY_READ_USUAL | GPUBUSY_READ_DRIVER_STATS)
#define READ_CLIENTS		(GPUBUSY_READ_PROCESSES | GPUBUSY_READ_PROCESS_MEMORY)
#define READ_ANY_SENSOR		(GPUBUSY_READ_SENSORS | GPUBUSY_READ_DRIVER_STATS)

/* Just past the module's second tick. */
#define FIRST_WINDOW_MS		205
#define RETRY_MS		25
#define MAX_RETRIES		20

/* Figures that have stood still for this long are no longer the present ones. */
#define STALE_NS		(500 * NS_PER_MS)

static void forget_figures(struct gpubusy_gpu *gpu)
{
	gpu->reading.busy = NAN;
	gpu->reading.interval_ns = 0;
	for (int i = 0; i < GPUBUSY_MAX_COUNTERS; i++)
		gpu->values[i] = NAN;
}

static void add_growth(struct gpubusy_gpu *gpu, const struct snapshot *before)
{
	const struct snapshot *now = &gpu->snapshot;

	if (now->measured_ns > before->measured_ns)
		gpu->pending_ns += now->measured_ns - before->measured_ns;
	for (unsigned int i = 0; i < gpu->info.counter_count; i++) {
		/* A frequency's total wraps; a source that steps back adds nothing. */
		int64_t growth = now->totals[i] - before->totals[i];

		if (growth <= 0)
			continue;
		gpu->totals[i] += growth;
		if (i < gpu->info.engine_count) {
			gpu->step_ns[i] = growth;
			gpu->was_busy = true;
		}
	}
}

/* Returns -1 if the source has gone. */
static int read_load(struct gpubusy_gpu *gpu)
{
	struct snapshot before;
	uint64_t last_ns = gpu->pending_ns;
	bool was_busy = gpu->was_busy;

	before.measured_ns = gpu->snapshot.measured_ns;
	memcpy(before.totals, gpu->snapshot.totals, sizeof(before.totals));
	memset(gpu->step_ns, 0, sizeof(gpu->step_ns));
	if (gpu->backend->read(gpu, gpu->state, &gpu->snapshot))
		return -1;
	gpu->was_busy = false;
	if (gpu->has_baseline)
		add_growth(gpu, &before);
	/* Two steps within one tick of the source learn nothing new. */
	if (gpu->pending_ns == last_ns && gpu->context->step_ns - gpu->last_tick_ns < STALE_NS)
		gpu->was_busy |= was_busy;
	if (gpu->pending_ns != last_ns)
		gpu->last_tick_ns = gpu->context->step_ns;
	return 0;
}

/* Another source may be there already, as when the module is unloaded. */
static void replace_source(struct gpubusy_gpu *gpu, bool at_once)
{
	if (gpu->info.has_module)
		gpu->dead_module_inode = gpu->attached.module_inode;
	detach_gpu(gpu);
	if (at_once)
		gpubusy_rescan(gpu->context);
	else
		gpu->context->rescan_ns = 0;
	begin_accounts_step(gpu);
}

static void step_gpu(struct gpubusy_gpu *gpu, unsigned int what)
{
	bool followed = false;

	begin_accounts_step(gpu);
	for (int failures = 0; gpu->backend && read_load(gpu); failures++)
		replace_source(gpu, !failures);
	if (gpu->backend && what & READ_CLIENTS) {
		followed = true;
		if (gpu->backend->read_clients) {
			gpu->backend->read_clients(gpu, gpu->state, what);
		} else {
			visit_all_processes(gpu->context);
			report_fdinfo_clients(gpu, true);
		}
	}
	end_accounts_step(gpu, followed);
	if (gpu->has_baseline)
		gpu->pending_wall_ns += gpu->context->step_ns - gpu->last_step_ns;
	gpu->has_baseline = gpu->backend;
	gpu->last_step_ns = gpu->context->step_ns;
	gpu->reading.source_measured_ns = gpu->snapshot.measured_ns;
}

static int step(struct gpubusy *context, unsigned int what)
{
	if (what & ~READ_ANYTHING)
		return fail(EINVAL);
	if (rescan_if_due(context) < 0)
		return -1;
	context->step++;
	context->step_ns = now_ns();
	context->what = what;
	gpubusy_for_each_gpu(gpu, context)
		step_gpu(gpu, what);
	forget_unvisited_holders(context);
	return 0;
}

static double value_of(const struct gpubusy_counter *counter, uint64_t growth, uint64_t interval_ns)
{
	double mean = (double)growth / interval_ns;

	if (!(counter->flags & GPUBUSY_COUNTER_TOTAL))
		return NAN;
	if (counter->kind == GPUBUSY_FREQUENCY)
		return mean;
	if (counter->kind == GPUBUSY_EVENTS)
		return mean * NS_PER_S;
	return 100 * MIN(mean, 1);
}

static void compute_figures(struct gpubusy_gpu *gpu)
{
	struct gpubusy_reading *reading = &gpu->reading;

	reading->interval_ns = gpu->pending_ns;
	reading->busy = gpu->info.engine_count ? 0 : NAN;
	for (unsigned int i = 0; i < gpu->info.counter_count; i++) {
		gpu->values[i] = value_of(&gpu->counters[i], gpu->totals[i] - gpu->interval_start[i],
					  gpu->pending_ns);
		if (i < gpu->info.engine_count && gpu->values[i] > reading->busy)
			reading->busy = gpu->values[i];
	}
	gpu->has_window = true;
}

static void read_sensors(struct gpubusy_gpu *gpu, unsigned int what)
{
	clear_sensors(gpu);
	if (!gpu->info.present || !(what & READ_ANY_SENSOR))
		return;
	if (gpu->backend && gpu->backend->read_sensors)
		gpu->backend->read_sensors(gpu, gpu->state, what);
	else
		read_driver_sensors(gpu, what);
}

static bool is_measurable(const struct gpubusy_gpu *gpu)
{
	return gpu->backend && gpu->snapshot.state <= GPUBUSY_SUSPENDED;
}

static void begin_interval(struct gpubusy_gpu *gpu)
{
	gpu->reading.measured_ns += gpu->pending_ns;
	gpu->pending_ns = 0;
	gpu->pending_wall_ns = 0;
	memcpy(gpu->interval_start, gpu->totals, gpu->info.counter_count * sizeof(*gpu->totals));
}

/* The source has gone. What it measured stays in the totals, and the next begins a new interval. */
void abandon_interval(struct gpubusy_gpu *gpu)
{
	begin_interval(gpu);
	forget_figures(gpu);
	abandon_accounts_interval(gpu);
	memset(&gpu->snapshot, 0, sizeof(gpu->snapshot));
	gpu->has_baseline = false;
	gpu->has_window = false;
	gpu->was_awaited = false;
	gpu->was_busy = false;
}

static int end_interval(struct gpubusy_gpu *gpu, unsigned int what)
{
	int result;

	gpu->was_awaited = gpu->has_baseline;
	gpu->reading.time_ns = gpu->context->step_ns;
	gpu->reading.state = gpu->backend ? gpu->snapshot.state : gpubusy_gpu_state(gpu);
	read_sensors(gpu, what);
	if (!is_measurable(gpu) || (!gpu->pending_ns && gpu->pending_wall_ns >= STALE_NS))
		forget_figures(gpu);
	else if (gpu->pending_ns)
		compute_figures(gpu);
	else if (gpu->has_window)
		return 0;
	result = end_accounts_interval(gpu);
	begin_interval(gpu);
	return result;
}

static void sleep_ms(long ms)
{
	struct timespec left = { .tv_nsec = ms * NS_PER_MS };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

int gpubusy_start(struct gpubusy *context, unsigned int what)
{
	if (step(context, what))
		return -1;
	gpubusy_for_each_gpu(gpu, context) {
		/* Power that comes from a count of energy needs a first reading too. */
		read_sensors(gpu, what & GPUBUSY_READ_SENSORS);
		if (end_accounts_interval(gpu))
			return -1;
		begin_interval(gpu);
	}
	context->started = true;
	return 0;
}

/* Only once, so that a GPU with nothing to say does not hold up the others. */
static bool awaits_first_tick(struct gpubusy *context)
{
	gpubusy_for_each_gpu(gpu, context)
		if (is_measurable(gpu) && gpu->info.has_module && !gpu->was_awaited && !gpu->pending_ns)
			return true;
	return false;
}

int gpubusy_update(struct gpubusy *context, unsigned int what)
{
	int result = 0;

	if (!context->started) {
		if (gpubusy_start(context, what))
			return -1;
		sleep_ms(FIRST_WINDOW_MS);
	}
	for (int retries = 0;; retries++) {
		if (step(context, what))
			return -1;
		if (retries == MAX_RETRIES || !awaits_first_tick(context))
			break;
		sleep_ms(RETRY_MS);
	}
	gpubusy_for_each_gpu(gpu, context)
		result |= end_interval(gpu, what);
	return result;
}

int gpubusy_keep_alive(struct gpubusy *context, unsigned int what)
{
	return context->started ? step(context, what) : gpubusy_start(context, what);
}

const struct gpubusy_reading *gpubusy_gpu_reading(struct gpubusy_gpu *gpu)
{
	return &gpu->reading;
}
