/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a GPU may be touched. */
#ifndef GPUBUSY_POWER_H
#define GPUBUSY_POWER_H

#include <linux/spinlock.h>

#include "gpubusy_uapi.h"

struct gpubusy_gpu;

#define GPUBUSY_BLOCK_SLEEP	BIT(0)
#define GPUBUSY_BLOCK_REBOOT	BIT(1)
#define GPUBUSY_BLOCK_RESET	BIT(2)
#define GPUBUSY_BLOCK_ABSENT	BIT(3)

/**
 * struct gpubusy_power - the reasons, other than runtime PM, to leave a GPU alone
 * @lock: held across register reads, so that whoever sets @blocks has waited for them
 * @blocks: GPUBUSY_BLOCK_*
 * @resets: in progress
 * @asked: when the device was last checked for being absent, in jiffies
 * @interrupted: @blocks has changed since gpubusy_power_was_interrupted() last looked
 * @resets_watched: a source reports the driver's resets
 * @parent_is_not_gpu: the parent's runtime PM says nothing about the GPU
 */
struct gpubusy_power {
	raw_spinlock_t lock;
	u32 blocks;
	unsigned int resets;
	unsigned long asked;
	bool interrupted;
	bool resets_watched;
	bool parent_is_not_gpu;
};

void gpubusy_power_init(struct gpubusy_gpu *gpu);
enum gpubusy_state gpubusy_power_state(struct gpubusy_gpu *gpu);
bool gpubusy_power_held_by_others(struct gpubusy_gpu *gpu);
bool gpubusy_power_was_interrupted(struct gpubusy_gpu *gpu);
void gpubusy_power_set_system_blocks(struct gpubusy_gpu *gpu, u32 blocks);
void gpubusy_power_note_reset(struct gpubusy_gpu *gpu, bool begins);

#endif
