// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stands in for the GPU drivers of SoCs, which cannot run on a PC: a platform device with a DRM
 * node and real drm_sched schedulers, all named by parameters. Writing "SCHEDULER MICROSECONDS
 * [COUNT]" to the parameter "submit" queues jobs. Each scheduler runs its own one after another.
 */
#include <linux/module.h>
#include <linux/platform_device.h>

#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>
#include <drm/gpu_scheduler.h>

#define MAX_QUEUES	4

static char *driver;
module_param(driver, charp, 0444);
static char *schedulers[MAX_QUEUES];
static unsigned int nr_queues;
module_param_array(schedulers, charp, &nr_queues, 0444);
static char *core;
module_param(core, charp, 0444);
MODULE_PARM_DESC(core, "The schedulers belong to a second device, with a driver of this name");

struct queue {
	struct drm_gpu_scheduler sched;
	struct drm_sched_entity entity;
	u64 context, seqno;
	ktime_t free_at;
};

struct job {
	struct dma_fence done;		/* first, so that its release frees the job */
	struct drm_sched_job base;
	struct hrtimer timer;
	unsigned int us;
};

static struct queue queues[MAX_QUEUES];
static struct platform_device *gpu_device, *core_device;
static struct platform_driver core_driver;
static struct drm_device *drm;
static DEFINE_SPINLOCK(fence_lock);

static const char *fence_name(struct dma_fence *fence)
{
	return KBUILD_MODNAME;
}

static const struct dma_fence_ops fence_ops = {
	.get_driver_name = fence_name,
	.get_timeline_name = fence_name,
};

static enum hrtimer_restart finish_job(struct hrtimer *timer)
{
	dma_fence_signal(&container_of(timer, struct job, timer)->done);
	return HRTIMER_NORESTART;
}

static struct dma_fence *run_job(struct drm_sched_job *base)
{
	struct queue *queue = container_of(base->sched, struct queue, sched);
	struct job *job = container_of(base, struct job, base);

	queue->free_at = ktime_add_us(max(queue->free_at, ktime_get()), job->us);
	hrtimer_start(&job->timer, queue->free_at, HRTIMER_MODE_ABS);
	return dma_fence_get(&job->done);
}

static void free_job(struct drm_sched_job *base)
{
	struct job *job = container_of(base, struct job, base);

	hrtimer_cancel(&job->timer);
	drm_sched_job_cleanup(base);
	dma_fence_put(&job->done);
}

static const struct drm_sched_backend_ops sched_ops = { .run_job = run_job, .free_job = free_job };

static int push_job(struct queue *queue, unsigned int us)
{
	struct job *job = kzalloc(sizeof(*job), GFP_KERNEL);

	if (!job || drm_sched_job_init(&job->base, &queue->entity, 1, queue, 0)) {
		kfree(job);
		return -ENOMEM;
	}
	job->us = us;
	dma_fence_init(&job->done, &fence_ops, &fence_lock, queue->context, ++queue->seqno);
	hrtimer_setup(&job->timer, finish_job, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	drm_sched_job_arm(&job->base);
	drm_sched_entity_push_job(&job->base);
	return 0;
}

static int submit(const char *text, const struct kernel_param *param)
{
	unsigned int index, us, count = 1;
	int err = 0;

	if (!drm || sscanf(text, "%u %u %u", &index, &us, &count) < 2 || index >= nr_queues)
		return -EINVAL;
	while (count-- && !err)
		err = push_job(&queues[index], us);
	return err;
}

static const struct kernel_param_ops submit_ops = { .set = submit };
module_param_cb(submit, &submit_ops, NULL, 0200);

DEFINE_DRM_GEM_FOPS(fops);

static struct drm_driver drm_driver = {
	.driver_features = DRIVER_RENDER | DRIVER_GEM,
	.fops = &fops,
	.desc = "Stand-in GPU",
};

static int start_queue(struct queue *queue, const char *name)
{
	struct drm_gpu_scheduler *sched = &queue->sched;

	queue->context = dma_fence_context_alloc(1);
	return drm_sched_init(sched, &(struct drm_sched_init_args){
		.ops = &sched_ops,
		.num_rqs = DRM_SCHED_PRIORITY_COUNT,
		.credit_limit = 2,
		.timeout = MAX_SCHEDULE_TIMEOUT,
		.name = name,
		.dev = &(core_device ?: gpu_device)->dev,
	}) ?: drm_sched_entity_init(&queue->entity, DRM_SCHED_PRIORITY_NORMAL, &sched, 1, NULL);
}

/* A failure here fails the test and so ends the guest: nothing is undone. */
static int __init soc_gpu_init(void)
{
	unsigned int i;
	int err = 0;

	gpu_device = platform_device_register_simple(KBUILD_MODNAME, PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(gpu_device) || !driver)
		return -EINVAL;
	if (core) {
		core_driver.driver.name = core;
		core_device = platform_device_register_simple(core, PLATFORM_DEVID_NONE, NULL, 0);
		err = PTR_ERR_OR_ZERO(core_device) ?: platform_driver_register(&core_driver);
	}
	for (i = 0; i < nr_queues && !err; i++)
		err = start_queue(&queues[i], schedulers[i]);
	if (err)
		return err;
	drm_driver.name = driver;
	drm = drm_dev_alloc(&drm_driver, &gpu_device->dev);
	return PTR_ERR_OR_ZERO(drm) ?: drm_dev_register(drm, 0);
}

/* Every job must have ended. */
static void __exit soc_gpu_exit(void)
{
	unsigned int i;

	drm_dev_unregister(drm);
	for (i = 0; i < nr_queues; i++) {
		drm_sched_entity_destroy(&queues[i].entity);
		drm_sched_fini(&queues[i].sched);
	}
	drm_dev_put(drm);
	if (core) {
		platform_device_unregister(core_device);
		platform_driver_unregister(&core_driver);
	}
	platform_device_unregister(gpu_device);
	rcu_barrier();
}

module_init(soc_gpu_init);
module_exit(soc_gpu_exit);
MODULE_DESCRIPTION("A stand-in for the GPU drivers of SoCs");
MODULE_LICENSE("GPL");
