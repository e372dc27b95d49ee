// SPDX-License-Identifier: GPL-2.0-only
/*
 * Jobs from the tracepoints of drm_sched. Nothing that it exports is called, so that it need not
 * be loaded for this module's sake.
 */
#include <linux/dma-resv.h>
#include <linux/module.h>

#include <drm/drm_device.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/gpu_scheduler.h>

#include "chips/sched.h"
#include "jobs.h"
#include "tracepoints.h"

/* The most buffers and fences to look at when a watch begins. Users can make any number. */
#define MAX_SEARCH	(1 << 17)

struct sched_source {
	struct gpubusy_jobs jobs;
	const struct sched_driver *driver;
	struct gpubusy_probes probes;
	int search_left;
	unsigned int nr_routes;
	struct {
		const char *prefix;
		u8 length, engine;
	} routes[SCHED_MAX_ROUTES];
};

static struct sched_source *to_sched(struct gpubusy_source *source)
{
	return container_of(source, struct sched_source, jobs.source);
}

static bool is_ours(const struct sched_source *self, const struct drm_gpu_scheduler *sched)
{
	const char *core_driver = self->driver->core_driver;

	if (!core_driver)
		return sched->dev == self->jobs.source.gpu->parent;
	return sched->dev && !strcmp(dev_driver_string(sched->dev), core_driver);
}

/* For a job that is ours. Returns false if it is for no engine. */
static bool describe(const struct sched_source *self, struct drm_sched_fence *fence,
		     struct gpubusy_job_event *event)
{
	const struct drm_gpu_scheduler *sched = fence->sched;
	unsigned int i;

	for (i = 0; i < self->nr_routes; i++) {
		if (strncmp(sched->name, self->routes[i].prefix, self->routes[i].length))
			continue;
		*event = (struct gpubusy_job_event){
			.context = fence->finished.context,
			.seqno = fence->finished.seqno,
			.engine = self->routes[i].engine,
			.ring = self->driver->flags & SCHED_UPPER_BOUND ? NULL : sched,
			.fence = &fence->finished,
			.by_driver = (self->driver->flags & SCHED_NUMBERED_OWNERS) &&
				     (unsigned long)fence->owner < PAGE_SIZE,
		};
		return true;
	}
	return false;
}

/* Only this one runs in the submitter's task. */
static void on_queue(void *data, struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	struct gpubusy_job_event event;
	struct sched_source *self = data;

	if (is_ours(self, job->s_fence->sched) && describe(self, job->s_fence, &event))
		gpubusy_job_submitted(&self->jobs, &event, current);
}

static void on_run(void *data, struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	struct drm_sched_fence *fence = job->s_fence;
	struct gpubusy_job_event event;
	struct sched_source *self = data;

	if (is_ours(self, fence->sched) &&
	    !gpubusy_known_job_handed(&self->jobs, fence->finished.context, fence->finished.seqno) &&
	    describe(self, fence, &event))
		gpubusy_job_handed(&self->jobs, &event);
}

static void on_done(void *data, struct drm_sched_fence *fence)
{
	struct sched_source *self = data;

	if (is_ours(self, fence->sched))
		gpubusy_job_ended(&self->jobs, fence->finished.context, fence->finished.seqno);
}

/*
 * Last event first, so that no job is seen to begin whose end could be missed. Linux 6.17 renamed
 * them and kept their arguments, which are in a private header where no compiler can check them.
 */
static const struct gpubusy_probe probes[] = {
	{ "drm_sched_job_done", "drm_sched_process_job", on_done },
	{ "drm_sched_job_run", "drm_run_job", on_run },
	{ "drm_sched_job_queue", "drm_sched_job", on_queue },
};

/* Under RCU, which keeps an unsignalled fence's operations. */
static struct drm_sched_fence *unfinished_job(struct dma_fence *fence)
{
	struct drm_sched_fence *job = container_of(fence, struct drm_sched_fence, finished);

	/* Both of a job's fences have this name; only the finished one has its lock at this place. */
	if (test_bit(DMA_FENCE_FLAG_SIGNALED_BIT, &fence->flags) ||
	    dma_fence_spinlock(fence) != &job->lock ||
	    strcmp(compat_fence_driver_name(fence), "drm_sched"))
		return NULL;
	return job;
}

