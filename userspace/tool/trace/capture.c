// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <search.h>
#include <sys/param.h>

#include "capture.h"
#include "containers.h"
#include "gpu-clocks.h"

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

/* Returns NULL, or why there is no stream. */
static const char *open_stream(struct capture *capture, const struct capture_request *request)
{
	const char *why;
	int error;

	if (start_stream(capture, request))
		return NULL;
	error = errno;
	why = gpubusy_gpu_missing(capture->gpu, GPUBUSY_FEATURE_STREAM);
	if (!why && error == EACCES) {
		why = "sampling these registers needs CAP_PERFMON";
		if (!request->all_units && start_stream(capture, &(struct capture_request){})) {
			warnx("%s: no samples: %s", gpubusy_gpu_info(capture->gpu)->label, why);
			return NULL;
		}
	}
	capture->stream = (struct gpubusy_stream){};
	return why ?: error == EMFILE ? "it has too many readers" : strerror(error);
}

static bool follow_jobs(struct session *session, struct capture *capture)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(capture->gpu);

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
	return capture->has_i915_jobs;
}

bool capture_open(struct session *session, struct capture *capture)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(capture->gpu);
	const char *why = open_stream(capture, &session->request);

	/* The module comes to a GPU some time after it appears: leave it to a later try. */
	if (why && session->began && (!capture->entry || capture->entry->stream_counters))
		return false;
	if (why)
		warnx("%s: %s", info->label, why);
	capture->generation = info->generation;
	if (!follow_jobs(session, capture) && !session->request.sample_hz)
		capture_close(capture);
	if (capture_is_live(capture) && session->request.sample_hz)
		capture->clocks = gpu_clocks_open(capture);
	return capture_is_live(capture);
}

void capture_close(struct capture *capture)
{
	gpubusy_reader_close(capture->reader);
	gpu_clocks_close(capture->clocks);
	capture->reader = NULL;
	capture->clocks = NULL;
	capture->has_i915_jobs = false;
}

void capture_end(struct session *session, struct capture *capture, const char *why)
{
	warnx("%s: %s", gpubusy_gpu_info(capture->gpu)->label, why);
	write_change(session->writer, RECORD_STATE, capture->entry->number,
		     MIN(now_ns(), session->end), GPUBUSY_UNREADABLE);
	capture_close(capture);
}

/* A sample's first word is its engines, and the selected registers follow. */
static void describe_counter(struct session *session, const struct capture *capture,
			     const struct gpubusy_counter *source)
{
	struct gpu_entry *entry = capture->entry;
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
	entry->masks.words[counter.word] |= counter.mask;
	entry->counters[entry->counter_count++] = *source;
	write_counter(session->writer, entry->number, &counter);
}

unsigned int capture_counter(struct session *session, const struct capture *capture,
			     enum gpubusy_kind kind, const char *name)
{
	const struct gpu_entry *entry = capture->entry;
	struct gpubusy_counter counter = {
		.kind = kind,
		.engine = kind == GPUBUSY_ENGINE ? entry->counter_count : GPUBUSY_NO_ENGINE,
	};

	for (unsigned int i = 0; i < entry->counter_count; i++) {
		if (entry->counters[i].kind == kind && !strcmp(entry->counters[i].name, name))
			return i;
	}
	snprintf(counter.name, sizeof(counter.name), "%s", name);
	describe_counter(session, capture, &counter);
	return entry->counter_count - 1;
}

