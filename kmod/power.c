// SPDX-License-Identifier: GPL-2.0-only
#include "power_hold.h"

void gpubusy_power_init(struct gpubusy_gpu *gpu)
{
	raw_spin_lock_init(&gpu->power.lock);
}

enum gpubusy_state gpubusy_power_state(struct gpubusy_gpu *gpu)
{
	struct gpubusy_power_hold hold;
	enum gpubusy_state state = gpubusy_power_hold(gpu, &hold);

	gpubusy_power_release(gpu, &hold);
	return state;
}

/* Whether the GPU is active, and would stay so without the caller's @ours runtime PM references. */
bool gpubusy_power_held_by_others(struct gpubusy_gpu *gpu, int ours)
{
	if (gpubusy_power_state(gpu) != GPUBUSY_ACTIVE)
		return false;
#ifdef CONFIG_PM
	if (pm_runtime_enabled(gpu->parent))
		return atomic_read(&gpu->parent->power.usage_count) > ours;
#endif
	return true;
}

/* Whether a reset or a system sleep has hidden any of the time since the last call. */
bool gpubusy_power_was_interrupted(struct gpubusy_gpu *gpu)
{
	struct gpubusy_power *power = &gpu->power;
	bool interrupted;

	raw_spin_lock_irq(&power->lock);
	interrupted = power->interrupted || power->blocks;
	power->interrupted = false;
	raw_spin_unlock_irq(&power->lock);
	return interrupted;
}

static void set_blocks(struct gpubusy_power *power, u32 which, u32 blocks)
{
	blocks |= power->blocks & ~which;
	power->interrupted |= blocks != power->blocks;
	power->blocks = blocks;
}

void gpubusy_power_set_system_blocks(struct gpubusy_gpu *gpu, u32 blocks)
{
	raw_spin_lock_irq(&gpu->power.lock);
	set_blocks(&gpu->power, GPUBUSY_BLOCK_SLEEP | GPUBUSY_BLOCK_REBOOT, blocks);
	raw_spin_unlock_irq(&gpu->power.lock);
}

/* Does not sleep. Resets may overlap, and the first one seen may be only an end. */
void gpubusy_power_note_reset(struct gpubusy_gpu *gpu, bool begins)
{
	struct gpubusy_power *power = &gpu->power;
	unsigned long flags;

	raw_spin_lock_irqsave(&power->lock, flags);
	if (begins)
		power->resets++;
	else if (power->resets)
		power->resets--;
	set_blocks(power, GPUBUSY_BLOCK_RESET, power->resets ? GPUBUSY_BLOCK_RESET : 0);
	raw_spin_unlock_irqrestore(&power->lock, flags);
}
