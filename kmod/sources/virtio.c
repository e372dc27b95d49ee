// SPDX-License-Identifier: GPL-2.0-only
/*
 * virtio-gpu: each command on the control queue is a job, from when the guest sends it until the
 * host answers. The host may be doing something else meanwhile, so this is an upper bound.
 */
#include <linux/virtio.h>

#include "jobs.h"
#include "tracepoints.h"

/* Commands sent before the watch are one job, which ends with the first answer to any of them. */
enum { SEEN, SENT_EARLIER };

struct virtio_gpu_ctrl_hdr;

struct virtio_source {
	struct gpubusy_jobs jobs;
	struct gpubusy_probes probes;
	struct virtio_device *device;
	atomic_t sent, answered;	/* number the commands where the tracepoints do not */
};

static struct virtio_source *to_virtio(struct gpubusy_source *source)
{
	return container_of(source, struct virtio_source, jobs.source);
}

static bool is_control_queue(const struct virtio_source *self, const struct virtqueue *queue)
{
	return queue->vdev == self->device && queue->index == 0;
}

static void begin(struct virtio_source *self, u64 context, u64 seqno, struct task_struct *owner)
{
	struct gpubusy_job_event event = {
		.context = context, .seqno = seqno, .early = context == SENT_EARLIER,
	};

	gpubusy_job_submitted(&self->jobs, &event, owner);
	gpubusy_job_handed(&self->jobs, &event);
}

static void COMPAT_VIRTIO_GPU_PROBE(on_command, void *data, struct virtqueue *queue,
				    struct virtio_gpu_ctrl_hdr *header)
{
	struct virtio_source *self = data;

	/* The panic screen sends commands too, and a stopped CPU may hold our lock. */
	if (is_control_queue(self, queue) && !oops_in_progress)
		begin(self, SEEN, compat_virtio_gpu_seqno((u32)atomic_inc_return(&self->sent)),
		      current);
}

/* Takes the answers to come in order. If every command has had its own, none has this number. */
static u32 next_answered(struct virtio_source *self)
{
	if (atomic_read(&self->answered) == atomic_read(&self->sent))
		return atomic_read(&self->answered);
	return atomic_inc_return(&self->answered);
}

static void COMPAT_VIRTIO_GPU_PROBE(on_answer, void *data, struct virtqueue *queue,
				    struct virtio_gpu_ctrl_hdr *header)
{
	struct virtio_source *self = data;

	if (is_control_queue(self, queue) &&
	    !gpubusy_job_ended(&self->jobs, SEEN, compat_virtio_gpu_seqno(next_answered(self))))
		gpubusy_job_ended(&self->jobs, SENT_EARLIER, 0);
}

static const struct gpubusy_probe probes[] = {
	{ .name = "virtio_gpu_cmd_response", .function = on_answer },
	{ .name = "virtio_gpu_cmd_queue", .function = on_command },
};

/* The queues are made anew after a suspend, so none is kept. */
static bool has_unanswered(struct virtio_source *self)
{
	struct virtqueue *queue;
	bool unanswered = false;

	spin_lock(&self->device->vqs_list_lock);
	list_for_each_entry(queue, &self->device->vqs, list) {
		/* The lock of this count is the driver's own. */
		if (data_race(queue->num_free) < queue->num_max && is_control_queue(self, queue))
			unanswered = true;
	}
	spin_unlock(&self->device->vqs_list_lock);
	return unanswered;
}

static int virtio_start(struct gpubusy_source *source)
{
	struct virtio_source *self = to_virtio(source);
	int err;

	atomic_set(&self->sent, 0);
	atomic_set(&self->answered, 0);
	err = gpubusy_jobs_start(&self->jobs) ?: gpubusy_probes_attach(&self->probes, self);
	if (err)
		gpubusy_jobs_stop(&self->jobs);
	else if (has_unanswered(self))
		begin(self, SENT_EARLIER, 0, NULL);
	return err;
}

static void virtio_stop(struct gpubusy_source *source)
{
	struct virtio_source *self = to_virtio(source);

	gpubusy_probes_detach(&self->probes, self);
	gpubusy_jobs_stop(&self->jobs);
}

static int virtio_collect(struct gpubusy_source *source, u64 elapsed_ns)
{
	struct virtio_source *self = to_virtio(source);
	u64 now = ktime_get_ns();

	gpubusy_jobs_collect(&self->jobs, has_unanswered(self) ? 0 : now);
	return 0;
}

/* The DRM node's parent is the transport, whose one virtio child is the GPU. */
static int note_if_virtio(struct device *child, void *data)
{
	if (!child->bus || strcmp(child->bus->name, "virtio"))
		return 0;
	((struct virtio_source *)data)->device = dev_to_virtio(child);
	return 1;
}

static int virtio_attach(struct gpubusy_source *source)
{
	struct virtio_source *self = to_virtio(source);
	int engine;

	if (!gpubusy_driver_is(source->gpu, "virtio_gpu") ||
	    !device_for_each_child(source->gpu->parent, self, note_if_virtio) ||
	    !gpubusy_probes_find(&self->probes, "virtio_gpu", probes, ARRAY_SIZE(probes)))
		return -ENODEV;
	engine = gpubusy_jobs_add_engine(&self->jobs, "gpu");
	return engine < 0 ? engine : gpubusy_jobs_attach(&self->jobs, true);
}

const struct gpubusy_source_ops gpubusy_virtio_source = {
	.size = sizeof(struct virtio_source),
	.attach = virtio_attach,
	.start = virtio_start,
	.stop = virtio_stop,
	.collect = virtio_collect,
};
