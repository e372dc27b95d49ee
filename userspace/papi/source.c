// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "source.h"

#define UPDATE_NS	(100 * NS_PER_MS)
#define CATCH_UP_NS	(3 * UPDATE_NS)
#define CATCH_UP_STEP_US 5000

struct source {
	const struct catalogue *catalogue;
	uint32_t period_ns;
	tally_fn take;
	void *context;

	struct gpubusy *library;
	struct gpubusy_gpu *gpu;
	unsigned int generation;
	bool had_module;		/* in that generation */
	bool away;
	int counter_of[MAX_METRICS];	/* or -1 */
	uint64_t updated_ns;
	double clock_mhz;

	struct gpubusy_stream request;
	struct gpubusy_reader *reader;	/* without one, time is told by the totals */
	uint64_t asleep_since_ns;	/* or 0 */

	struct tally passed;		/* the totals as they were last passed on */
};

static bool follows_jobs(const struct source *source)
{
	return source->catalogue->collection == GPUBUSY_PAPI_EVENT_BASED;
}

static void find_counters(struct source *source)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(source->gpu);

	source->generation = info->generation;
	source->had_module = info->has_module;
	for (unsigned int i = 0; i < source->catalogue->count; i++) {
		const struct metric *metric = &source->catalogue->metrics[i];
		int found = gpubusy_gpu_find_counter(source->gpu, metric->kind, metric->counter);

		if (found >= 0 && !(info->counters[found].flags & GPUBUSY_COUNTER_TOTAL))
			found = -1;
		source->counter_of[i] = found;
	}
}

bool source_measures(const struct source *source, unsigned int index)
{
	return !source->catalogue->metrics[index].counter[0] || source->counter_of[index] >= 0;
}

static void pass_period(struct source *source, struct tally *tally)
{
	if (!isnan(source->clock_mhz)) {
		tally->clocked_ns = tally->elapsed_ns;
		tally->cycles = source->clock_mhz * tally->elapsed_ns / 1000;
	}
	source->take(source->context, tally);
}

static void read_totals(struct source *source, struct tally *totals)
{
	const struct gpubusy_reading *reading = gpubusy_gpu_reading(source->gpu);

	totals->end_ns = reading->time_ns;
	totals->elapsed_ns = reading->measured_ns;
	for (unsigned int i = 0; i < source->catalogue->count; i++)
		totals->counter_ns[i] = source->counter_of[i] < 0 ? 0 :
					reading->totals[source->counter_of[i]];
}

static void pass_totals(struct source *source, uint64_t least_ns)
{
	struct tally totals = {}, growth = {};

	read_totals(source, &totals);
	growth.end_ns = totals.end_ns;
	growth.elapsed_ns = totals.elapsed_ns - source->passed.elapsed_ns;
	if (!growth.elapsed_ns || growth.elapsed_ns < least_ns)
		return;
	for (unsigned int i = 0; i < source->catalogue->count; i++)
		growth.counter_ns[i] = totals.counter_ns[i] - source->passed.counter_ns[i];
	source->passed = totals;
	pass_period(source, &growth);
}

static void close_reader(struct source *source)
{
	gpubusy_reader_close(source->reader);
	source->reader = NULL;
	source->asleep_since_ns = 0;
}

/* Returns whether samples can give every figure that the totals give. */
static bool request_samples(struct source *source)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(source->gpu);

	/* A sample is one instant, so for a long period the totals say much more. */
	if (strcmp(info->source, "registers") != 0 || !source->period_ns ||
	    source->period_ns >= UPDATE_NS)
		return false;
	source->request = (struct gpubusy_stream){
		.sample_hz = MIN(NS_PER_S / source->period_ns, GPUBUSY_MAX_SAMPLE_HZ),
	};
	for (unsigned int i = 0; i < source->catalogue->count; i++) {
		int index = source->counter_of[i];

		if (index < 0)
			continue;
		if (!(info->counters[index].flags & GPUBUSY_COUNTER_SAMPLED))
			return false;
		if (info->counters[index].kind == GPUBUSY_ENGINE)
			source->request.engines |= 1u << index;
		else
			source->request.registers |= 1u << info->counters[index].reg;
	}
	return true;
}

