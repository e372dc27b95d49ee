// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <event-parse.h>
#include <search.h>
#include <sys/queue.h>
#include <unistd.h>

#include "containers.h"
#include "i915-jobs.h"
#include "perf-rings.h"
#include "tasks.h"

#define MAX_PENDING		65536
#define VIRTUAL_INSTANCE	0xfffe

enum { QUEUE, SIGNAL };
enum { DEV, CLASS, INSTANCE, QUEUE_CONTEXT, QUEUE_SEQNO, SIGNAL_CONTEXT, SIGNAL_SEQNO, FIELDS };

struct pending {
	struct i915_job job;

	TAILQ_ENTRY(pending) link;
};

TAILQ_HEAD(pending_list, pending);

struct i915_jobs {
	struct tep_handle *tep;
	int ids[PERF_TRACEPOINTS];
	struct tep_format_field *fields[FIELDS];
	struct perf_rings *rings;
	struct tasks tasks;
	void *by_fence;
	struct pending_list by_age;
	unsigned int pending_count;
	uint64_t lost;
	void (*take)(void *context, const struct i915_job *job);
	void *context;
};

/* Not by libtracefs, which would mount tracefs and leave it so. */
static struct tep_event *load_tracepoint(struct i915_jobs *jobs, const char *system, const char *name)
{
	const char *root = access("/sys/kernel/tracing/events", F_OK) && errno == ENOENT ?
			   "/sys/kernel/debug/tracing" : "/sys/kernel/tracing";
	struct tep_event *event = NULL;
	char path[128], format[8192];
	FILE *file;
	size_t size;

	snprintf(path, sizeof(path), "%s/events/%s/%s/format", root, system, name);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	size = fread(format, 1, sizeof(format), file);
	fclose(file);
	tep_parse_format(jobs->tep, &event, format, size, system);
	errno = EPROTO;
	return event;
}

static bool load_tracepoints(struct i915_jobs *jobs)
{
	static const char *const names[FIELDS] = { "dev", "class", "instance", "ctx", "seqno",
						   "context", "seqno" };
	struct tep_event *queue = load_tracepoint(jobs, "i915", "i915_request_queue");
	struct tep_event *signal = queue ? load_tracepoint(jobs, "dma_fence", "dma_fence_signaled") :
					   NULL;

	if (!signal)
		return false;
	jobs->ids[QUEUE] = queue->id;
	jobs->ids[SIGNAL] = signal->id;
	for (int i = 0; i < FIELDS; i++) {
		jobs->fields[i] = tep_find_field(i < SIGNAL_CONTEXT ? queue : signal, names[i]);
		if (!jobs->fields[i])
			return false;
	}
	return true;
}

struct i915_jobs *i915_jobs_open(const char *label)
{
	enum tep_endian order = tep_is_bigendian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN;
	struct i915_jobs *jobs = new_array(1, sizeof(*jobs));

	TAILQ_INIT(&jobs->by_age);
	jobs->tep = must(tep_alloc());
	tep_set_file_bigendian(jobs->tep, order);
	tep_set_local_bigendian(jobs->tep, order);
	if (load_tracepoints(jobs))
		jobs->rings = perf_rings_open(jobs->ids);
	if (jobs->rings)
		return jobs;
	if (errno == ENOENT)
		warnx("%s: no jobs: i915's need tracefs ('mount -t tracefs none /sys/kernel/tracing')",
		      label);
	else if (errno == EACCES || errno == EPERM)
		warnx("%s: no jobs: i915's need CAP_PERFMON and access to tracefs, which root has",
		      label);
	else
		warn("%s: no jobs: cannot use i915's tracepoints", label);
	i915_jobs_close(jobs);
	return NULL;
}

int i915_jobs_fd(const struct i915_jobs *jobs)
{
	return perf_rings_fd(jobs->rings);
}

/* dma_fence_signaled has only the low halves of both numbers. */
static int compare_fences(const void *first, const void *second)
{
	const struct gpubusy_job *a = first, *b = second;

	return ORDER((uint32_t)a->context, (uint32_t)b->context) ?:
	       ORDER((uint32_t)a->seqno, (uint32_t)b->seqno);
}

static void drop_pending(struct i915_jobs *jobs, struct pending *pending)
{
	tdelete(pending, &jobs->by_fence, compare_fences);
	TAILQ_REMOVE(&jobs->by_age, pending, link);
	jobs->pending_count--;
	free(pending);
}

