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
	unsigned long pm_flags, flags;
};

/* These are only hints: nothing lets a timer exclude a bus reset or a surprise removal. */
static inline bool gpubusy_off_the_bus(struct pci_dev *pci)
{
	return pci->error_state != pci_channel_io_normal || pci->block_cfg_access ||
	       (pci->current_state != PCI_D0 && pci->current_state != PCI_UNKNOWN);
}

/**
 * gpubusy_power_hold() - keep the GPU in its present state, for a moment
 * @gpu: the GPU
 * @hold: for gpubusy_power_release(), until which interrupts are off
 *
 * Return: the state. Only GPUBUSY_ACTIVE allows a register read.
 */
static __always_inline enum gpubusy_state
gpubusy_power_hold(struct gpubusy_gpu *gpu, struct gpubusy_power_hold *hold)
{
	struct gpubusy_power *power = &gpu->power;

	spin_lock_irqsave(&gpu->parent->power.lock, hold->pm_flags);
	raw_spin_lock_irqsave(&power->lock, hold->flags);
	if (unlikely(power->blocks))
		return power->blocks == GPUBUSY_BLOCK_SLEEP ? GPUBUSY_SUSPENDED : GPUBUSY_UNREADABLE;

	/* This is true where runtime PM is disabled, whose status then means nothing. */
	if (unlikely(!pm_runtime_active(gpu->parent)) && !power->parent_is_not_gpu)
		return GPUBUSY_SUSPENDED;

	/* vga_switcheroo cuts the power behind runtime PM's back. */
	if (unlikely(READ_ONCE(gpu->drm->switch_power_state) != DRM_SWITCH_POWER_ON))
		return GPUBUSY_SUSPENDED;
	if (gpu->pci && unlikely(gpubusy_off_the_bus(gpu->pci)))
		return GPUBUSY_UNREADABLE;
	return GPUBUSY_ACTIVE;
}

static __always_inline void
gpubusy_power_release(struct gpubusy_gpu *gpu, const struct gpubusy_power_hold *hold)
{
	raw_spin_unlock_irqrestore(&gpu->power.lock, hold->flags);
	spin_unlock_irqrestore(&gpu->parent->power.lock, hold->pm_flags);
}

#endif
