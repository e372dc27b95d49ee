// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <search.h>
#include <sys/param.h>

#include "captures.h"
#include "containers.h"

/* A container may hear no events, and udev sets a node's permissions some time after it appears. */
#define RETRY_NS	NS_PER_S
/* The module tells of losses, and gives totals, every 100 ms. */
#define LINGER_MS	120

#define for_each_capture(each, session) \
	for (struct capture *(each) = (session)->captures; (each); (each) = (each)->next)

static struct capture *capture_of(struct session *session, struct gpubusy_gpu *gpu)
{
	struct capture **link = &session->captures;

	while (*link && (*link)->gpu != gpu)
		link = &(*link)->next;
	if (!*link) {
		*link = new_array(1, sizeof(**link));
		(*link)->gpu = gpu;
	}
	return *link;
}

void captures_open(struct session *session)
{
	bool any = false;

	gpubusy_for_each_gpu(gpu, session->context)
		any |= capture_open(session, capture_of(session, gpu));
	if (!any)
		errx(1, "no GPU can be recorded ('gpubusy doctor' says more)");
}

void captures_describe(struct session *session)
{
	for_each_capture(capture, session) {
		if (capture_is_live(capture))
			capture_describe(session, capture);
	}
}

void captures_wait(const struct session *session, int milliseconds)
{
	struct pollfd wanted[MAX_GPUS + 2] = { { catch_signals(), POLLIN, 0 } };
	nfds_t count = 1;

	if (session->i915)
		wanted[count++] = (struct pollfd){ i915_jobs_fd(session->i915), POLLIN, 0 };
	for_each_capture(capture, session) {
		if (capture->reader)
			wanted[count++] = (struct pollfd){ gpubusy_reader_fd(capture->reader), POLLIN, 0 };
	}
	poll(wanted, count, milliseconds);
}

static void take_i915_job(void *context, const struct i915_job *job)
{
	struct session *session = context;

	for_each_capture(capture, session) {
		if (capture->has_i915_jobs && capture->entry->card == job->card)
			capture_i915_job(session, capture, job);
	}
}

static void drain_i915(struct session *session, bool last)
{
	struct losses lost = { .others = i915_jobs_drain(session->i915, last, take_i915_job, session) };
	bool wanted = false;

	session->lost.others += lost.others;
	for_each_capture(capture, session) {
		wanted |= capture->has_i915_jobs;
		/* Nothing tells whose they were. */
		if (lost.others && capture->has_i915_jobs)
			write_losses(session->writer, capture->entry->number,
				     MIN(now_ns(), session->end), &lost);
	}
	if (wanted && !last)
		return;
	/* Its tracepoints keep i915 from being unloaded. */
	i915_jobs_close(session->i915);
	session->i915 = NULL;
}

static bool should_look(const struct session *session)
{
	bool misses_any = false;

	for_each_capture(capture, session)
		misses_any |= !capture_is_live(capture);
	return (misses_any && now_ns() - session->looked >= RETRY_NS) ||
	       poll(&(struct pollfd){ gpubusy_fd(session->context), POLLIN, 0 }, 1, 0) > 0;
}

static void look_at(struct session *session, struct capture *capture)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(capture->gpu);

	/* A stream tells of its own end. */
	if (capture->reader || (info->present && info->generation == capture->generation))
		return;
	if (capture_is_live(capture))
		capture_end(session, capture, info->present ? "it has changed" : "it has gone");
	if (info->present && capture_open(session, capture) && capture_describe(session, capture))
		warnx("%s: recording it from now on", info->label);
}

void captures_drain(struct session *session)
{
	if (session->i915)
		drain_i915(session, false);
	for_each_capture(capture, session)
		capture_drain(session, capture);
	if (session->end != UINT64_MAX || !should_look(session))
		return;
	session->looked = now_ns();
	if (gpubusy_rescan(session->context) < 0)
		return;
	gpubusy_for_each_gpu(gpu, session->context)
		look_at(session, capture_of(session, gpu));
}

void captures_finish(struct session *session)
{
	uint64_t until = now_ns() + LINGER_MS * NS_PER_MS;

	captures_drain(session);
	for (uint64_t now; (now = now_ns()) < until; captures_drain(session))
		poll(NULL, 0, MIN(20, howmany(until - now, NS_PER_MS)));
	if (session->i915)
		drain_i915(session, true);
}

void captures_close(struct session *session)
{
	for (struct capture *capture = session->captures, *next; capture; capture = next) {
		next = capture->next;
		capture_close(capture);
		free(capture);
	}
	for (struct gpu_entry *entry = session->entries, *next; entry; entry = next) {
		next = entry->next;
		free(entry->identity);
		free(entry);
	}
	if (session->i915)
		i915_jobs_close(session->i915);
	tdestroy(session->owners, free);
}
