/* SPDX-License-Identifier: GPL-2.0-only */
/* The public figures: totals, and percentages over a window. They change only on a tick. */
#ifndef GPUBUSY_FIGURES_H
#define GPUBUSY_FIGURES_H

#include "sampler.h"

#define GPUBUSY_TICK_MS		100
#define GPUBUSY_MAX_WINDOW_MS	10000

/**
 * struct gpubusy_figures - changed under &gpubusy_gpu.lock
 * @window_ms: a whole number of ticks
 * @sample_hz: of @tap
 * @error: why the percentages cannot be read, or 0
 * @busiest: the highest percentage of any engine
 * @measured_ns: as in @record, for readers without the lock
 * @record: the state and totals as of the last tick
 * @history: a ring of rows, one a tick, of measured_ns and then each total
 * @newest: the last row written
 * @nr_rows: written since the watch began, up to all of them
 * @tap: feeds the meters that are made from samples
 * @tapped: @tap is added
 * @last: what @tap last saw; under &gpubusy_power.lock, as are the two that follow
 * @owed_ns: time that @last stands for, and has not yet been credited with
 * @blind: @tap has found the GPU unreadable since the last tick
 */
struct gpubusy_figures {
	unsigned int window_ms, sample_hz;
	int error;
	u8 busiest;
	atomic64_t measured_ns;
	struct gpubusy_totals *record;
	u64 *history;
	unsigned int newest, nr_rows;

	struct gpubusy_tap tap;
	bool tapped;
	struct gpubusy_reading last;
	u64 owed_ns;
	bool blind;
};

int gpubusy_figures_init(struct gpubusy_gpu *gpu);
void gpubusy_figures_free(struct gpubusy_gpu *gpu);
void gpubusy_figures_start(struct gpubusy_gpu *gpu);
void gpubusy_figures_stop(struct gpubusy_gpu *gpu);
int gpubusy_figures_collect(struct gpubusy_gpu *gpu, u64 *now);
void gpubusy_figures_publish(struct gpubusy_gpu *gpu, u64 measured_ns);
void gpubusy_figures_set_sample_hz(struct gpubusy_gpu *gpu, unsigned int hz);

#endif
