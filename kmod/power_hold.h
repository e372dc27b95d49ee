/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps a GPU from sleeping across a register read. We take no runtime PM reference, since dropping
 * one restarts the autosuspend delay. The PM core leaves RPM_ACTIVE under the device's power.lock
 * before it calls the driver, so a read made under that lock cannot meet a suspend.
 */
#ifndef GPUBUSY_POWER_HOLD_H
#define GPUBUSY_POWER_HOLD_H

#include <linux/pci.h>
#include <linux/pm_runtime.h>

#include <drm/drm_device.h>

#include "gpu.h"

struct gpubusy_power_hold {
	unsigned long flags;
};

/* These are only hints: nothing lets a timer exclude a bus reset or a surprise removal. */
static inline bool gpubusy_off_the_bus(struct pci_dev *pci)
{
	if (unlikely(READ_ONCE(pci->error_state) != pci_channel_io_normal) ||
	    unlikely(data_race(!!pci->block_cfg_access)))	/* a bit field */
		return true;
	return unlikely(READ_ONCE(pci->current_state) != PCI_D0) &&
	       READ_ONCE(pci->current_state) != PCI_UNKNOWN;
}

/*
 * In a timer's callback interrupts are off already, except on PREEMPT_RT, where the PM core's lock
 * sleeps. Otherwise this is gpubusy_power_hold().
 */
static __always_inline enum gpubusy_state gpubusy_power_hold_in_timer(struct gpubusy_gpu *gpu)
{
	struct gpubusy_power *power = &gpu->power;

	spin_lock(&gpu->parent->power.lock);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		local_irq_disable();
	raw_spin_lock(&power->lock);
	if (unlikely(power->blocks))
		return power->blocks == GPUBUSY_BLOCK_SLEEP ? GPUBUSY_SUSPENDED : GPUBUSY_UNREADABLE;

	/* This is true where runtime PM is disabled, whose status then means nothing. */
	if (unlikely(!pm_runtime_active(gpu->parent)) && !power->parent_is_not_gpu)
		return GPUBUSY_SUSPENDED;

	/* vga_switcheroo cuts the power behind runtime PM's back. */
	if (unlikely(READ_ONCE(gpu->drm->switch_power_state) != DRM_SWITCH_POWER_ON))
		return GPUBUSY_SUSPENDED;
	if (likely(gpu->pci) && gpubusy_off_the_bus(gpu->pci))
		return GPUBUSY_UNREADABLE;
	return GPUBUSY_ACTIVE;
}

static __always_inline void gpubusy_power_release_in_timer(struct gpubusy_gpu *gpu)
{
	raw_spin_unlock(&gpu->power.lock);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		local_irq_enable();
	spin_unlock(&gpu->parent->power.lock);
}

/**
 * gpubusy_power_hold() - keep the GPU in its present state, for a moment
 * @gpu: the GPU
 * @hold: for gpubusy_power_release(), until which interrupts are off
 *
 * Return: the state. Only GPUBUSY_ACTIVE allows a register read.
 */
static inline enum gpubusy_state gpubusy_power_hold(struct gpubusy_gpu *gpu,
						    struct gpubusy_power_hold *hold)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		local_irq_save(hold->flags);
	return gpubusy_power_hold_in_timer(gpu);
}

static inline void gpubusy_power_release(struct gpubusy_gpu *gpu,
					 const struct gpubusy_power_hold *hold)
{
	gpubusy_power_release_in_timer(gpu);
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		local_irq_restore(hold->flags);
}

#endif
