// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <search.h>
#include <sys/param.h>

#include "capture.h"
#include "containers.h"
#include "gpu-clocks.h"
#include "i915-jobs.h"

/* Large, because the module sizes the buffer by it; "record" reads on a timer well before. */
#define WAKEUP_BYTES	(512 << 10)

struct known_owner {
	uint64_t cgroup;
	uint32_t pid;
	char name[16];
	unsigned int number;
};

static bool is_selected(const struct gpubusy_stream *stream, const struct gpubusy_counter *counter)
{
	return counter->flags & GPUBUSY_COUNTER_SAMPLED &&
	       (counter->kind == GPUBUSY_ENGINE ? stream->engines >> counter->engine :
						  stream->registers >> counter->reg) & 1;
}

static struct gpubusy_stream plan_stream(const struct gpubusy_info *info,
					 const struct capture_request *request, bool jobs)
{
	struct gpubusy_stream stream = { .wakeup_bytes = WAKEUP_BYTES };

	for (unsigned int i = 0; request->sample_hz && i < info->counter_count; i++) {
		const struct gpubusy_counter *counter = &info->counters[i];

		if (!(counter->flags & GPUBUSY_COUNTER_SAMPLED))
			continue;
		if (counter->kind == GPUBUSY_ENGINE)
			stream.engines |= 1u << counter->engine;
		else if (request->all_units || !(counter->flags & GPUBUSY_COUNTER_PRIVILEGED))
			stream.registers |= 1u << counter->reg;
	}
	if (stream.engines || stream.registers)
		stream.sample_hz = request->sample_hz;
	stream.flags = jobs ? GPUBUSY_STREAM_JOBS : 0;
	/* Totals give what samples do not, such as clocks; for jobs alone they are not needed. */
	for (unsigned int i = 0; (request->sample_hz || !jobs) && i < info->counter_count; i++) {
		if (info->counters[i].flags & GPUBUSY_COUNTER_TOTAL &&
		    !is_selected(&stream, &info->counters[i]))
			stream.flags |= GPUBUSY_STREAM_TOTALS;
	}
	return stream;
}

/* The layout tells what can be sampled, but only the module's answer whether there are jobs. */
static bool start_stream(struct capture *capture, const struct capture_request *request)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(capture->gpu);

	capture->stream = plan_stream(info, request, true);
	capture->reader = gpubusy_reader_open(capture->gpu, &capture->stream);
	if (!capture->reader && errno == EOPNOTSUPP) {
		capture->stream = plan_stream(info, request, false);
		capture->reader = gpubusy_reader_open(capture->gpu, &capture->stream);
	}
	return capture->reader;
}

static void open_stream(struct capture *capture, const struct capture_request *request)
{
	const char *label = gpubusy_gpu_info(capture->gpu)->label, *why;
	int error;

	if (start_stream(capture, request))
		return;
	error = errno;
	why = gpubusy_gpu_missing(capture->gpu, GPUBUSY_FEATURE_STREAM);
	if (!why && error == EACCES) {
		why = "sampling these registers needs CAP_PERFMON";
		if (!request->all_units && start_stream(capture, &(struct capture_request){})) {
			warnx("%s: no samples: %s", label, why);
			return;
		}
	}
	warnx("%s: %s", label, why ?: error == EMFILE ? "it has too many readers" : strerror(error));
	capture->stream = (struct gpubusy_stream){};
}

static bool open_capture(struct session *session, struct capture *capture,
			 const struct capture_request *request)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(capture->gpu);

	open_stream(capture, request);
	if (capture->stream.flags & GPUBUSY_STREAM_JOBS)
		return true;
	if (!strcmp(info->driver, "i915")) {
		session->i915 = session->i915 ?: i915_jobs_open(info->label);
		capture->has_i915_jobs = session->i915;
	} else if (capture->reader) {
		warnx("%s: the jobs of %s cannot be followed", info->label, info->driver);
	}
	if (capture->has_i915_jobs && !capture->reader)
		warnx("%s: recording its jobs alone, from i915's tracepoints", info->label);
	if (capture->has_i915_jobs || (capture->reader && request->sample_hz))
		return true;
	gpubusy_reader_close(capture->reader);
	return false;
}

void captures_open(struct session *session, const struct capture_request *request)
{
	gpubusy_for_each_gpu(gpu, session->context) {
		struct capture capture = { .gpu = gpu };

		if (!open_capture(session, &capture, request))
			continue;
		if (request->sample_hz)
			capture.clocks = gpu_clocks_open(&capture);
		session->captures = grow(session->captures, session->capture_count, sizeof(capture));
		session->captures[session->capture_count++] = capture;
	}
	if (!session->capture_count)
		errx(1, "no GPU can be recorded ('gpubusy doctor' says more)");
}

