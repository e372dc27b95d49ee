/* SPDX-License-Identifier: GPL-2.0-only */
/* One timer a GPU, which reads registers for any number of taps, each at its own rate. */
#ifndef GPUBUSY_SAMPLER_H
#define GPUBUSY_SAMPLER_H

#include <linux/hrtimer.h>

#include "gpubusy_uapi.h"

struct gpubusy_gpu;

/**
 * struct gpubusy_register - 32 bits that can be sampled
 * @name: for debugfs; not copied
 * @address: where they are, unless there is a @read
 * @invert: bits that the chip sets for idle
 * @read: optional; gives the value, with 1 for busy, or false if the chip is not answering. It is
 *	called with interrupts off, while the GPU is active.
 * @data: for @read
 * @privileged: read only for a reader with CAP_PERFMON
 * @needs: GPUBUSY_NEED_* that must be met while it is sampled
 * @engines: the engines that it shows; set by gpubusy_place_meter()
 * @engine_bits: all their bits; likewise
 */
struct gpubusy_register {
	const char *name;
	void __iomem *address;
	u32 invert;
	bool (*read)(const struct gpubusy_register *reg, u32 *value);
	void *data;
	bool privileged;
	u32 needs;
	u32 engines;
	u32 engine_bits;
} __aligned(64);	/* a shift finds it, and one cache line holds it */

/**
 * struct gpubusy_reading - what one run of the timer saw
 * @time_ns: when
 * @state: unless it is GPUBUSY_ACTIVE, nothing was read
 * @engines: the busy ones, among those that were read
 * @registers: those that were read
 * @values: by register, for those that were read
 */
struct gpubusy_reading {
	u64 time_ns;
	enum gpubusy_state state;
	u32 engines, registers;
	u32 values[GPUBUSY_MAX_REGISTERS];
};

/**
 * struct gpubusy_tap - a consumer of readings
 * @node: in &gpubusy_sampler.taps
 * @take: called under &gpubusy_power.lock, with the time since this tap's last reading
 * @period_ns: the mean interval that it wants
 * @granted_ns: the one that it gets; longer while the CPU budget binds or the GPU is not active
 * @registers: those to be read for it
 * @last_ns: its last reading, under &gpubusy_power.lock. If it is 0, adding the tap sets it.
 * @due_ns: its next one
 */
struct gpubusy_tap {
	struct list_head node;
	void (*take)(struct gpubusy_tap *tap, const struct gpubusy_reading *reading, u64 weight_ns);
	u32 period_ns, granted_ns;
	u32 registers;
	u64 last_ns, due_ns;
};

/**
 * struct gpubusy_sampler - the timer and what it reads
 * @timer: runs while there are @taps
 * @taps: changed under &gpubusy_gpu.lock, with @timer stopped
 * @reading: the last one
 * @seed: of the jitter
 * @until_costed: runs of the timer before its cost is next measured
 * @cost_ns: the CPU time that one run takes
 * @share: of a CPU, that it used between the last two measurements
 * @costed_runs: the number of runs at the last one
 * @costed_ns: the time of the last one
 * @least_gap_ns: between two runs, to keep to the CPU budget
 * @least_period_ns: that any tap gets, for the same reason
 * @blind_until_ns: after an all-ones read, nothing is read before this
 * @sample_flags: GPUBUSY_SAMPLE_*, which a source may set
 * @stats: for debugfs
 * @engines: those that can be sampled
 * @engine_masks: each one's bits in its register
 * @read_by_call: the registers that have a &gpubusy_register.read
 * @nr_registers: fixed, as are @registers, once the sources have attached
 * @registers: what can be read
 */
struct gpubusy_sampler {
	struct hrtimer timer;
	struct list_head taps;
	struct gpubusy_reading reading;
	u32 seed;
	u32 until_costed, cost_ns, least_gap_ns, least_period_ns;
	int share;
	u64 costed_runs, costed_ns;
	u64 blind_until_ns;
	u8 sample_flags;
	struct {
		u64 runs, missed, invalid, late_ns, worst_late_ns;
	} stats;

	u32 engines;
	u32 engine_masks[GPUBUSY_MAX_ENGINES];
	u32 read_by_call;
	unsigned int nr_registers;
	struct gpubusy_register registers[GPUBUSY_MAX_REGISTERS];
};

void gpubusy_sampler_init(struct gpubusy_sampler *sampler);
void gpubusy_sampler_add(struct gpubusy_gpu *gpu, struct gpubusy_tap *tap);
void gpubusy_sampler_remove(struct gpubusy_gpu *gpu, struct gpubusy_tap *tap);

#endif
