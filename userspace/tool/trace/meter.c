// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <sys/param.h>

#include "containers.h"
#include "meter.h"

struct gauge {
	unsigned int counter;
	uint32_t mask;
	bool is_level;
	double level;
	uint64_t since;		/* the feed's measured time when the level was set */
	double sum;		/* of level times time, in this step */
	struct span run;	/* steps of one value, not yet given */
	double run_value;
};

/* The counters of one GPU that come from samples, those that come from totals, or one of levels. */
struct feed {
	const struct meters *meters;
	const struct gpu *gpu;
	struct gauge *gauges;
	unsigned int count;
	struct span step;
	uint64_t measured;	/* in this step */
	uint64_t reached;
	bool steady;		/* the levels are as they were last held */
};

/* One word of a sample. Most gauges have a bit to themselves, and are found by it when it changes. */
struct word {
	uint32_t value, owned_bits;
	uint16_t owners[32];
	unsigned int first, end;	/* the other gauges */
};

struct meter {
	struct feed sampled, totalled;
	struct feed *levels;	/* by counter: each is known at its own times */
	struct word *words;
	bool asleep, has_totals;
	uint64_t asleep_since;
	struct totals totals;
};

struct meters {
	const struct recording *recording;
	uint64_t step;
	meter_reading *reading;
	void *context;
	struct meter *by_gpu;
};

static bool is_sampled(const struct gpu *gpu, const struct counter *counter)
{
	return counter_kind(counter) && counter->mask && gpu->samples;
}

static bool is_measured(const struct gpu *gpu, const struct counter *counter)
{
	return is_sampled(gpu, counter) ||
	       (counter_kind(counter) && counter->flags & COUNTER_HAS_TOTAL && gpu->totals);
}

static void set_level(struct feed *feed, struct gauge *gauge, double level)
{
	gauge->sum += gauge->level * (int64_t)(feed->measured - gauge->since);
	gauge->since = feed->measured;
	gauge->level = level;
	feed->steady = false;
}

static void give_run(const struct feed *feed, const struct gauge *gauge)
{
	if (gauge->run.end)
		feed->meters->reading(feed->meters->context, feed->gpu, gauge->counter, gauge->run,
				      gauge->run_value);
}

static void end_step(struct feed *feed)
{
	for (unsigned int i = 0; feed->measured && i < feed->count; i++) {
		struct gauge *gauge = &feed->gauges[i];
		double value;

		/* Most stay as they were, for all of a step that follows straight on. */
		if (!gauge->since && gauge->level == gauge->run_value &&
		    gauge->run.end == feed->step.begin) {
			gauge->run.end = feed->step.end;
			continue;
		}
		set_level(feed, gauge, gauge->level);
		value = rint(1000 * gauge->sum / feed->measured) / 1000;
		if (value != gauge->run_value || gauge->run.end != feed->step.begin) {
			give_run(feed, gauge);
			gauge->run.begin = feed->step.begin;
			gauge->run_value = value;
		}
		gauge->run.end = feed->step.end;
		gauge->sum = 0;
		gauge->since = 0;
	}
	feed->measured = 0;
}

/* The step in which the interval begins, or all the steps that it fills. */
static struct span find_step(const struct meters *meters, struct span interval)
{
	struct span span = meters->recording->span;
	uint64_t step = meters->step, begin, filled;

	if (!step)
		return interval;
	begin = interval.begin - (interval.begin - span.begin) % step;
	filled = begin == interval.begin ? (interval.end - begin) / step : 0;
	return (struct span){ begin, MIN(begin + step * (filled ?: 1), span.end) };
}

/* The gauges were at their levels for this long up to this time. */
static void hold_levels(struct feed *feed, uint64_t length, uint64_t time)
{
	struct span span = feed->meters->recording->span;
	uint64_t begin = MAX(clip(span, time - MIN(length, time)), feed->reached);
	uint64_t end = clip(span, time);

	while (begin < end) {
		if (feed->steady && !feed->meters->step && feed->measured && begin == feed->step.end) {
			feed->step.end = end;
		} else if (begin >= feed->step.end) {
			end_step(feed);
			feed->step = find_step(feed->meters, (struct span){ begin, end });
		}
		feed->reached = MIN(end, feed->step.end);
		feed->measured += feed->reached - begin;
		feed->steady = true;
		begin = feed->reached;
	}
}

static void set_word(struct feed *feed, struct word *word, uint32_t value)
{
	for (uint32_t left = (value ^ word->value) & word->owned_bits; left; left &= left - 1) {
		unsigned int bit = __builtin_ctz(left);

		set_level(feed, &feed->gauges[word->owners[bit]], 100 * (value >> bit & 1));
	}
	for (unsigned int i = word->first; i < word->end; i++) {
		struct gauge *gauge = &feed->gauges[i];
		uint32_t bits = value & gauge->mask;

		set_level(feed, gauge, gauge->is_level ? bits : 100 * !!bits);
	}
	word->value = value;
}

static void add_words(struct meter *meter, const uint32_t *words, uint64_t length, uint64_t time)
{
	struct feed *feed = &meter->sampled;

	for (unsigned int i = 0; i < feed->gpu->words_needed; i++) {
		if (words[i] != meter->words[i].value)
			set_word(feed, &meter->words[i], words[i]);
	}
	hold_levels(feed, length, time);
}