unsigned int capture_add_counter(struct session *session, struct capture *capture,
				 const struct counter *counter)
{
	capture->names = grow(capture->names, capture->counter_count, sizeof(*capture->names));
	if (counter->kind == GPUBUSY_ENGINE)
		snprintf(capture->names[capture->counter_count], sizeof(*capture->names), "%s",
			 counter->name);
	capture->counter_count++;
	return write_counter(session->writer, capture->number, counter);
}

/* A sample's first word is its engines, and the selected registers follow. */
static void describe_counter(struct session *session, struct capture *capture,
			     const struct gpubusy_counter *source)
{
	struct counter counter = {
		.name = source->name,
		.group = source->group,
		.kind = source->kind,
		.flags = source->flags & GPUBUSY_COUNTER_TOTAL ? COUNTER_HAS_TOTAL : 0,
	};

	if (is_selected(&capture->stream, source) && source->kind == GPUBUSY_ENGINE) {
		counter.mask = 1u << source->engine;
	} else if (is_selected(&capture->stream, source)) {
		counter.word = 1 + __builtin_popcount(capture->stream.registers &
						      ((1u << source->reg) - 1));
		counter.mask = source->mask;
	}
	if (source->engine != GPUBUSY_NO_ENGINE)
		counter.engine = 1 + source->engine;
	capture->masks.words[counter.word] |= counter.mask;
	capture_add_counter(session, capture, &counter);
}

static void describe_gpu(struct session *session, struct capture *capture)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(capture->gpu);
	char render[32] = "";

	if (info->render >= 0)
		snprintf(render, sizeof(render), "renderD%d", info->render);
	capture->number = write_gpu(session->writer, &(struct gpu_description){
		.index = info->index,
		.card = info->label,
		.render = render,
		.driver = info->driver,
		.address = info->address,
		.model = gpubusy_gpu_name(capture->gpu),
		.source = info->source,
		.sample_hz = capture->stream.sample_hz,
		.flags = capture->has_i915_jobs ? GPU_HAS_JOBS | GPU_HAS_NO_STARTS :
			 capture->stream.flags & GPUBUSY_STREAM_JOBS ? GPU_HAS_JOBS : 0,
	});
	capture->masks.word_count = 1 + __builtin_popcount(capture->stream.registers);
	for (unsigned int i = 0; capture->reader && i < info->counter_count; i++)
		describe_counter(session, capture, &info->counters[i]);
}

void captures_describe(struct session *session)
{
	for (unsigned int i = 0; i < session->capture_count; i++)
		describe_gpu(session, &session->captures[i]);
}

static int compare_owners(const void *first, const void *second)
{
	const struct known_owner *a = first, *b = second;

	return ORDER(a->pid, b->pid) ?: ORDER(a->cgroup, b->cgroup) ?: strcmp(a->name, b->name);
}

static unsigned int find_owner(struct session *session, const struct gpubusy_job *job)
{
	struct known_owner wanted = { .cgroup = job->cgroup, .pid = job->pid }, *owner;
	void **found;

	memcpy(wanted.name, job->comm, sizeof(wanted.name) - 1);
	found = tfind(&wanted, &session->owners, compare_owners);
	if (!found && session->owner_count >= MAX_OWNERS - 1) {
		wanted = (struct known_owner){};
		found = tfind(&wanted, &session->owners, compare_owners);
	}
	if (found)
		return ((struct known_owner *)*found)->number;
	owner = memcpy(new_array(1, sizeof(*owner)), &wanted, sizeof(wanted));
	owner->number = write_owner(session->writer, owner->pid, owner->name, owner->cgroup,
				    gpubusy_cgroup_path(session->context, owner->cgroup, owner->pid));
	session->owner_count++;
	must(tsearch(owner, &session->owners, compare_owners));
	return owner->number;
}

static void take_job(struct session *session, const struct capture *capture,
		     const struct gpubusy_job *job, uint32_t more_flags)
{
	if (job->submit_ns > session->end)
		return;
	write_job(session->writer, &(struct job){
		.submit = job->submit_ns,
		.start = job->start_ns,
		.end = job->header.time_ns,
		.context = job->context,
		.seqno = job->seqno,
		.owner = find_owner(session, job),
		.ring = job->ring,
		.flags = job->header.flags | more_flags,
		.gpu = capture->number,
		.engine = job->header.value,
	});
	session->jobs++;
}

static void take_sample(struct session *session, const struct capture *capture,
			const struct gpubusy_sample *source)
{
	struct sample sample;

	sample.weight = source->header.value;
	sample.flags = source->header.flags;
	sample.word_count = capture->masks.word_count;
	sample.words[0] = source->engines;
	for (unsigned int i = 1; i < sample.word_count; i++)
		sample.words[i] = source->registers[i - 1] & capture->masks.words[i];
	write_sample(session->writer, capture->number, source->header.time_ns, &sample);
	session->samples++;
}

