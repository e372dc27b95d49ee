// SPDX-License-Identifier: GPL-2.0-only
/* A Perfetto trace of track events, on CLOCK_BOOTTIME as its CPU traces are. */
#include <perfetto.pb-c.h>
#include <search.h>

#include "containers.h"
#include "export.h"
#include "line.h"
#include "meter.h"
#include "timeline.h"

/* Far from the small numbers that Perfetto's own writers get, so that traces can be joined. */
#define SEQUENCE_ID		0x67707562
#define SEQUENCE_STATE_CLEARED	1
#define NAME_SIZE		(MAX_STRING + 2 * MAX_NAME)

/* Slices on a track must nest, so jobs that overlap go on tracks of one name, shown as one. */
struct lanes {
	uint64_t *free;
	size_t free_count, count;
};

struct process_tracks {
	uint64_t group, submits;
	struct lanes jobs;
};

struct counter_tracks {
	uint64_t gaps, known_until;
	uint64_t values;
	struct lanes jobs;
};

struct gpu_tracks {
	uint64_t group, notes;
	bool in_state;
};

/* Tracks are made when they are first needed; until then their IDs are 0. */
struct exporter {
	const struct recording *recording;
	uint64_t first_id, last_id;
	struct gpu_tracks *gpus;
	struct counter_tracks *counters;
	struct process_tracks *processes;
	void *pids;		/* a tree of the processes that have a group */
};

struct annotations {
	TrackEvent__Annotation items[8], *pointers[8];
	size_t count;
};

static void put_packet(TracePacket *packet)
{
	/* The longest has a process's name and a cgroup's path. */
	static uint8_t bytes[4 * MAX_STRING];
	Trace holder = TRACE__INIT;
	size_t size;

	packet->trusted_packet_sequence_id = SEQUENCE_ID;
	holder.n_packet = 1;
	holder.packet = &packet;
	size = trace__pack(&holder, bytes);
	if (fwrite(bytes, 1, size, stdout) != size)
		err(1, "cannot write the trace");
}

static uint64_t boottime_of(const struct recording *recording, uint64_t time)
{
	const struct clocks *clocks = recording->clocks;

	/* The last reading that is not after this time, or the first. */
	for (unsigned int left = recording->clock_count; left > 1; left -= left / 2)
		clocks += clocks[left / 2].monotonic <= time ? left / 2 : 0;
	return time - clocks->monotonic + clocks->boottime;
}

static void put_clocks(const struct clocks *clocks)
{
	const ClockSnapshot__Id ids[] = { CLOCK_SNAPSHOT__ID__BOOTTIME, CLOCK_SNAPSHOT__ID__MONOTONIC,
					  CLOCK_SNAPSHOT__ID__REALTIME };
	const uint64_t times[] = { clocks->boottime, clocks->monotonic, clocks->realtime };
	ClockSnapshot__Clock items[ARRAY_SIZE(ids)], *pointers[ARRAY_SIZE(ids)];
	ClockSnapshot snapshot = CLOCK_SNAPSHOT__INIT;
	TracePacket packet = TRACE_PACKET__INIT;

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		clock_snapshot__clock__init(&items[i]);
		items[i].clock_id = ids[i];
		items[i].timestamp = times[i];
		pointers[i] = &items[i];
	}
	snapshot.n_clocks = ARRAY_SIZE(ids);
	snapshot.clocks = pointers;
	packet.clock_snapshot = &snapshot;
	packet.has_sequence_flags = true;
	packet.sequence_flags = SEQUENCE_STATE_CLEARED;
	put_packet(&packet);
}

static uint64_t put_track(struct exporter *exporter, TrackDescriptor *track, uint64_t parent,
			  const char *name)
{
	TracePacket packet = TRACE_PACKET__INIT;

	track->uuid = ++exporter->last_id;
	track->has_parent_uuid = !!parent;
	track->parent_uuid = parent;
	track->name = (char *)name;
	packet.track_descriptor = track;
	put_packet(&packet);
	return track->uuid;
}