/* A GPU that is asleep gives no samples, but is known to be idle. */
static void end_sleep(struct meter *meter, uint64_t time)
{
	static const uint32_t idle[MAX_WORDS];

	if (meter->asleep && time > meter->asleep_since)
		add_words(meter, idle, time - meter->asleep_since, time);
	meter->asleep = false;
}

static void add_totals(struct meter *meter, const struct totals *totals, uint64_t time)
{
	uint64_t length = totals->measured - meter->totals.measured;
	struct feed *feed = &meter->totalled;

	if (meter->has_totals && totals->measured > meter->totals.measured) {
		for (unsigned int i = 0; i < feed->count; i++) {
			unsigned int counter = feed->gauges[i].counter;
			double scale = counter_kind(&feed->gpu->counters[counter])->total_scale;
			uint64_t growth = totals->values[counter] - meter->totals.values[counter];

			set_level(feed, &feed->gauges[i], scale * growth / length);
		}
		hold_levels(feed, length, time);
	}
	memcpy(&meter->totals, totals, offsetof(struct totals, values[feed->gpu->counter_count]));
	meter->has_totals = true;
}

static void add_level(struct meter *meter, const struct level *level, uint64_t time)
{
	struct feed *feed = &meter->levels[level->counter];

	if (!feed->count)
		return;
	set_level(feed, feed->gauges, level->value);
	hold_levels(feed, level->length, time);
}

static void meters_add(struct meters *meters, const struct event *event)
{
	struct meter *meter = &meters->by_gpu[event->gpu->number];

	if (event->type == EVENT_SAMPLE) {
		add_words(meter, event->sample->words, event->sample->weight, event->time);
	} else if (event->type == EVENT_TOTALS) {
		add_totals(meter, event->totals, event->time);
	} else if (event->type == EVENT_LEVEL) {
		add_level(meter, &event->level, event->time);
	} else if (event->type == EVENT_STATE) {
		end_sleep(meter, event->time);
		meter->asleep = event->value == GPUBUSY_SUSPENDED;
		meter->asleep_since = event->time;
	}
}

static void add_gauge(struct feed *feed, unsigned int number)
{
	const struct counter *counter = &feed->gpu->counters[number];

	feed->gauges = grow(feed->gauges, feed->count, sizeof(*feed->gauges));
	feed->gauges[feed->count++] = (struct gauge){
		.counter = number,
		.mask = counter->mask,
		.is_level = counter_kind(counter)->is_level,
		.run_value = NAN,
	};
}

static void add_word(struct feed *feed, struct word *word, unsigned int number)
{
	const struct gpu *gpu = feed->gpu;
	bool shares[MAX_COUNTERS] = {};

	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		const struct counter *counter = &gpu->counters[i];

		if (!is_sampled(gpu, counter) || counter->word != number)
			continue;
		shares[i] = counter_kind(counter)->is_level || !powerof2(counter->mask) ||
			    counter->mask & word->owned_bits;
		if (shares[i])
			continue;
		word->owned_bits |= counter->mask;
		word->owners[__builtin_ctz(counter->mask)] = feed->count;
		add_gauge(feed, i);
	}
	word->first = feed->count;
	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		if (shares[i])
			add_gauge(feed, i);
	}
	word->end = feed->count;
}

static void open_meter(struct meters *meters, const struct gpu *gpu)
{
	struct meter *meter = &meters->by_gpu[gpu->number];

	meter->sampled = (struct feed){ .meters = meters, .gpu = gpu };
	meter->totalled = meter->sampled;
	meter->levels = new_array(gpu->counter_count, sizeof(*meter->levels));
	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		meter->levels[i] = meter->sampled;
		if (is_read_as_levels(&gpu->counters[i]))
			add_gauge(&meter->levels[i], i);
	}
	meter->words = new_array(gpu->words_needed, sizeof(*meter->words));
	for (unsigned int i = 0; i < gpu->words_needed; i++)
		add_word(&meter->sampled, &meter->words[i], i);
	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		if (is_measured(gpu, &gpu->counters[i]) && !is_sampled(gpu, &gpu->counters[i]))
			add_gauge(&meter->totalled, i);
	}
}

static void close_feed(struct feed *feed)
{
	end_step(feed);
	for (unsigned int i = 0; i < feed->count; i++)
		give_run(feed, &feed->gauges[i]);
	free(feed->gauges);
}

static void close_meter(struct meters *meters, const struct gpu *gpu)
{
	struct meter *meter = &meters->by_gpu[gpu->number];

	end_sleep(meter, meters->recording->span.end);
	close_feed(&meter->sampled);
	close_feed(&meter->totalled);
	for (unsigned int i = 0; i < gpu->counter_count; i++)
		close_feed(&meter->levels[i]);
	free(meter->levels);
	free(meter->words);
}

void meter_gpus(struct recording *recording, uint64_t step, meter_reading *reading,
		meter_event *see, void *context)
{
	struct cursor *cursor = cursor_open(recording, NULL, CURSOR_SAMPLES | CURSOR_NOTES);
	struct meters meters = { recording, step, reading, context,
				 new_array(recording->gpu_count, sizeof(struct meter)) };

	for_each_chosen_gpu(gpu, recording)
		open_meter(&meters, gpu);
	for (const struct event *event; (event = cursor_next(cursor));) {
		meters_add(&meters, event);
		if (see)
			see(context, event);
	}
	for_each_chosen_gpu(gpu, recording)
		close_meter(&meters, gpu);
	free(meters.by_gpu);
	cursor_close(cursor);
}
