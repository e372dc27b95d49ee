// SPDX-License-Identifier: GPL-2.0-only
/*
 * ROCm and user queues bypass the scheduler, so where amdgpu's graphics engine is known only from
 * jobs, this adds what the firmware's load figure shows beyond them.
 */
#include <linux/kernfs.h>
#include <linux/math64.h>

#include "source.h"

/* The firmware rounds, and averages over a span of its own. */
#define NOISE_PERCENT	3

/**
 * struct amd_firmware - the state of this source
 * @source: its core part
 * @attribute: amdgpu's gpu_busy_percent
 * @gfx: the engine, whose pending time the jobs source has already brought up to date
 * @page: for the attribute's text
 * @has_answered: some chips have the attribute but never give a figure; this is not one
 * @last_jobs_percent: the load from jobs in the tick before
 * @last_excess: the firmware's figure less that load, when it was last asked
 * @unseen_percent: the load that no job accounts for
 */
struct amd_firmware {
	struct gpubusy_source source;
	struct device_attribute *attribute;
	struct gpubusy_meter *gfx;
	char *page;
	bool has_answered;
	int last_jobs_percent, last_excess, unseen_percent;
};

static struct amd_firmware *to_firmware(struct gpubusy_source *source)
{
	return container_of(source, struct amd_firmware, source);
}

static int ask_firmware(struct amd_firmware *firmware)
{
	struct device_attribute *attribute = firmware->attribute;
	u8 percent;

	if (attribute->show(firmware->source.gpu->parent, attribute, firmware->page) <= 0 ||
	    kstrtou8(firmware->page, 10, &percent) || percent > 100)
		return firmware->has_answered ? -EIO : 0;
	firmware->has_answered = true;
	return percent;
}

static bool job_is_running(struct amd_firmware *firmware)
{
	const struct gpubusy_counter *info = &firmware->gfx->info;
	const struct gpubusy_register *reg = &firmware->source.gpu->sampler.registers[info->reg];
	u32 running;

	return reg->read(reg, &running) && (running & info->mask);
}

static int estimate_unseen(struct amd_firmware *firmware, int jobs_percent)
{
	int percent, excess;

	/* Asking restarts the autosuspend delay. Work that bypasses the scheduler holds the GPU. */
	if (!gpubusy_power_held_by_others(firmware->source.gpu)) {
		firmware->unseen_percent = 0;
		firmware->last_excess = 0;
		return 0;
	}
	/* While a job runs, the figure would show only that job. */
	if (job_is_running(firmware))
		return 0;
	percent = ask_firmware(firmware);
	if (percent < 0)
		return percent;
	excess = max(percent - jobs_percent, 0);

	/* The figure lags behind a job that has just ended, so among jobs it must say so twice. */
	firmware->unseen_percent = jobs_percent ? min(excess, firmware->last_excess) : excess;
	if (jobs_percent && firmware->unseen_percent < NOISE_PERCENT)
		firmware->unseen_percent = 0;
	firmware->last_excess = excess;
	return 0;
}

static int amd_firmware_collect(struct gpubusy_source *source, u64 elapsed_ns)
{
	struct amd_firmware *firmware = to_firmware(source);
	u64 jobs_ns = min(firmware->gfx->pending, elapsed_ns);
	int jobs_percent = DIV64_U64_ROUND_UP(100 * jobs_ns, elapsed_ns ?: 1);
	int err = estimate_unseen(firmware, max(jobs_percent, firmware->last_jobs_percent));

	firmware->last_jobs_percent = jobs_percent;
	firmware->gfx->pending += min(div_u64(elapsed_ns * firmware->unseen_percent, 100),
				      elapsed_ns - jobs_ns);
	WRITE_ONCE(source->gpu->sampler.sample_flags,
		   err || firmware->unseen_percent >= NOISE_PERCENT ? GPUBUSY_SAMPLE_INCOMPLETE : 0);
	return err;
}

static int amd_firmware_start(struct gpubusy_source *source)
{
	struct amd_firmware *firmware = to_firmware(source);

	firmware->last_jobs_percent = 0;
	firmware->last_excess = 0;
	firmware->unseen_percent = 0;
	firmware->page = (char *)get_zeroed_page(GFP_KERNEL);
	return firmware->page ? 0 : -ENOMEM;
}

static void amd_firmware_stop(struct gpubusy_source *source)
{
	WRITE_ONCE(source->gpu->sampler.sample_flags, 0);
	free_page((unsigned long)to_firmware(source)->page);
}

/* amdgpu exports no call for the figure. The attribute is there from its probe to its remove. */
static struct device_attribute *find_attribute(struct device *parent)
{
	struct kernfs_node *node = sysfs_get_dirent(parent->kobj.sd, "gpu_busy_percent");
	struct attribute *attribute = node ? node->priv : NULL;

	sysfs_put(node);
	return attribute ? container_of(attribute, struct device_attribute, attr) : NULL;
}

static int amd_firmware_attach(struct gpubusy_source *source)
{
	struct amd_firmware *firmware = to_firmware(source);
	struct gpubusy_gpu *gpu = source->gpu;

	if (!gpubusy_driver_is(gpu, "amdgpu"))
		return -ENODEV;
	firmware->gfx = gpubusy_find_engine(gpu, "gfx");
	firmware->attribute = find_attribute(gpu->parent);
	if (!firmware->gfx || firmware->gfx->from_samples || !firmware->attribute)
		return -ENODEV;

	source->serves = GPUBUSY_NEED_TOTALS;
	/* So that samples can be marked incomplete. */
	gpu->sampler.registers[firmware->gfx->info.reg].needs |= GPUBUSY_NEED_TOTALS;
	gpu->source_name = "driver";
	return 0;
}

const struct gpubusy_source_ops gpubusy_amd_firmware_source = {
	.size = sizeof(struct amd_firmware),
	.attach = amd_firmware_attach,
	.start = amd_firmware_start,
	.stop = amd_firmware_stop,
	.collect = amd_firmware_collect,
};
