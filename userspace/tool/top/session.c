// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "session.h"
#include "terminal.h"

#define NORMAL_HZ	100
#define PRECISE_HZ	1000
#define KEEP_ALIVE_NS	(GPUBUSY_MAX_UPDATE_MS * NS_PER_MS)
/* The module's figures move every 100 ms from the start: come just after they do. */
#define TICK_MARGIN_NS	(10 * NS_PER_MS)
/* Streams beyond these are drained only at reports. */
#define MAX_POLLED	128

enum toggle panel_of_unit(const struct gpubusy_counter *unit)
{
	for (int panel = 0; panel < PANEL_COUNT; panel++)
		if (!strcmp(unit->group, toggles[panel].title))
			return panel;
	return PANEL_GRBM;
}

int engine_counter(const struct view *view, enum gpubusy_kind kind, int engine)
{
	for (unsigned int i = 0; i < view->info->counter_count; i++)
		if (view->info->counters[i].kind == kind && view->info->counters[i].engine == engine)
			return i;
	return -1;
}

double named_value(const struct view *view, enum gpubusy_kind kind, const char *word)
{
	for (unsigned int i = 0; i < view->info->counter_count; i++)
		if (view->info->counters[i].kind == kind && strstr(view->info->counters[i].name, word))
			return view->values[i];
	return NAN;
}

double counter_value(const struct view *view, int index)
{
	return index < 0 ? NAN : view->values[index];
}

const char *why_not_sampled(const struct view *view)
{
	int error = view->sampler.error;

	if (view->info->has_module && (!error || error == EOPNOTSUPP))
		return "no register of this chip is known to be safe to read";
	return gpubusy_gpu_missing(view->gpu, GPUBUSY_FEATURE_STREAM) ?:
	       error == EACCES ? "needs CAP_PERFMON: run as root" : strerror(error);
}

uint64_t session_interval_ns(const struct session *session)
{
	return session->settings.on[HIGH_FREQUENCY] ? MIN_INTERVAL_NS :
						      MAX(session->interval_ns, MIN_INTERVAL_NS);
}

static unsigned int what_to_read(const struct session *session)
{
	const struct settings *settings = &session->settings;
	unsigned int what = session->what;

	if (panel_is_on(settings, PANEL_SENSORS) || panel_is_on(settings, PANEL_DRM))
		what |= GPUBUSY_READ_SENSORS | GPUBUSY_READ_DRIVER_STATS;
	if (panel_is_on(settings, PANEL_VRAM))
		what |= GPUBUSY_READ_USUAL;
	return what;
}

/*
 * A stream runs only if something asks for it, and then gives all the units that are shown, so that
 * they can be compared. The main panel alone does not ask, since it is on by default.
 */
static void request_samples(const struct session *session, struct view *view)
{
	const struct gpubusy_info *info = view->info;
	bool precise = session->settings.on[HIGH_PRECISION], queued = false;
	bool asked = precise || session->sample_hz || session->sample_units;
	uint32_t engines = 0, registers = 0;

	for (unsigned int i = 0; info->present && i < info->counter_count; i++) {
		const struct gpubusy_counter *counter = &info->counters[i];
		enum toggle panel = panel_of_unit(counter);

		if (!(counter->flags & GPUBUSY_COUNTER_SAMPLED))
			continue;
		if (counter->kind == GPUBUSY_ENGINE && session->sample_hz) {
			engines |= 1U << i;
		} else if (counter->kind == GPUBUSY_QUEUED && session->sample_queues) {
			registers |= 1U << counter->reg;
			queued = true;
		} else if (counter->kind == GPUBUSY_UNIT && panel_is_on(&session->settings, panel)) {
			registers |= 1U << counter->reg;
			if (!(counter->flags & GPUBUSY_COUNTER_TOTAL))
				asked |= panel != PANEL_GRBM || session->settings.on[ALL_PANELS];
		}
	}
	sampler_request(&view->sampler, view->gpu,
			session->sample_hz ?: precise || queued ? PRECISE_HZ : NORMAL_HZ, engines,
			asked || queued ? registers : 0);
}

static void reset_view(struct view *view)
{
	sampler_stop(&view->sampler);
	view->generation = view->info->generation;
	for (int i = 0; i < GPUBUSY_MAX_COUNTERS; i++)
		view->values[i] = NAN;
	for (int i = 0; i < 2; i++) {
		view->fences[i] = NAN;
		view->new_fences[i] = NAN;
	}
	view->busy = NAN;
	view->reports = 0;
	view->rows = 0;
}

/* The context's list only grows, at its end. */
static void follow_gpus(struct session *session)
{
	struct view **link = &session->views;

	gpubusy_for_each_gpu(gpu, session->context) {
		struct view *view = *link ?: must(calloc(1, sizeof(*view)));

		view->gpu = gpu;
		view->info = gpubusy_gpu_info(gpu);
		view->reading = gpubusy_gpu_reading(gpu);
		if (!*link || view->generation != view->info->generation) {
			reset_view(view);
			request_samples(session, view);
		}
		*link = view;
		link = &view->next;
	}
}