static uint64_t new_track(struct exporter *exporter, uint64_t parent, const char *name)
{
	return put_track(exporter, &(TrackDescriptor)TRACK_DESCRIPTOR__INIT, parent, name);
}

static TrackEvent new_event(TrackEvent__Type type, uint64_t track, const char *name)
{
	TrackEvent event = TRACK_EVENT__INIT;

	event.type = type;
	event.track_uuid = track;
	event.name = (char *)name;
	return event;
}

static void put_event(const struct exporter *exporter, uint64_t time, TrackEvent event)
{
	TracePacket packet = TRACE_PACKET__INIT;

	packet.has_timestamp = true;
	packet.timestamp = boottime_of(exporter->recording, time);
	packet.track_event = &event;
	put_packet(&packet);
}

static void annotate(TrackEvent *event, struct annotations *annotations, const char *name,
		     const char *text, uint64_t number)
{
	TrackEvent__Annotation *item = &annotations->items[annotations->count];

	track_event__annotation__init(item);
	item->name = (char *)name;
	item->string_value = (char *)text;
	item->has_uint_value = !text;
	item->uint_value = number;
	annotations->pointers[annotations->count++] = item;
	event->debug_annotations = annotations->pointers;
	event->n_debug_annotations = annotations->count;
}

/* Perfetto draws a counter's last value on for ever, so a track beside it says when that is stale. */
static void put_gap(struct exporter *exporter, const struct gpu *gpu, unsigned int number,
		    uint64_t until)
{
	struct counter_tracks *tracks = &exporter->counters[gpu->first_counter + number];
	char name[NAME_SIZE];

	if (!is_read_as_levels(&gpu->counters[number]) || !tracks->known_until ||
	    tracks->known_until >= until)
		return;
	snprintf(name, sizeof(name), "%s unknown", gpu->labels[number]);
	tracks->gaps = tracks->gaps ?: new_track(exporter, exporter->gpus[gpu->number].group, name);
	put_event(exporter, tracks->known_until,
		  new_event(TRACK_EVENT__TYPE__SLICE_BEGIN, tracks->gaps, "unknown"));
	put_event(exporter, until, new_event(TRACK_EVENT__TYPE__SLICE_END, tracks->gaps, NULL));
}

static void put_reading(void *context, const struct gpu *gpu, unsigned int number, struct span span,
			double value)
{
	struct exporter *exporter = context;
	uint64_t *track = &exporter->counters[gpu->first_counter + number].values;
	TrackEvent event;

	if (!*track) {
		const struct counter *counter = &gpu->counters[number];
		TrackDescriptor__Counter unit = TRACK_DESCRIPTOR__COUNTER__INIT;
		TrackDescriptor descriptor = TRACK_DESCRIPTOR__INIT;
		char name[NAME_SIZE];

		snprintf(name, sizeof(name), "%s%s", gpu->labels[number],
			 counter->kind <= GPUBUSY_UNIT ? " busy" : "");
		unit.unit_name = (char *)counter_kind(counter)->unit;
		descriptor.counter = &unit;
		*track = put_track(exporter, &descriptor, exporter->gpus[gpu->number].group, name);
	}
	event = new_event(TRACK_EVENT__TYPE__COUNTER, *track, NULL);
	event.has_double_counter_value = true;
	event.double_counter_value = value;
	put_event(exporter, span.begin, event);
	put_gap(exporter, gpu, number, span.begin);
	exporter->counters[gpu->first_counter + number].known_until = span.end;
}

static int compare_pids(const void *a, const void *b)
{
	return ORDER(((const struct process *)a)->pid, ((const struct process *)b)->pid);
}

/* Perfetto takes a second track with one PID for a new process, so all its names share the first. */
static struct process_tracks *tracks_of(struct exporter *exporter, const struct process *process)
{
	TrackDescriptor__Process identity = TRACK_DESCRIPTOR__PROCESS__INIT;
	TrackDescriptor descriptor = TRACK_DESCRIPTOR__INIT;
	struct process_tracks *tracks;