/* Takes the identity. */
static void describe_gpu(struct session *session, struct capture *capture, char *identity)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(capture->gpu);
	struct gpu_entry *entry = new_array(1, sizeof(*entry));
	char render[32] = "";

	if (info->render >= 0)
		snprintf(render, sizeof(render), "renderD%d", info->render);
	entry->number = write_gpu(session->writer, &(struct gpu_description){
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
	entry->card = info->card;
	entry->identity = identity;
	entry->masks.word_count = 1 + __builtin_popcount(capture->stream.registers);
	entry->stream_counters = capture->reader ? info->counter_count : 0;
	entry->next = session->entries;
	session->entries = entry;
	capture->entry = entry;
	for (unsigned int i = 0; i < entry->stream_counters; i++)
		describe_counter(session, capture, &info->counters[i]);
	if (session->began)
		write_change(session->writer, RECORD_STATE, entry->number, session->began,
			     GPUBUSY_UNREADABLE);
}

static struct gpu_entry *find_entry(const struct session *session, const struct capture *capture,
				    const char *identity)
{
	const struct gpubusy_counter *counters = gpubusy_gpu_info(capture->gpu)->counters;
	struct gpu_entry *entry = session->entries;

	while (entry && (strcmp(entry->identity, identity) != 0 ||
			 memcmp(entry->counters, counters, entry->stream_counters * sizeof(*counters)) != 0))
		entry = entry->next;
	return entry;
}

bool capture_describe(struct session *session, struct capture *capture)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(capture->gpu);
	char *identity = new_text("%s %d %d %s %s %u %u %u %d", info->address, info->card,
				  info->render, info->driver, info->source,
				  capture->reader ? info->counter_count : 0, capture->stream.flags,
				  capture->stream.sample_hz, capture->has_i915_jobs);

	capture->entry = find_entry(session, capture, identity);
	if (capture->entry) {
		capture->entry->restarted = true;
		free(identity);
	} else if (!session->entries || session->entries->number < MAX_GPUS - 1) {
		describe_gpu(session, capture, identity);
	} else {
		warnx("%s: a recording holds at most %d GPUs", info->label, MAX_GPUS);
		capture_close(capture);
		free(identity);
		return false;
	}
	/* A stream begins with its state. */
	if (session->began && !capture->reader)
		write_change(session->writer, RECORD_STATE, capture->entry->number, now_ns(),
			     GPUBUSY_ACTIVE);
	return true;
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
		.gpu = capture->entry->number,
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
	sample.word_count = capture->entry->masks.word_count;
	sample.words[0] = source->engines;
	for (unsigned int i = 1; i < sample.word_count; i++)
		sample.words[i] = source->registers[i - 1] & capture->entry->masks.words[i];
	write_sample(session->writer, capture->entry->number, source->header.time_ns, &sample);
	session->samples++;
}

static void take_losses(struct session *session, const struct capture *capture, uint64_t time,
			struct losses lost)
{
	write_losses(session->writer, capture->entry->number, MIN(time, session->end), &lost);
	session->lost.samples += lost.samples;
	session->lost.jobs += lost.jobs;
	session->lost.others += lost.others;
}

static void take_totals(struct session *session, const struct capture *capture,
			const struct gpubusy_totals *source)
{
	struct totals *totals = &capture->entry->written, *offsets = &capture->entry->offsets;

	totals->count = MIN((source->header.size - sizeof(*source)) / sizeof(*source->totals),
			    capture->entry->stream_counters);
	if (capture->entry->restarted) {
		offsets->measured = totals->measured - source->measured_ns;
		for (unsigned int i = 0; i < totals->count; i++)
			offsets->values[i] = totals->values[i] - source->totals[i];
		capture->entry->restarted = false;
	}
	totals->measured = offsets->measured + source->measured_ns;
	for (unsigned int i = 0; i < totals->count; i++)
		totals->values[i] = offsets->values[i] + source->totals[i];
	write_totals(session->writer, capture->entry->number, source->header.time_ns, totals);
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
		write_change(session->writer, RECORD_STATE, capture->entry->number,
			     record->time_ns, record->value);
	else if (record->type == GPUBUSY_RECORD_RATE && wanted)
		write_change(session->writer, RECORD_RATE, capture->entry->number,
			     record->time_ns, record->value);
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
	if (errno != EAGAIN && errno != EINTR)
		capture_end(session, capture, errno == ENODEV ? "it has gone" : strerror(errno));
}

void capture_drain(struct session *session, struct capture *capture)
{
	/* Before the drain, so that no earlier change of state follows a clock in the file. */
	uint64_t time = now_ns();

	if (capture->reader)
		drain_stream(session, capture);
	if (capture->clocks)
		gpu_clocks_poll(session, capture, time);
}

/* The module does not know a virtual engine, and without it none is known. */
void capture_i915_job(struct session *session, const struct capture *capture,
		      const struct i915_job *source)
{
	struct gpubusy_job job = source->job;

	job.header.value = capture_counter(session, capture, GPUBUSY_ENGINE, source->engine);
	take_job(session, capture, &job, JOB_NO_START);
}
