// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells the core when radeon or amdgpu resets a GPU, which neither announces. The probes stay on
 * while nobody watches, or a watch begun during a reset could not know of it; they are on no path
 * but the reset's. They cannot tell which GPU is meant, so every GPU of that driver pauses.
 */
#include <linux/kprobes.h>

#include "source.h"

struct amd_reset {
	struct gpubusy_source source;
	struct kprobe amdgpu_begin, amdgpu_end;
	struct kretprobe radeon;
};

static int amdgpu_begins(struct kprobe *probe, struct pt_regs *regs)
{
	gpubusy_power_note_reset(container_of(probe, struct amd_reset, amdgpu_begin)->source.gpu, true);
	return 0;
}

static int amdgpu_ends(struct kprobe *probe, struct pt_regs *regs)
{
	gpubusy_power_note_reset(container_of(probe, struct amd_reset, amdgpu_end)->source.gpu, false);
	return 0;
}

static int note_radeon(struct kretprobe_instance *call, bool begins)
{
	struct kretprobe *probe = IS_ENABLED(CONFIG_KRETPROBES) ? get_kretprobe(call) : NULL;

	if (probe)
		gpubusy_power_note_reset(container_of(probe, struct amd_reset, radeon)->source.gpu,
					 begins);
	return 0;
}

static int radeon_begins(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return note_radeon(call, true);
}

static int radeon_ends(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return note_radeon(call, false);
}

static int watch_amdgpu(struct amd_reset *reset)
{
	int err;

	reset->amdgpu_begin.symbol_name = "amdgpu_device_lock_reset_domain";
	reset->amdgpu_begin.pre_handler = amdgpu_begins;
	reset->amdgpu_end.symbol_name = "amdgpu_device_unlock_reset_domain";
	reset->amdgpu_end.pre_handler = amdgpu_ends;

	/* The end first, so that no beginning is seen without it. */
	err = register_kprobe(&reset->amdgpu_end);
	if (err)
		return err;
	err = register_kprobe(&reset->amdgpu_begin);
	if (err)
		unregister_kprobe(&reset->amdgpu_end);
	return err;
}

static int watch_radeon(struct amd_reset *reset)
{
	reset->radeon.kp.symbol_name = "radeon_gpu_reset";
	reset->radeon.entry_handler = radeon_begins;
	reset->radeon.handler = radeon_ends;
	return register_kretprobe(&reset->radeon);
}

static int amd_reset_attach(struct gpubusy_source *source)
{
	struct amd_reset *reset = container_of(source, struct amd_reset, source);
	struct gpubusy_gpu *gpu = source->gpu;
	int err;

	if (gpubusy_driver_is(gpu, "amdgpu"))
		err = watch_amdgpu(reset);
	else if (gpubusy_driver_is(gpu, "radeon"))
		err = watch_radeon(reset);
	else
		return -ENODEV;
	if (err) {
		pr_notice("card%u: no register will be read, since resets cannot be probed: %pe\n",
			  gpu->card, ERR_PTR(err));
		return -ENODEV;
	}
	gpu->power.resets_watched = true;
	return 0;
}

static void amd_reset_detach(struct gpubusy_source *source)
{
	struct amd_reset *reset = container_of(source, struct amd_reset, source);

	if (gpubusy_driver_is(source->gpu, "radeon")) {
		unregister_kretprobe(&reset->radeon);
	} else {
		unregister_kprobe(&reset->amdgpu_begin);
		unregister_kprobe(&reset->amdgpu_end);
	}
}

const struct gpubusy_source_ops gpubusy_amd_reset_source = {
	.size = sizeof(struct amd_reset),
	.attach = amd_reset_attach,
	.detach = amd_reset_detach,
};