	/* To Perfetto, 0 is the idle task. */
	if (process->pid && !exporter->processes[process->number].group)
		process = *(void **)must(tsearch(process, &exporter->pids, compare_pids));
	tracks = &exporter->processes[process->number];
	if (tracks->group)
		return tracks;
	identity.pid = process->pid;
	identity.process_name = process->name;
	descriptor.process = process->pid ? &identity : NULL;
	tracks->group = put_track(exporter, &descriptor, 0, process->pid ? NULL : process->name);
	tracks->submits = new_track(exporter, tracks->group, "GPU submits");
	return tracks;
}

static uint64_t take_lane(struct exporter *exporter, struct lanes *lanes, uint64_t parent,
			  const char *name)
{
	if (lanes->free_count)
		return lanes->free[--lanes->free_count];
	lanes->free = grow(lanes->free, lanes->count++, sizeof(*lanes->free));
	return new_track(exporter, parent, name);
}

static void end_slice(const struct exporter *exporter, struct lanes *lanes, uint64_t track,
		      uint64_t time)
{
	put_event(exporter, time, new_event(TRACK_EVENT__TYPE__SLICE_END, track, NULL));
	lanes->free[lanes->free_count++] = track;
}

static void begin_job(struct exporter *exporter, const struct event *event, uint64_t *flow)
{
	const struct recording *recording = exporter->recording;
	const struct job *job = &event->flight->job;
	const struct owner *owner = &recording->owners[job->owner];
	struct process_tracks *process = tracks_of(exporter, owner->process);
	struct lanes *engine = &exporter->counters[job_engine_number(recording, job)].jobs;
	uint64_t *tracks = event->flight->notes;
	char name[NAME_SIZE], flags[JOB_FLAGS_SIZE];
	struct annotations notes = { .count = 0 };
	TrackEvent slice;

	stpcpy(stpcpy(add_literal(stpcpy(name, event->gpu->about.card), "/"),
		      event->gpu->counters[job->engine].name),
	       job->flags & JOB_NO_START ? " submit-to-finish" : "");
	tracks[0] = take_lane(exporter, engine, exporter->gpus[job->gpu].group, name);
	tracks[1] = take_lane(exporter, &process->jobs, process->group, "GPU jobs");

	slice = new_event(TRACK_EVENT__TYPE__SLICE_BEGIN, tracks[0],
			  job_process(recording, job)->name);
	slice.n_terminating_flow_ids = 1;
	slice.terminating_flow_ids = flow;
	annotate(&slice, &notes, "pid", NULL, owner->process->pid);
	annotate(&slice, &notes, "cgroup", owner->cgroup->path, 0);
	annotate(&slice, &notes, "context", NULL, job->context);
	annotate(&slice, &notes, "seqno", NULL, job->seqno);
	if (job_has_wait(job))
		annotate(&slice, &notes, "wait_ns", NULL, job->start - job->submit);
	*add_job_flags(flags, job->flags) = '\0';
	if (*flags)
		annotate(&slice, &notes, "flags", flags, 0);
	put_event(exporter, event->time, slice);
	put_event(exporter, event->time, new_event(TRACK_EVENT__TYPE__SLICE_BEGIN, tracks[1], name));
}

static void put_job_event(struct exporter *exporter, const struct event *event)
{
	const struct flight *flight = event->flight;
	const struct recording *recording = exporter->recording;
	const struct owner *owner = &recording->owners[flight->job.owner];
	struct process_tracks *process = tracks_of(exporter, owner->process);
	uint64_t flow = exporter->first_id + flight->number;

	if (event->type == EVENT_SUBMIT) {
		TrackEvent submit = new_event(TRACK_EVENT__TYPE__INSTANT, process->submits, "submit");

		submit.n_flow_ids = 1;
		submit.flow_ids = &flow;
		put_event(exporter, event->time, submit);
	} else if (event->type == EVENT_START) {
		begin_job(exporter, event, &flow);
	} else {
		end_slice(exporter, &exporter->counters[job_engine_number(recording, &flight->job)].jobs,
			  flight->notes[0], event->time);
		end_slice(exporter, &process->jobs, flight->notes[1], event->time);
	}
}

