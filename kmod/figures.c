// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "gpu.h"

#define DEFAULT_WINDOW_MS	1000
#define DEFAULT_SAMPLE_HZ	1000
#define HISTORY_ROWS		(GPUBUSY_MAX_WINDOW_MS / GPUBUSY_TICK_MS + 1)
#define NO_READING_YET		GPUBUSY_UNSUPPORTED

/* Credits the last reading with what it is owed, and @ns more. */
static void settle(struct gpubusy_gpu *gpu, u64 ns)
{
	struct gpubusy_figures *figures = &gpu->figures;
	const struct gpubusy_reading *reading = &figures->last;
	unsigned int i;

	ns += figures->owed_ns;
	figures->owed_ns = 0;
	figures->blind |= reading->state == GPUBUSY_UNREADABLE;
	if (reading->state != GPUBUSY_ACTIVE)
		return;
	for (i = 0; i < gpu->nr_totals; i++) {
		struct gpubusy_meter *meter = gpu->meters[i];

		if (meter->from_samples && (reading->values[meter->info.reg] & meter->info.mask))
			meter->sampled_ns += ns;
	}
}

static bool repeats_last(const struct gpubusy_figures *figures, const struct gpubusy_reading *reading)
{
	u32 left;

	for (left = figures->tap.registers; left; left &= left - 1)
		if (reading->values[__ffs(left)] != figures->last.values[__ffs(left)])
			return false;
	return reading->state == figures->last.state;
}

static void take(struct gpubusy_tap *tap, const struct gpubusy_reading *reading, u64 weight_ns)
{
	struct gpubusy_gpu *gpu = container_of(tap, struct gpubusy_gpu, figures.tap);
	struct gpubusy_figures *figures = &gpu->figures;
	u64 before_ns;

	if (repeats_last(figures, reading)) {
		figures->owed_ns += weight_ns;
		return;
	}
	/* Whatever changed since the last sample did so, on average, half-way. */
	before_ns = figures->last.state == GPUBUSY_ACTIVE ? weight_ns / 2 : 0;
	settle(gpu, before_ns);
	figures->last = *reading;
	figures->owed_ns = weight_ns - before_ns;
}

/* Makes the sampled time pending, up to @now, which it sets. Fails as a source's collect does. */
int gpubusy_figures_collect(struct gpubusy_gpu *gpu, u64 *now)
{
	struct gpubusy_figures *figures = &gpu->figures;
	unsigned int i;
	int err = 0;

	raw_spin_lock_irq(&gpu->power.lock);
	*now = ktime_get_ns();
	if (figures->tapped) {
		/* Weights must add up to the tick, or a full load would not read 100. */
		settle(gpu, *now - figures->tap.last_ns);
		figures->tap.last_ns = *now;
		if (figures->blind)
			err = -EIO;
		else if (figures->last.state == NO_READING_YET)
			err = -EAGAIN;
	}
	figures->blind = false;
	for (i = 0; i < gpu->nr_totals; i++) {
		gpu->meters[i]->pending += gpu->meters[i]->sampled_ns;
		gpu->meters[i]->sampled_ns = 0;
	}
	raw_spin_unlock_irq(&gpu->power.lock);
	return err;
}

static u64 *history_row(const struct gpubusy_gpu *gpu, unsigned int age)
{
	unsigned int row = (gpu->figures.newest + HISTORY_ROWS - age) % HISTORY_ROWS;

	return &gpu->figures.history[row * (1 + gpu->nr_totals)];
}

static void close_tick(struct gpubusy_gpu *gpu)
{
	struct gpubusy_figures *figures = &gpu->figures;
	u64 *row;

	figures->record->header.time_ns = gpu->watch.last_ns;
	figures->record->header.value = gpu->watch.state;
	figures->newest = (figures->newest + 1) % HISTORY_ROWS;
	figures->nr_rows = min_t(unsigned int, figures->nr_rows + 1, HISTORY_ROWS);
	row = history_row(gpu, 0);
	row[0] = figures->record->measured_ns;
	memcpy(row + 1, figures->record->totals, gpu->nr_totals * sizeof(*row));
}

static bool counts_time(const struct gpubusy_meter *meter)
{
	return meter->info.kind != GPUBUSY_FREQUENCY && meter->info.kind != GPUBUSY_EVENTS;
}

static void add_to_totals(struct gpubusy_gpu *gpu, u64 measured_ns)
{
	struct gpubusy_totals *record = gpu->figures.record;
	unsigned int i;

	record->measured_ns += measured_ns;
	atomic64_set(&gpu->figures.measured_ns, record->measured_ns);
	for (i = 0; i < gpu->nr_totals; i++) {
		struct gpubusy_meter *meter = gpu->meters[i];
		u64 growth = measured_ns ? meter->pending : 0;

		/* A source may learn of busy time late. What does not fit this tick waits. */
		if (counts_time(meter))
			growth = min(growth, measured_ns);
		meter->pending = measured_ns ? min_t(u64, meter->pending - growth, NSEC_PER_SEC) : 0;
		record->totals[i] += growth;
		atomic64_set(&meter->total, record->totals[i]);
	}
}