static void begin_periods(struct source *source)
{
	close_reader(source);
	find_counters(source);
	read_totals(source, &source->passed);
	if (request_samples(source))
		source->reader = gpubusy_reader_open(source->gpu, &source->request);
}

/* PAPI's component can be given no error, so the cause is told here. */
static void interrupt(struct source *source)
{
	if (!source->away)
		fprintf(stderr, "gpubusy: %s or the module has gone; its events read -1 until it is back and they are reset\n",
			gpubusy_gpu_info(source->gpu)->address);
	source->away = true;
	source->take(source->context, &(struct tally){ .interrupted = true });
}

static void read_clock(struct source *source)
{
	source->updated_ns = now_ns();
	source->clock_mhz = gpubusy_gpu_sensor(source->gpu, GPUBUSY_CORE_CLOCK);
}

static void update(struct source *source, unsigned int what)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(source->gpu);
	bool had_module = source->had_module, changed;

	gpubusy_update(source->library, what);
	if (what)
		read_clock(source);
	changed = info->generation != source->generation;
	if (changed)
		begin_periods(source);
	else if (source->reader)
		read_totals(source, &source->passed);
	/* Without the module, a change may be no more than an engine's first use. */
	if (!info->present || (changed && (had_module || info->has_module)))
		interrupt(source);
	else
		source->away = false;
}

static bool busy_in_sample(const struct source *source, const struct gpubusy_sample *sample,
			   int index)
{
	const struct gpubusy_counter *counter = &gpubusy_gpu_info(source->gpu)->counters[index];
	uint32_t earlier_registers;

	if (counter->kind == GPUBUSY_ENGINE)
		return sample->engines & (1u << index);
	earlier_registers = source->request.registers & ((1u << counter->reg) - 1);
	return sample->registers[__builtin_popcount(earlier_registers)] & counter->mask;
}

static void pass_sample(struct source *source, const struct gpubusy_sample *sample)
{
	struct tally tally = { .end_ns = sample->header.time_ns, .elapsed_ns = sample->header.value };

	for (unsigned int i = 0; i < source->catalogue->count; i++)
		if (source->counter_of[i] >= 0 && busy_in_sample(source, sample, source->counter_of[i]))
			tally.counter_ns[i] = tally.elapsed_ns;
	pass_period(source, &tally);
}

/* A sleeping GPU gives no samples, but is known to be idle. */
static void pass_sleep(struct source *source, uint64_t until_ns)
{
	if (!source->asleep_since_ns || until_ns <= source->asleep_since_ns || follows_jobs(source))
		return;
	source->take(source->context, &(struct tally){
		.end_ns = until_ns, .elapsed_ns = until_ns - source->asleep_since_ns });
	source->asleep_since_ns = until_ns;
}

static void pass_job(struct source *source, const struct gpubusy_job *job)
{
	struct tally tally = {
		.end_ns = job->header.time_ns,
		.elapsed_ns = job->header.time_ns - job->start_ns,
		.queue_ns = job->start_ns - job->submit_ns,
		.jobs = 1,
		.pid = job->pid,
	};

	if ((pid_t)job->pid == getpid()) {
		tally.own_ns = tally.elapsed_ns;
		tally.own_jobs = 1;
	}
	for (unsigned int i = 0; i < source->catalogue->count; i++)
		if (source->counter_of[i] == (int)job->header.value)
			tally.counter_ns[i] = tally.elapsed_ns;
	source->take(source->context, &tally);
}

static void pass_record(struct source *source, const struct gpubusy_record *record)
{
	const struct gpubusy_lost *lost = (const void *)record;

	if (record->type == GPUBUSY_RECORD_SAMPLE) {
		pass_sample(source, (const void *)record);
	} else if (record->type == GPUBUSY_RECORD_JOB) {
		pass_job(source, (const void *)record);
	} else if (record->type == GPUBUSY_RECORD_LOST && lost->jobs) {
		source->take(source->context,
			     &(struct tally){ .end_ns = record->time_ns, .lost_jobs = lost->jobs });
	} else if (record->type == GPUBUSY_RECORD_STATE) {
		pass_sleep(source, record->time_ns);
		source->asleep_since_ns = record->value == GPUBUSY_SUSPENDED ? record->time_ns : 0;
	}
}