static void leave_state(const struct exporter *exporter, struct gpu_tracks *tracks, uint64_t time)
{
	if (tracks->in_state)
		put_event(exporter, time, new_event(TRACK_EVENT__TYPE__SLICE_END, tracks->notes, NULL));
	tracks->in_state = false;
}

static void put_note(void *context, const struct event *event)
{
	struct exporter *exporter = context;
	struct gpu_tracks *tracks = &exporter->gpus[event->gpu->number];
	uint64_t time = clip(exporter->recording->span, event->time);
	struct annotations notes;
	TrackEvent note;

	if (event->type == EVENT_SAMPLE || event->time >= exporter->recording->span.end)
		return;
	note = new_event(TRACK_EVENT__TYPE__INSTANT, tracks->notes, NULL);
	notes.count = 0;
	if (event->type == EVENT_STATE) {
		leave_state(exporter, tracks, time);
		tracks->in_state = true;
		put_event(exporter, time, new_event(TRACK_EVENT__TYPE__SLICE_BEGIN, tracks->notes,
						    state_name(event->value)));
	} else if (event->type == EVENT_RATE) {
		note.name = "rate";
		annotate(&note, &notes, "hz", NULL, event->value);
	} else if (event->type == EVENT_LOST) {
		note.name = "lost";
		annotate(&note, &notes, "samples", NULL, event->lost.samples);
		annotate(&note, &notes, "jobs", NULL, event->lost.jobs);
		annotate(&note, &notes, "others", NULL, event->lost.others);
	}
	if (note.name && within(exporter->recording->filter, event->time))
		put_event(exporter, time, note);
}

static void free_exporter(struct exporter *exporter)
{
	for (unsigned int i = 0; i < exporter->recording->counter_count; i++)
		free(exporter->counters[i].jobs.free);
	for (unsigned int i = 0; i < exporter->recording->process_count; i++)
		free(exporter->processes[i].jobs.free);
	tdestroy(exporter->pids, keep_item);
	free(exporter->gpus);
	free(exporter->counters);
	free(exporter->processes);
}

void export_perfetto(struct recording *recording, uint64_t step)
{
	struct timeline *timeline = timeline_open(recording, false);
	struct exporter exporter = {
		recording,
		/* IDs that another trace will not have. */
		.first_id = recording->clocks[0].realtime,
		.last_id = recording->clocks[0].realtime,
		.gpus = new_array(recording->gpu_count, sizeof(struct gpu_tracks)),
		.counters = new_array(recording->counter_count, sizeof(struct counter_tracks)),
		.processes = new_array(recording->process_count, sizeof(struct process_tracks)),
	};

	for (unsigned int i = 0; i < recording->clock_count; i++)
		put_clocks(&recording->clocks[i]);
	for_each_chosen_gpu(gpu, recording) {
		struct gpu_tracks *tracks = &exporter.gpus[gpu->number];
		char name[NAME_SIZE];

		snprintf(name, sizeof(name), "%s: %s", gpu->about.card, gpu->about.model);
		tracks->group = new_track(&exporter, 0, name);
		tracks->notes = new_track(&exporter, tracks->group, "state");
	}
	for (const struct event *event; (event = timeline_next(timeline));)
		put_job_event(&exporter, event);
	timeline_close(timeline);
	meter_gpus(recording, step, put_reading, put_note, &exporter);
	for_each_chosen_gpu(gpu, recording) {
		leave_state(&exporter, &exporter.gpus[gpu->number], recording->span.end);
		for (unsigned int i = 0; i < gpu->counter_count; i++)
			put_gap(&exporter, gpu, i, recording->span.end);
	}
	free_exporter(&exporter);
}