static void take_losses(struct session *session, const struct capture *capture, uint64_t time,
			struct losses lost)
{
	write_losses(session->writer, capture->number, MIN(time, session->end), &lost);
	session->lost.samples += lost.samples;
	session->lost.jobs += lost.jobs;
	session->lost.others += lost.others;
}

static void take_totals(struct session *session, const struct capture *capture,
			const struct gpubusy_totals *source)
{
	struct totals totals = {
		.measured = source->measured_ns,
		.count = MIN((source->header.size - sizeof(*source)) / sizeof(*source->totals),
			     capture->counter_count),
	};

	memcpy(totals.values, source->totals, totals.count * sizeof(*totals.values));
	write_totals(session->writer, capture->number, source->header.time_ns, &totals);
}

static void take_record(struct session *session, const struct capture *capture,
			const struct gpubusy_record *record)
{
	const struct gpubusy_lost *lost = (const void *)record;
	bool wanted = record->time_ns <= session->end;

	if (record->type == GPUBUSY_RECORD_SAMPLE && wanted)
		take_sample(session, capture, (const void *)record);
	else if (record->type == GPUBUSY_RECORD_JOB)
		take_job(session, capture, (const void *)record, 0);
	else if (record->type == GPUBUSY_RECORD_TOTALS)
		take_totals(session, capture, (const void *)record);
	else if (record->type == GPUBUSY_RECORD_LOST)
		take_losses(session, capture, record->time_ns,
			    (struct losses){ lost->samples, lost->jobs, record->value });
	else if (record->type == GPUBUSY_RECORD_STATE && wanted)
		write_change(session->writer, RECORD_STATE, capture->number, record->time_ns,
			     record->value);
	else if (record->type == GPUBUSY_RECORD_RATE && wanted)
		write_change(session->writer, RECORD_RATE, capture->number, record->time_ns,
			     record->value);
}

static void drain_stream(struct session *session, struct capture *capture)
{
	/* A stream that outruns us must not keep us from the others, or from the disk. */
	uint64_t enough = now_ns() + 100 * NS_PER_MS;
	const struct gpubusy_record *record;

	while ((record = gpubusy_reader_next(capture->reader))) {
		take_record(session, capture, record);
		if (record->time_ns > enough)
			return;
	}
	if (errno == EAGAIN || errno == EINTR)
		return;
	warnx("%s: %s", gpubusy_gpu_info(capture->gpu)->label,
	      errno == ENODEV ? "it has gone" : strerror(errno));
	write_change(session->writer, RECORD_STATE, capture->number, MIN(now_ns(), session->end),
		     GPUBUSY_UNREADABLE);
	gpubusy_reader_close(capture->reader);
	capture->reader = NULL;
	capture->has_i915_jobs = false;
}

/* Adds the engine if the module does not know it: a virtual one, or any without the module. */
static unsigned int find_engine(struct session *session, struct capture *capture, const char *name)
{
	for (unsigned int i = 0; i < capture->counter_count; i++) {
		if (!strcmp(capture->names[i], name))
			return i;
	}
	return capture_add_counter(session, capture, &(struct counter){
		.name = name, .kind = GPUBUSY_ENGINE, .engine = 1 + capture->counter_count });
}

static void take_i915_job(void *context, const struct i915_job *source)
{
	struct session *session = context;
	struct gpubusy_job job = source->job;

	for (unsigned int i = 0; i < session->capture_count; i++) {
		struct capture *capture = &session->captures[i];

		if (capture->has_i915_jobs && gpubusy_gpu_info(capture->gpu)->card == source->card) {
			job.header.value = find_engine(session, capture, source->engine);
			take_job(session, capture, &job, JOB_NO_START);
		}
	}
}

bool captures_drain(struct session *session)
{
	uint64_t lost = session->i915 ? i915_jobs_drain(session->i915, take_i915_job, session) : 0;
	bool any_left = false;

	for (unsigned int i = 0; i < session->capture_count; i++) {
		struct capture *capture = &session->captures[i];
		/* Before the drain, so that no earlier change of state follows a clock in the file. */
		uint64_t time = now_ns();

		if (lost && capture->has_i915_jobs)
			take_losses(session, capture, time, (struct losses){ .others = lost });
		if (capture->reader)
			drain_stream(session, capture);
		if (!capture->reader && !capture->has_i915_jobs)
			continue;
		any_left = true;
		if (capture->clocks)
			gpu_clocks_poll(session, capture, time);
	}
	return any_left;
}

void captures_close(struct session *session)
{
	for (unsigned int i = 0; i < session->capture_count; i++) {
		gpubusy_reader_close(session->captures[i].reader);
		gpu_clocks_close(session->captures[i].clocks);
		free(session->captures[i].names);
	}
	if (session->i915)
		i915_jobs_close(session->i915);
	tdestroy(session->owners, free);
	free(session->captures);
}
