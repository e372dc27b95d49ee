/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a GPU's raw samples into a mean for each counter. */
#ifndef TOP_SAMPLER_H
#define TOP_SAMPLER_H

#include "tool.h"

/**
 * struct sampler - one stream and its sums over the present interval
 * @reader: NULL while there is no stream
 * @request: what was last asked for
 * @error: why that failed or the stream ended, or 0
 * @sample_hz: the rate that the module gives
 * @lost: samples dropped since the stream began
 * @asleep_since: when the GPU went to sleep or the interval began, or 0 while it is not asleep
 * @known_ns: time that was sampled or slept through
 * @incomplete: the samples missed some of the engines' work
 * @counter_count: the length of @counters
 * @counters: those that the request covers
 */
struct sampler {
	struct gpubusy_reader *reader;
	struct gpubusy_stream request;
	int error;
	unsigned int sample_hz;
	uint64_t lost, asleep_since, known_ns;
	bool incomplete;
	unsigned int counter_count;
	struct sampled_counter {
		uint8_t index, kind, word;
		uint32_t mask;
		uint64_t sum;
	} counters[GPUBUSY_MAX_COUNTERS];
};

/* Starts, changes or stops the stream, unless it is already as asked. */
void sampler_request(struct sampler *sampler, struct gpubusy_gpu *gpu, unsigned int sample_hz,
		     uint32_t engines, uint32_t registers);
void sampler_stop(struct sampler *sampler);
void sampler_drain(struct sampler *sampler);

/* Ends the interval. Overwrites the sampled ones of @values: percent, or a queue's mean bytes. */
void sampler_finish(struct sampler *sampler, double *values);

#endif