static void update_percentages(struct gpubusy_gpu *gpu, enum gpubusy_state state)
{
	struct gpubusy_figures *figures = &gpu->figures;
	unsigned int ticks = READ_ONCE(figures->window_ms) / GPUBUSY_TICK_MS;
	const u64 *old = history_row(gpu, min(ticks, figures->nr_rows - 1));
	const u64 *new = history_row(gpu, 0);
	u64 window_ns = new[0] - old[0];
	u8 busiest = 0, percent;
	unsigned int i;

	if (state == GPUBUSY_UNREADABLE || (state == GPUBUSY_ACTIVE && !window_ns)) {
		WRITE_ONCE(figures->error, -EIO);
		return;
	}
	for (i = 0; i < gpu->nr_totals; i++) {
		percent = 0;
		if (state == GPUBUSY_ACTIVE && counts_time(gpu->meters[i]))
			percent = DIV64_U64_ROUND_CLOSEST(100 * (new[1 + i] - old[1 + i]), window_ns);
		WRITE_ONCE(gpu->meters[i]->percent, percent);
		if (i < gpu->nr_engines)
			busiest = max(busiest, percent);
	}
	WRITE_ONCE(figures->busiest, busiest);
	/* Pairs with the readers in sysfs: whoever sees no error sees these percentages. */
	smp_store_release(&figures->error, 0);
}

/* Ends a tick of which @measured_ns, either all or none, is known. */
void gpubusy_figures_publish(struct gpubusy_gpu *gpu, u64 measured_ns)
{
	add_to_totals(gpu, measured_ns);
	close_tick(gpu);
	update_percentages(gpu, gpu->watch.state);
}

static void add_tap(struct gpubusy_gpu *gpu)
{
	struct gpubusy_figures *figures = &gpu->figures;

	figures->tap.period_ns = NSEC_PER_SEC / figures->sample_hz;
	figures->tapped = true;
	gpubusy_sampler_add(gpu, &figures->tap);
}

void gpubusy_figures_start(struct gpubusy_gpu *gpu)
{
	struct gpubusy_figures *figures = &gpu->figures;
	unsigned int i;

	for (i = 0; i < gpu->nr_totals; i++)
		gpu->meters[i]->pending = 0;
	figures->nr_rows = 0;
	close_tick(gpu);
	figures->last.state = NO_READING_YET;
	figures->owed_ns = 0;
	/* The first sample stands for all the time that the window has had. */
	figures->tap.last_ns = gpu->watch.last_ns;
	if (figures->tap.registers)
		add_tap(gpu);
}

void gpubusy_figures_stop(struct gpubusy_gpu *gpu)
{
	if (gpu->figures.tapped)
		gpubusy_sampler_remove(gpu, &gpu->figures.tap);
	gpu->figures.tapped = false;
}

void gpubusy_figures_set_sample_hz(struct gpubusy_gpu *gpu, unsigned int hz)
{
	mutex_lock(&gpu->lock);
	WRITE_ONCE(gpu->figures.sample_hz, hz);
	if (gpu->figures.tapped) {
		gpubusy_figures_stop(gpu);
		add_tap(gpu);
	}
	mutex_unlock(&gpu->lock);
}

/* Call once the sources have added their meters. */
int gpubusy_figures_init(struct gpubusy_gpu *gpu)
{
	struct gpubusy_figures *figures = &gpu->figures;
	size_t size = struct_size(figures->record, totals, gpu->nr_totals);
	unsigned int i;

	figures->history = kvcalloc(HISTORY_ROWS * (1 + gpu->nr_totals), sizeof(u64), GFP_KERNEL);
	figures->record = kzalloc(size, GFP_KERNEL);
	if (!figures->history || !figures->record)
		return -ENOMEM;
	figures->record->header.type = GPUBUSY_RECORD_TOTALS;
	figures->record->header.size = size;
	figures->window_ms = DEFAULT_WINDOW_MS;
	figures->sample_hz = DEFAULT_SAMPLE_HZ;
	figures->tap.take = take;
	for (i = 0; i < gpu->nr_totals; i++)
		if (gpu->meters[i]->from_samples)
			figures->tap.registers |= BIT(gpu->meters[i]->info.reg);
	return 0;
}

void gpubusy_figures_free(struct gpubusy_gpu *gpu)
{
	kvfree(gpu->figures.history);
	kfree(gpu->figures.record);
}
