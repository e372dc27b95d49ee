// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "sampler.h"

/* Reports drain the stream too, so only high rates reach this. */
#define WAKEUP_BYTES 65536

/* A sample's words are its engines, then the selected registers. */
static void choose_counters(struct sampler *sampler, const struct gpubusy_info *info)
{
	const struct gpubusy_stream *request = &sampler->request;

	for (unsigned int i = 0; i < info->counter_count; i++) {
		const struct gpubusy_counter *counter = &info->counters[i];
		struct sampled_counter chosen = { .index = i, .kind = counter->kind };

		if (!(counter->flags & GPUBUSY_COUNTER_SAMPLED))
			continue;
		if (counter->kind == GPUBUSY_ENGINE) {
			chosen.mask = request->engines & 1U << i;
		} else if (request->registers & 1U << counter->reg) {
			chosen.mask = counter->mask;
			chosen.word = 1 + __builtin_popcount(request->registers &
							     ((1U << counter->reg) - 1));
		}
		if (chosen.mask)
			sampler->counters[sampler->counter_count++] = chosen;
	}
}

void sampler_stop(struct sampler *sampler)
{
	if (sampler->reader)
		gpubusy_reader_close(sampler->reader);
	memset(sampler, 0, sizeof(*sampler));
}

void sampler_request(struct sampler *sampler, struct gpubusy_gpu *gpu, unsigned int sample_hz,
		     uint32_t engines, uint32_t registers)
{
	struct gpubusy_stream request = {};

	if (engines || registers)
		request = (struct gpubusy_stream){ .sample_hz = sample_hz, .engines = engines,
						   .registers = registers,
						   .wakeup_bytes = WAKEUP_BYTES };
	if (!sampler->error && !memcmp(&request, &sampler->request, sizeof(request)))
		return;
	sampler_stop(sampler);
	if (!request.sample_hz)
		return;
	sampler->request = request;
	sampler->reader = gpubusy_reader_open(gpu, &request);
	if (!sampler->reader) {
		sampler->error = errno;
		return;
	}
	sampler->sample_hz = sample_hz;
	choose_counters(sampler, gpubusy_gpu_info(gpu));
}

static void add_sample(struct sampler *sampler, const struct gpubusy_sample *sample)
{
	uint64_t weight = sample->header.value;

	sampler->known_ns += weight;
	sampler->incomplete |= sample->header.flags & GPUBUSY_SAMPLE_INCOMPLETE;
	for (unsigned int i = 0; i < sampler->counter_count; i++) {
		struct sampled_counter *counter = &sampler->counters[i];
		uint32_t word = counter->word ? sample->registers[counter->word - 1] : sample->engines;
		uint32_t bits = word & counter->mask;

		if (bits)
			counter->sum += counter->kind == GPUBUSY_QUEUED ? weight * bits : weight;
	}
}

static void note_sleep(struct sampler *sampler, uint64_t time_ns, bool asleep)
{
	if (sampler->asleep_since && time_ns > sampler->asleep_since)
		sampler->known_ns += time_ns - sampler->asleep_since;
	sampler->asleep_since = asleep ? time_ns : 0;
}

void sampler_drain(struct sampler *sampler)
{
	const struct gpubusy_record *record;
	int error;

	if (!sampler->reader)
		return;
	while ((record = gpubusy_reader_next(sampler->reader))) {
		if (record->type == GPUBUSY_RECORD_SAMPLE)
			add_sample(sampler, (const struct gpubusy_sample *)record);
		else if (record->type == GPUBUSY_RECORD_STATE)
			note_sleep(sampler, record->time_ns, record->value == GPUBUSY_SUSPENDED);
		else if (record->type == GPUBUSY_RECORD_LOST)
			sampler->lost += ((const struct gpubusy_lost *)record)->samples;
		else if (record->type == GPUBUSY_RECORD_RATE)
			sampler->sample_hz = record->value;
	}
	error = errno;
	if (error != EAGAIN) {
		sampler_stop(sampler);
		sampler->error = error;
	}
}

void sampler_finish(struct sampler *sampler, double *values)
{
	sampler_drain(sampler);
	if (sampler->asleep_since)
		note_sleep(sampler, now_ns(), true);
	for (unsigned int i = 0; sampler->known_ns && i < sampler->counter_count; i++) {
		struct sampled_counter *counter = &sampler->counters[i];
		double mean = (double)counter->sum / sampler->known_ns;

		if (counter->kind != GPUBUSY_ENGINE || !sampler->incomplete)
			values[counter->index] = counter->kind == GPUBUSY_QUEUED ? mean : 100 * mean;
		counter->sum = 0;
	}
	sampler->known_ns = 0;
	sampler->incomplete = false;
}