/* Returns whether the job is for one of this GPU's engines, and unfinished. */
static bool adopt_job(struct sched_source *self, struct drm_sched_fence *job,
		      struct task_struct *owner)
{
	struct gpubusy_job_event event;

	if (test_bit(DMA_FENCE_FLAG_SIGNALED_BIT, &job->finished.flags) ||
	    !is_ours(self, job->sched) || !describe(self, job, &event))
		return false;
	event.early = true;
	gpubusy_job_submitted(&self->jobs, &event, owner);
	if (test_bit_acquire(DMA_FENCE_FLAG_TIMESTAMP_BIT, &job->scheduled.flags)) {
		event.handed_ns = ktime_to_ns(job->scheduled.timestamp);
		gpubusy_job_handed(&self->jobs, &event);
	}
	return true;
}

static void adopt_fence(struct sched_source *self, struct dma_fence *fence,
			struct task_struct *owner)
{
	struct drm_sched_fence *found = unfinished_job(fence);
	struct drm_gpu_scheduler *sched;
	struct drm_sched_job *job;
	unsigned long flags;

	if (!found)
		return;
	/* A scheduler outlives its unsignalled fences, and this lock holds off the signal. */
	spin_lock_irqsave(&found->lock, flags);
	sched = adopt_job(self, found, owner) ? found->sched : NULL;
	spin_unlock_irqrestore(&found->lock, flags);

	/*
	 * A buffer holds only the last fence of each context, so ask the scheduler for the jobs
	 * before it. Only a ring's is sure to be there still: one that serves a single queue or
	 * address space goes with its client.
	 */
	if (!sched || (self->driver->flags & SCHED_UPPER_BOUND))
		return;
	spin_lock(&sched->job_list_lock);
	list_for_each_entry(job, &sched->pending_list, list)
		adopt_job(self, job->s_fence,
			  job->s_fence->finished.context == fence->context ? owner : NULL);
	spin_unlock(&sched->job_list_lock);
}

static void adopt_buffer(struct sched_source *self, struct drm_gem_object *buffer,
			 struct drm_file *file)
{
	/* A shared buffer, such as a window's, does not say whose jobs are on it. */
	bool shared = data_race(buffer->handle_count) > 1;
	struct dma_resv_iter cursor;
	struct dma_fence *fence;

	dma_resv_iter_begin(&cursor, buffer->resv, DMA_RESV_USAGE_BOOKKEEP);
	dma_resv_for_each_fence_unlocked(&cursor, fence) {
		if (--self->search_left < 0)
			break;
		rcu_read_lock();
		adopt_fence(self, fence,
			    shared ? NULL : pid_task(compat_drm_file_pid(file), PIDTYPE_PID));
		rcu_read_unlock();
		gpubusy_jobs_restock(&self->jobs);
		cond_resched();
	}
	dma_resv_iter_end(&cursor);
}

/* Returns a reference to the buffer with the lowest handle from @handle on, or NULL. */
static struct drm_gem_object *next_buffer(struct drm_file *file, int *handle)
{
	struct drm_gem_object *buffer;

	spin_lock(&file->table_lock);
	buffer = idr_get_next(&file->object_idr, handle);
	if (buffer)
		drm_gem_object_get(buffer);
	spin_unlock(&file->table_lock);
	return buffer;
}

static void adopt_file(struct sched_source *self, struct drm_file *file)
{
	const struct dma_resv *last = NULL;
	struct drm_gem_object *buffer;
	int handle = 0;

	do {
		buffer = next_buffer(file, &handle);
		if (!buffer)
			return;
		/* The private buffers of one address space share their fences. */
		if (buffer->resv != last)
			adopt_buffer(self, buffer, file);
		last = buffer->resv;
		drm_gem_object_put(buffer);
		cond_resched();
	} while (--self->search_left >= 0 && !check_add_overflow(handle, 1, &handle));
}

