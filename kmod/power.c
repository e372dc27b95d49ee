// SPDX-License-Identifier: GPL-2.0-only
#include "power_hold.h"

/* Asking a dead device can stall the CPU for milliseconds. */
#define ABSENT_RETRY	HZ

void gpubusy_power_init(struct gpubusy_gpu *gpu)
{
	raw_spin_lock_init(&gpu->power.lock);
}

static void set_blocks(struct gpubusy_power *power, u32 which, u32 blocks)
{
	blocks |= power->blocks & ~which;
	power->interrupted |= blocks != power->blocks;
	power->blocks = blocks;
}

static enum gpubusy_state known_state(struct gpubusy_gpu *gpu)
{
	struct gpubusy_power_hold hold;
	enum gpubusy_state state = gpubusy_power_hold(gpu, &hold);

	gpubusy_power_release(gpu, &hold);
	return state;
}

/*
 * Without a hotplug slot nothing marks a device that has left the bus, and its driver goes on
 * giving the figures that it last had. Configuration space is safe to read on any chip.
 */
static void check_presence(struct gpubusy_gpu *gpu)
{
	struct gpubusy_power *power = &gpu->power;
	struct gpubusy_power_hold hold;
	u32 command;

	if (gpubusy_power_hold(gpu, &hold) == GPUBUSY_ACTIVE ||
	    (power->blocks == GPUBUSY_BLOCK_ABSENT && pm_runtime_active(gpu->parent) &&
	     !time_in_range(jiffies, power->asked, power->asked + ABSENT_RETRY))) {
		pci_read_config_dword(gpu->pci, PCI_COMMAND, &command);
		set_blocks(power, GPUBUSY_BLOCK_ABSENT,
			   PCI_POSSIBLE_ERROR(command) ? GPUBUSY_BLOCK_ABSENT : 0);
		power->asked = jiffies;
	}
	gpubusy_power_release(gpu, &hold);
}

/* Also asks whether the device is still there, so this is for a tick and not for a sample. */
enum gpubusy_state gpubusy_power_state(struct gpubusy_gpu *gpu)
{
	if (IS_ENABLED(CONFIG_PCI) && gpu->pci)
		check_presence(gpu);
	return known_state(gpu);
}

/* Whether the GPU is active, and is being kept so. The caller has no runtime PM reference. */
bool gpubusy_power_held_by_others(struct gpubusy_gpu *gpu)
{
	if (known_state(gpu) != GPUBUSY_ACTIVE)
		return false;
#ifdef CONFIG_PM
	if (pm_runtime_enabled(gpu->parent))
		return atomic_read(&gpu->parent->power.usage_count) > 0;
#endif
	return true;
}

/* Whether a block has hidden any of the time since the last call. */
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