void session_apply(struct session *session)
{
	uint64_t wait_ns = session_interval_ns(session);

	for_each_view(view, session)
		request_samples(session, view);
	if (!session->steady)
		wait_ns = MIN(wait_ns, QUICK_INTERVAL_NS);
	session->due_ns = MIN(session->due_ns, now_ns() + wait_ns);
}

void session_start(struct session *session)
{
	catch_signals();
	sigprocmask(SIG_BLOCK, NULL, &session->waiting_mask);
	if (gpubusy_start(session->context, what_to_read(session)))
		err(1, "cannot measure");
	session->start_ns = now_ns();
	session->touched_ns = session->start_ns;
	session->due_ns = UINT64_MAX;
	follow_gpus(session);
	session_apply(session);
	session->due_ns += TICK_MARGIN_NS;
}

void session_end(struct session *session)
{
	while (session->views) {
		struct view *view = session->views;

		session->views = view->next;
		sampler_stop(&view->sampler);
		free(view);
	}
	gpubusy_close(session->context);
}

static void report_view(struct view *view, uint64_t time_ns)
{
	unsigned int slot = view->reports++ % HISTORY_LENGTH;

	for (unsigned int i = 0; i < view->info->counter_count; i++)
		view->values[i] = view->reading->values[i];
	sampler_finish(&view->sampler, view->values);
	view->busy = NAN;
	view->times_ns[slot] = time_ns;
	for (unsigned int i = 0; i < view->info->engine_count; i++) {
		view->history[i][slot] = view->values[i];
		view->busy = fmax(view->busy, view->values[i]);
	}
	for (int i = 0; i < 2; i++) {
		double total = gpubusy_gpu_sensor(view->gpu, i ? GPUBUSY_FENCES_EMITTED :
								 GPUBUSY_FENCES_SIGNALED);

		view->new_fences[i] = total >= view->fences[i] ? total - view->fences[i] : NAN;
		view->fences[i] = total;
	}
}

static void report(struct session *session)
{
	uint64_t interval_ns = session_interval_ns(session);

	session->last_read = what_to_read(session);
	if (gpubusy_update(session->context, session->last_read)) {
		terminal_close();
		err(1, "cannot measure");
	}
	session->report_ns = now_ns();
	session->touched_ns = session->report_ns;
	follow_gpus(session);
	for_each_view(view, session) {
		report_view(view, session->report_ns);
		/* The node of a GPU that returns may come late, and its permissions later. */
		if (view->sampler.error)
			request_samples(session, view);
	}

	/* Keep the beat, but do not catch up after having been stopped. */
	session->due_ns += interval_ns;
	if (session->due_ns < session->report_ns + interval_ns / 2)
		session->due_ns = session->report_ns + interval_ns;
}

enum { POLLED_SIGNALS, POLLED_KEYBOARD, POLLED_GPUS, POLLED_STREAMS };

static int wait_for_input(struct session *session, struct pollfd *polled, uint64_t wait_ns)
{
	struct timespec timeout = { wait_ns / NS_PER_S, wait_ns % NS_PER_S };
	int count = POLLED_STREAMS;

	polled[POLLED_SIGNALS].fd = catch_signals();
	polled[POLLED_KEYBOARD].fd = session->keyboard ? STDIN_FILENO : -1;
	polled[POLLED_GPUS].fd = gpubusy_fd(session->context);
	for_each_view(view, session)
		if (view->sampler.reader && count < MAX_POLLED)
			polled[count++].fd = gpubusy_reader_fd(view->sampler.reader);
	for (int i = 0; i < count; i++)
		polled[i].events = POLLIN;
	return ppoll(polled, count, &timeout, &session->waiting_mask);
}

static bool told_to_stop(const struct pollfd *polled)
{
	if (polled[POLLED_KEYBOARD].revents & ~POLLIN)
		return true;
	for (int caught; polled[POLLED_SIGNALS].revents && (caught = take_signal());)
		if (caught != SIGCHLD)
			return true;
	return false;
}

enum event session_wait(struct session *session)
{
	for (;;) {
		uint64_t until = MIN(session->due_ns, session->touched_ns + KEEP_ALIVE_NS);
		struct pollfd polled[MAX_POLLED];
		uint64_t now = now_ns();
		int ready = wait_for_input(session, polled, until > now ? until - now : 0);
		bool changed;

		if (ready < 0 && errno != EINTR)
			err(1, "poll");
		if (ready < 0)
			return EVENT_OTHER;
		if (told_to_stop(polled))
			return EVENT_STOP;
		/* Before the report, or a machine too slow for the interval would never take a key. */
		if (polled[POLLED_KEYBOARD].revents)
			return EVENT_OTHER;
		now = now_ns();
		if (now >= session->due_ns) {
			report(session);
			return EVENT_REPORT;
		}
		if (now >= until) {
			gpubusy_keep_alive(session->context, what_to_read(session));
			session->touched_ns = now;
		}
		for_each_view(view, session)
			sampler_drain(&view->sampler);
		changed = polled[POLLED_GPUS].revents && gpubusy_rescan(session->context);
		follow_gpus(session);
		if (changed)
			return EVENT_OTHER;
	}
}