/*
 * A job that is already running gives no event until it ends, which may be minutes away. But its
 * fence is on the buffers that it uses, where every driver must put it.
 */
static void adopt_jobs_in_flight(struct sched_source *self)
{
	struct drm_device *drm = self->jobs.source.gpu->drm;
	struct drm_file *file;

	self->search_left = MAX_SEARCH;
	mutex_lock(&drm->filelist_mutex);
	list_for_each_entry(file, &drm->filelist, lhead) {
		adopt_file(self, file);
		if (self->search_left < 0)
			break;
	}
	mutex_unlock(&drm->filelist_mutex);
}

static int sched_start(struct gpubusy_source *source)
{
	struct sched_source *self = to_sched(source);
	int err = gpubusy_jobs_start(&self->jobs) ?: gpubusy_probes_attach(&self->probes, self);

	if (err)
		gpubusy_jobs_stop(&self->jobs);
	else
		adopt_jobs_in_flight(self);
	return err;
}

static void sched_stop(struct gpubusy_source *source)
{
	struct sched_source *self = to_sched(source);

	gpubusy_probes_detach(&self->probes, self);
	gpubusy_jobs_stop(&self->jobs);
}

static int sched_collect(struct gpubusy_source *source, u64 elapsed_ns)
{
	gpubusy_jobs_collect(&to_sched(source)->jobs, 0);
	return 0;
}

static int add_routes(struct sched_source *self)
{
	struct gpubusy_gpu *gpu = self->jobs.source.gpu;
	const struct sched_route *route;
	int engine;

	for (route = self->driver->routes; route->prefix; route++) {
		if ((route->only_with && !gpubusy_find_engine(gpu, route->only_with)) ||
		    (route->only_without && gpubusy_find_engine(gpu, route->only_without)))
			continue;
		if (self->nr_routes == SCHED_MAX_ROUTES)
			return -ENOSPC;
		engine = gpubusy_jobs_add_engine(&self->jobs, route->engine);
		if (engine < 0)
			return engine;
		self->routes[self->nr_routes].prefix = route->prefix;
		self->routes[self->nr_routes].length = strlen(route->prefix);
		self->routes[self->nr_routes++].engine = engine;
	}
	return 0;
}

static bool find_tracepoints(struct sched_source *self)
{
	/* Before it had jobs there, the scheduler would be another driver's, and could be unloaded. */
	if (gpubusy_driver_is(self->jobs.source.gpu, "nouveau") && !COMPAT_NOUVEAU_HAS_SCHEDULER)
		return false;
	/* AMD's own packages bring an amdgpu with its own scheduler, whose structures differ. */
	if (gpubusy_driver_is(self->jobs.source.gpu, "amdgpu") && !IS_BUILTIN(CONFIG_DRM_SCHED) &&
	    gpubusy_probes_find(&self->probes, "amd_sched", probes, ARRAY_SIZE(probes)))
		return false;
	return gpubusy_probes_find(&self->probes, "gpu_sched", probes, ARRAY_SIZE(probes));
}

static int sched_attach(struct gpubusy_source *source)
{
	const struct sched_driver *driver = gpubusy_sched_drivers;
	struct sched_source *self = to_sched(source);
	struct gpubusy_gpu *gpu = source->gpu;

	while (driver->name && !gpubusy_driver_is(gpu, driver->name))
		driver++;
	if (!driver->name || !gpu->drm->render || !find_tracepoints(self))
		return -ENODEV;
	/* amdgpu's partitions hang off dummy devices, to which no scheduler belongs. */
	if (gpubusy_driver_is(gpu, "amdgpu") && !gpu->pci)
		return -ENODEV;
	self->driver = driver;
	gpu->power.parent_is_not_gpu = driver->flags & SCHED_PARENT_IS_NOT_GPU;
	return add_routes(self) ?: gpubusy_jobs_attach(&self->jobs, driver->flags & SCHED_UPPER_BOUND);
}

const struct gpubusy_source_ops gpubusy_sched_source = {
	.size = sizeof(struct sched_source),
	.attach = sched_attach,
	.start = sched_start,
	.stop = sched_stop,
	.collect = sched_collect,
};
