// SPDX-License-Identifier: GPL-2.0-only
/* See docs/ABI/debugfs-gpubusy. Nothing here touches the GPU or starts a watch. */
#include <linux/debugfs.h>

#include "interfaces.h"

static int registers_show(struct seq_file *file, void *unused)
{
	struct gpubusy_gpu *gpu = file->private;
	struct gpubusy_sampler *sampler = &gpu->sampler;
	struct gpubusy_reading reading;
	unsigned int i;

	raw_spin_lock_irq(&gpu->power.lock);
	reading = sampler->reading;
	raw_spin_unlock_irq(&gpu->power.lock);

	/* A register's name belongs to its source. */
	mutex_lock(&gpu->lock);
	for (i = 0; i < sampler->nr_registers && !gpu->gone; i++)
		seq_printf(file, "%s=0x%08x\n", sampler->registers[i].name,
			   reading.values[i] ^ sampler->registers[i].invert);
	mutex_unlock(&gpu->lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(registers);

static int sampler_show(struct seq_file *file, void *unused)
{
	struct gpubusy_gpu *gpu = file->private;
	struct gpubusy_sampler *sampler = &gpu->sampler;
	typeof(sampler->stats) stats;
	u32 cost_ns, least_period_ns;

	raw_spin_lock_irq(&gpu->power.lock);
	stats = sampler->stats;
	cost_ns = sampler->cost_ns;
	least_period_ns = sampler->least_period_ns;
	raw_spin_unlock_irq(&gpu->power.lock);

	seq_printf(file, "running=%d\n", hrtimer_active(&sampler->timer));
	seq_printf(file, "runs=%llu\nmissed=%llu\ninvalid=%llu\ndropped=%llu\n", stats.runs,
		   stats.missed, stats.invalid, atomic64_read(&gpu->dropped));
	seq_printf(file, "late_ns=%llu\nworst_late_ns=%llu\n", stats.late_ns, stats.worst_late_ns);
	seq_printf(file, "cost_ns=%u\nleast_period_ns=%u\n", cost_ns, least_period_ns);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(sampler);

void gpubusy_debugfs_add(struct gpubusy_gpu *gpu, struct dentry *root)
{
	gpu->debugfs = debugfs_create_dir(dev_name(&gpu->dev), root);
	debugfs_create_file("registers", 0400, gpu->debugfs, gpu, &registers_fops);
	debugfs_create_file("sampler", 0400, gpu->debugfs, gpu, &sampler_fops);
}