static void pass_records(struct source *source)
{
	uint64_t now = now_ns();

	for (const struct gpubusy_record *record; (record = gpubusy_reader_next(source->reader));)
		pass_record(source, record);
	if (errno == EAGAIN) {
		pass_sleep(source, now);
		return;
	}
	close_reader(source);
	interrupt(source);
}

static void resume_jobs(struct source *source)
{
	if (now_ns() - source->updated_ns >= UPDATE_NS && gpubusy_rescan(source->library) >= 0) {
		source->updated_ns = now_ns();
		find_counters(source);
		source->reader = gpubusy_reader_open(source->gpu, &source->request);
	}
	interrupt(source);
	source->away = !source->reader;
}

void source_poll(struct source *source)
{
	if (source->reader)
		pass_records(source);
	if (follows_jobs(source)) {
		if (!source->reader)
			resume_jobs(source);
		return;
	}
	if (now_ns() - source->updated_ns >= UPDATE_NS)
		update(source, GPUBUSY_READ_SENSORS);
	if (!source->reader)
		pass_totals(source, source->period_ns);
}

bool source_lags(const struct source *source)
{
	return !source->reader && !follows_jobs(source);
}

static uint64_t latest_measured_ns(struct source *source)
{
	gpubusy_keep_alive(source->library, 0);
	return gpubusy_gpu_reading(source->gpu)->source_measured_ns;
}

void source_catch_up(struct source *source)
{
	uint64_t deadline_ns = now_ns() + CATCH_UP_NS, stale_ns;

	if (!source_lags(source)) {
		source_poll(source);
		return;
	}
	stale_ns = latest_measured_ns(source);
	while (latest_measured_ns(source) == stale_ns && gpubusy_gpu_info(source->gpu)->present &&
	       now_ns() < deadline_ns)
		usleep(CATCH_UP_STEP_US);
	update(source, 0);
	if (!source->reader)
		pass_totals(source, 0);
}

static int start(struct source *source, const char *address)
{
	source->library = gpubusy_open();
	if (!source->library || gpubusy_select(source->library, address))
		return -errno;
	source->gpu = gpubusy_next_gpu(source->library, NULL);
	if (follows_jobs(source)) {
		find_counters(source);
		source->request.flags = GPUBUSY_STREAM_JOBS;
		source->reader = gpubusy_reader_open(source->gpu, &source->request);
		return source->reader ? 0 : -errno;
	}
	if (gpubusy_start(source->library, GPUBUSY_READ_SENSORS))
		return -errno;
	read_clock(source);
	begin_periods(source);
	return 0;
}

/* PAPI turns every failure to start into "out of memory", so the cause is told here. */
static void explain_failure(struct source *source, const char *address, int error)
{
	const char *missing = NULL;

	if (source->gpu && follows_jobs(source))
		missing = gpubusy_gpu_missing(source->gpu, GPUBUSY_FEATURE_STREAM);
	fprintf(stderr, "gpubusy: cannot %s %s: %s\n",
		follows_jobs(source) ? "follow the jobs of" : "measure", address,
		missing ?: strerror(error));
}

struct source *source_open(const char *address, const struct catalogue *catalogue,
			   uint32_t period_ns, tally_fn take, void *context)
{
	struct source *source = malloc(sizeof(*source));
	int error;

	if (!source)
		return NULL;
	*source = (struct source){
		.catalogue = catalogue, .period_ns = period_ns, .take = take, .context = context,
	};
	error = start(source, address);
	if (!error)
		return source;
	explain_failure(source, address, -error);
	source_close(source);
	errno = -error;
	return NULL;
}

void source_close(struct source *source)
{
	close_reader(source);
	gpubusy_close(source->library);
	free(source);
}
