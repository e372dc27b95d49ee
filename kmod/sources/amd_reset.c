// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells the core when radeon or amdgpu resets a GPU, which neither announces. The probes stay on
 * while nobody watches, or a watch begun during a reset could not know of it; they are on no path
 * but the reset's. They cannot tell which GPU is meant, so every GPU of that driver pauses.
 */
#include <linux/kprobes.h>
#include <linux/pci.h>

#include "source.h"

struct amd_reset {
	struct gpubusy_source source;
	struct kprobe amdgpu_begin, amdgpu_end;
	struct kretprobe returns;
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

static int note_call(struct kretprobe_instance *call, bool begins)
{
	struct kretprobe *probe = IS_ENABLED(CONFIG_KRETPROBES) ? get_kretprobe(call) : NULL;

	if (probe)
		gpubusy_power_note_reset(container_of(probe, struct amd_reset, returns)->source.gpu,
					 begins);
	return 0;
}

static int radeon_begins(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return note_call(call, true);
}

static int radeon_ends(struct kretprobe_instance *call, struct pt_regs *regs)
{
	return note_call(call, false);
}

/*
 * A fatal PCI error begins a reset that never ends if the link stays down. But from here on the
 * PCI core marks the one device that is meant, so the others need not wait.
 */
static int amdgpu_met_pci_error(struct kretprobe_instance *call, struct pt_regs *regs)
{
	if ((__force pci_ers_result_t)regs_return_value(regs) == PCI_ERS_RESULT_NEED_RESET)
		note_call(call, false);
	return 0;
}

static int watch_amdgpu(struct amd_reset *reset)
{
	int err;

	reset->returns.kp.symbol_name = "amdgpu_pci_error_detected";
	reset->returns.handler = amdgpu_met_pci_error;
	reset->amdgpu_begin.symbol_name = "amdgpu_device_lock_reset_domain";
	reset->amdgpu_begin.pre_handler = amdgpu_begins;
	reset->amdgpu_end.symbol_name = "amdgpu_device_unlock_reset_domain";
	reset->amdgpu_end.pre_handler = amdgpu_ends;

	/* The ends first, so that no beginning is seen without one. */
	err = register_kretprobe(&reset->returns);
	if (err)
		return err;
	err = register_kprobe(&reset->amdgpu_end);
	if (err)
		goto unregister_returns;
	err = register_kprobe(&reset->amdgpu_begin);
	if (!err)
		return 0;
	unregister_kprobe(&reset->amdgpu_end);
unregister_returns:
	unregister_kretprobe(&reset->returns);
	return err;
}

static int watch_radeon(struct amd_reset *reset)
{
	reset->returns.kp.symbol_name = "radeon_gpu_reset";
	reset->returns.entry_handler = radeon_begins;
	reset->returns.handler = radeon_ends;
	return register_kretprobe(&reset->returns);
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
	if (err == -ENOMEM)
		return err;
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

	unregister_kretprobe(&reset->returns);
	if (gpubusy_driver_is(source->gpu, "amdgpu")) {
		unregister_kprobe(&reset->amdgpu_begin);
		unregister_kprobe(&reset->amdgpu_end);
	}
}

const struct gpubusy_source_ops gpubusy_amd_reset_source = {
	.size = sizeof(struct amd_reset),
	.attach = amd_reset_attach,
	.detach = amd_reset_detach,
};
