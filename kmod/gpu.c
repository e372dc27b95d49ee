// SPDX-License-Identifier: GPL-2.0-only
/* The life of one GPU's object: its sources, then its interfaces, and back. */
#include <linux/pci.h>
#include <linux/slab.h>

#include <drm/drm_device.h>
#include <drm/drm_file.h>

#include "interfaces/interfaces.h"
#include "source.h"

static void detach_sources(struct gpubusy_gpu *gpu)
{
	struct gpubusy_source *source, *previous;

	list_for_each_entry_safe_reverse(source, previous, &gpu->sources, node) {
		if (source->ops->detach)
			source->ops->detach(source);
		list_del(&source->node);
		kfree(source);
	}
}

static int attach_sources(struct gpubusy_gpu *gpu)
{
	const struct gpubusy_source_ops *const *ops;
	struct gpubusy_source *source;
	int err;

	for (ops = gpubusy_sources; *ops; ops++) {
		source = kzalloc((*ops)->size, GFP_KERNEL);
		if (!source)
			return -ENOMEM;
		source->ops = *ops;
		source->gpu = gpu;
		err = source->ops->attach(source);
		if (!err) {
			list_add_tail(&source->node, &gpu->sources);
			continue;
		}
		kfree(source);
		if (err != -ENODEV)
			return err;
	}
	if (!gpu->nr_engines)
		detach_sources(gpu);
	return 0;
}

static void release(struct device *dev)
{
	struct gpubusy_gpu *gpu = container_of(dev, struct gpubusy_gpu, dev);

	while (gpu->nr_meters)
		kfree(gpu->meters[--gpu->nr_meters]);
	gpubusy_figures_free(gpu);
	mutex_destroy(&gpu->lock);
	kfree(gpu);
}

static void stop_measuring(struct gpubusy_gpu *gpu)
{
	gpubusy_watch_shut_down(gpu);
	detach_sources(gpu);
}

/* The caller holds the parent's device lock, and its driver is bound. */
struct gpubusy_gpu *gpubusy_gpu_create(struct drm_device *drm)
{
	struct gpubusy_gpu *gpu = kzalloc(sizeof(*gpu), GFP_KERNEL);
	int err;

	if (!gpu)
		return ERR_PTR(-ENOMEM);
	device_initialize(&gpu->dev);
	gpu->dev.release = release;
	gpu->drm = drm;
	gpu->parent = drm->dev;
	gpu->pci = dev_is_pci(drm->dev) ? to_pci_dev(drm->dev) : NULL;
	gpu->card = drm->primary->index;
	gpu->source_name = "none";
	mutex_init(&gpu->lock);
	INIT_LIST_HEAD(&gpu->sources);
	gpubusy_power_init(gpu);
	gpubusy_sampler_init(&gpu->sampler);
	gpubusy_watch_init(gpu);
	gpubusy_accounts_init(&gpu->accounts);

	err = attach_sources(gpu) ?: gpubusy_figures_init(gpu) ?: gpubusy_interfaces_add(gpu);
	if (!err)
		return gpu;
	stop_measuring(gpu);
	gpubusy_gpu_put(gpu);
	return ERR_PTR(err);
}

/* On return nothing refers to the hardware or its driver, whatever is still open. */
void gpubusy_gpu_destroy(struct gpubusy_gpu *gpu)
{
	/* This comes first, since removing a sysfs file waits for its blocked readers. */
	stop_measuring(gpu);
	gpubusy_interfaces_remove(gpu);
	gpubusy_gpu_put(gpu);
}