static uint64_t field_of(const struct i915_jobs *jobs, const struct perf_hit *hit, int field)
{
	unsigned long long value = 0;

	tep_read_number_field(jobs->fields[field], hit->fields, &value);
	return value;
}

static void name_engine(struct i915_job *job, unsigned int class, uint16_t instance)
{
	static const char *const classes[] = { "rcs", "bcs", "vcs", "vecs", "ccs" };

	snprintf(job->engine, sizeof(job->engine), instance == VIRTUAL_INSTANCE ? "%s" : "%s%u",
		 class < ARRAY_SIZE(classes) ? classes[class] : "other", instance);
}

static void see_submit(struct i915_jobs *jobs, const struct perf_hit *hit)
{
	struct pending *pending = new_array(1, sizeof(*pending));
	struct gpubusy_job *job = &pending->job.job;

	job->submit_ns = hit->time;
	job->start_ns = hit->time;
	job->context = field_of(jobs, hit, QUEUE_CONTEXT);
	job->seqno = field_of(jobs, hit, QUEUE_SEQNO);
	job->cgroup = perf_hit_cgroup(jobs->rings, hit) ?: task_cgroup(&jobs->tasks, hit->pid);
	job->pid = hit->pid;
	snprintf(job->comm, sizeof(job->comm), "%s", task_name(&jobs->tasks, hit->pid));
	pending->job.card = field_of(jobs, hit, DEV);
	name_engine(&pending->job, field_of(jobs, hit, CLASS), field_of(jobs, hit, INSTANCE));
	if (*(void **)must(tsearch(pending, &jobs->by_fence, compare_fences)) != pending) {
		free(pending);
		return;
	}
	TAILQ_INSERT_TAIL(&jobs->by_age, pending, link);
	if (++jobs->pending_count > MAX_PENDING) {
		drop_pending(jobs, TAILQ_FIRST(&jobs->by_age));
		jobs->lost++;
	}
}

static void see_signal(struct i915_jobs *jobs, const struct perf_hit *hit)
{
	struct gpubusy_job fence = {
		.context = field_of(jobs, hit, SIGNAL_CONTEXT),
		.seqno = field_of(jobs, hit, SIGNAL_SEQNO),
	};
	struct pending **found = tfind(&fence, &jobs->by_fence, compare_fences);

	if (!found)
		return;
	(*found)->job.job.header.time_ns = hit->time;
	jobs->take(jobs->context, &(*found)->job);
	drop_pending(jobs, *found);
}

static void see_record(void *context, const struct perf_event_header *record)
{
	const union {
		struct { uint32_t pid, tid; char name[16]; } comm;
		struct { uint32_t pid, parent, tid; } task;
	} *body = (const void *)(record + 1);
	const struct perf_hit *hit = (const void *)record;
	struct i915_jobs *jobs = context;

	if (record->type == PERF_RECORD_SAMPLE) {
		int id = tep_data_type(jobs->tep, &(struct tep_record){ .data = (void *)hit->fields });

		(id == jobs->ids[QUEUE] ? see_submit : see_signal)(jobs, hit);
	} else if (record->type == PERF_RECORD_COMM && body->comm.pid == body->comm.tid) {
		task_named(&jobs->tasks, body->comm.pid, body->comm.name);
	} else if (record->type == PERF_RECORD_FORK && body->task.pid == body->task.tid) {
		task_named(&jobs->tasks, body->task.pid, task_name(&jobs->tasks, body->task.parent));
	} else if (record->type == PERF_RECORD_EXIT && body->task.pid == body->task.tid) {
		task_ended(&jobs->tasks, body->task.pid);
	}
}

uint64_t i915_jobs_drain(struct i915_jobs *jobs, bool last,
			 void (*take)(void *context, const struct i915_job *job), void *context)
{
	uint64_t lost;

	jobs->take = take;
	jobs->context = context;
	jobs->lost = 0;
	lost = perf_rings_drain(jobs->rings, last, see_record, jobs);
	return lost + jobs->lost;
}

void i915_jobs_close(struct i915_jobs *jobs)
{
	if (jobs->rings)
		perf_rings_close(jobs->rings);
	tasks_free(&jobs->tasks);
	tdestroy(jobs->by_fence, free);
	tep_free(jobs->tep);
	free(jobs);
}
