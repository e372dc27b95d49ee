// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <search.h>
#include <sys/param.h>

#include "containers.h"
#include "cursor.h"

/* Less than this is the time between reading one clock and the next. */
#define SHORTEST_SLEEP	(10 * NS_PER_MS)

/* Out of the file's budget, beside 1 for each byte: about the bytes of memory or output that each takes. */
#define COST_OWNER	1024
#define COST_COUNTER	512
#define COST_JOB	256
#define COST_NOTE	64
#define COST_SAMPLE	8
#define COST_READING	2	/* of each counter of its GPU, in a sample or a note */

static int compare_processes(const void *first, const void *second)
{
	const struct process *a = first, *b = second;

	return ORDER(a->pid, b->pid) ?: strcmp(a->name, b->name);
}

static int compare_cgroups(const void *first, const void *second)
{
	const struct cgroup *a = first, *b = second;

	return strcmp(a->path, b->path);
}

/* Takes the name. */
static const struct process *find_process(struct recording *recording, uint32_t pid, char *name,
					  const struct process *real)
{
	struct process *process = new_array(1, sizeof(*process)), *known;

	*process = (struct process){ name, real ?: process, pid, recording->process_count };
	known = *(void **)must(tsearch(process, &recording->process_tree, compare_processes));
	if (known != process) {
		free(name);
		free(process);
		return known;
	}
	recording->processes = grow(recording->processes, process->number, sizeof(void *));
	recording->processes[recording->process_count++] = process;
	return process;
}

/* Takes the path. */
static const struct cgroup *find_cgroup(struct recording *recording, char *path)
{
	struct cgroup *cgroup = new_array(1, sizeof(*cgroup)), *known;

	*cgroup = (struct cgroup){ path, recording->cgroup_count };
	known = *(void **)must(tsearch(cgroup, &recording->cgroup_tree, compare_cgroups));
	if (known != cgroup) {
		free(path);
		free(cgroup);
		return known;
	}
	recording->cgroups = grow(recording->cgroups, cgroup->number, sizeof(void *));
	recording->cgroups[recording->cgroup_count++] = cgroup;
	return cgroup;
}

static char *get_name(struct records *records, size_t longest, uint64_t id)
{
	char *name = get_string(records, longest);

	if (*name)
		return name;
	free(name);
	return id ? new_text("id %" PRIu64, id) : new_text("unknown");
}

static void add_owner(struct recording *recording, struct records *records)
{
	uint32_t pid = get_u32(records);
	struct owner *owner;
	uint64_t cgroup;

	if (recording->owner_count == MAX_OWNERS)
		records_invalid(records, "there are too many processes");
	trace_file_spend(records->file, 1, COST_OWNER);
	recording->owners = grow(recording->owners, recording->owner_count, sizeof(*owner));
	owner = &recording->owners[recording->owner_count++];
	owner->process = find_process(recording, pid, get_name(records, MAX_NAME, 0), NULL);
	cgroup = get_number(records);
	owner->cgroup = find_cgroup(recording, get_name(records, MAX_STRING, cgroup));
}

static void add_gpu(struct recording *recording, struct records *records)
{
	struct gpu *gpu;

	if (recording->gpu_count == MAX_GPUS)
		records_invalid(records, "there are too many GPUs");
	recording->gpus = grow(recording->gpus, recording->gpu_count, sizeof(*gpu));
	gpu = &recording->gpus[recording->gpu_count];
	gpu->number = recording->gpu_count++;
	gpu->chosen = true;
	gpu->about.index = get_u32(records);
	gpu->about.card = get_string(records, MAX_NAME);
	gpu->about.render = get_string(records, MAX_STRING);
	gpu->about.driver = get_string(records, MAX_STRING);
	gpu->about.address = get_string(records, MAX_STRING);
	gpu->about.model = get_string(records, MAX_STRING);
	gpu->about.source = get_string(records, MAX_STRING);
	gpu->about.sample_hz = get_u32(records);
	gpu->about.flags = get_u32(records);
}

const struct counter_kind *counter_kind(const struct counter *counter)
{
	static const struct counter_kind kinds[] = {
		[GPUBUSY_ENGINE] = { "engine", "%", false, 100 },
		[GPUBUSY_UNIT] = { "unit", "%", false, 100 },
		[GPUBUSY_WAIT] = { "wait", "%", false, 100 },
		[GPUBUSY_SEMAPHORE] = { "semaphore", "%", false, 100 },
		[GPUBUSY_QUEUED] = { "queued", "bytes", true, 1 },
		[GPUBUSY_FREQUENCY] = { "frequency", "MHz", true, 1 },
		[GPUBUSY_RESIDENCY] = { "residency", "%", false, 100 },
		[GPUBUSY_EVENTS] = { "events", "/s", true, NS_PER_S },
	};

	return counter->kind < ARRAY_SIZE(kinds) ? &kinds[counter->kind] : NULL;
}

static char *make_label(const struct gpu *gpu, const struct counter *counter)
{
	bool plain = counter->kind <= GPUBUSY_UNIT || !counter_kind(counter);

	for (const struct counter *other = gpu->counters; other < counter; other++)
		plain &= counter->kind != GPUBUSY_UNIT || strcmp(other->name, counter->name) != 0;
	return plain ? new_text("%s", counter->name) :
		       new_text("%s.%s", counter->name, counter_kind(counter)->name);
}

static void add_counter(struct recording *recording, struct records *records)
{
	struct gpu *gpu = get_gpu(recording, records);
	struct counter *counter;

	if (gpu->counter_count == MAX_COUNTERS)
		records_invalid(records, "a GPU has too many counters");
	trace_file_spend(records->file, 1, COST_COUNTER);
	gpu->engine_jobs = grow(gpu->engine_jobs, gpu->counter_count, sizeof(uint64_t));
	gpu->labels = grow(gpu->labels, gpu->counter_count, sizeof(char *));
	gpu->counters = grow(gpu->counters, gpu->counter_count, sizeof(*counter));
	counter = &gpu->counters[gpu->counter_count++];
	counter->name = get_string(records, MAX_NAME);
	counter->group = get_string(records, MAX_NAME);
	counter->kind = get_u32(records);
	counter->flags = get_u32(records);
	counter->engine = get_below(records, gpu->counter_count + 1, "an engine is not defined");
	counter->word = get_below(records, MAX_WORDS, "a counter's word is out of range");
	counter->mask = get_u32(records);
	gpu->labels[gpu->counter_count - 1] = make_label(gpu, counter);
	if (counter->mask)
		gpu->words_needed = MAX(gpu->words_needed, counter->word + 1);
}

static void add_info(struct recording *recording, struct records *records)
{
	if (recording->tool)
		records_invalid(records, "there is a second INFO");
	recording->tool = get_string(records, MAX_STRING);
	recording->kernel = get_string(records, MAX_STRING);
	recording->command = get_string(records, MAX_STRING);
}

/* A recording ends at its last clock reading, or if it is cut off at its last event. */
static void see_event(struct recording *recording, uint64_t time)
{
	if (!recording->file.whole)
		recording->whole.end = MAX(recording->whole.end, time + 1);
}

static void add_clocks(struct recording *recording, struct records *records)
{
	unsigned int count = recording->clock_count;
	struct clocks now;

	now.monotonic = get_time(records);
	now.boottime = get_time(records);
	now.realtime = get_number(records);
	recording->whole.end = MAX(recording->whole.end, now.monotonic + 1);
	if (count) {
		const struct clocks *last = &recording->clocks[count - 1];

		if (now.boottime + last->monotonic < last->boottime + now.monotonic + SHORTEST_SLEEP)
			return;
	}
	trace_file_spend(records->file, 1, COST_NOTE);
	recording->clocks = grow(recording->clocks, count, sizeof(now));
	recording->clocks[recording->clock_count++] = now;
}

static void count_job(struct recording *recording, struct records *records)
{
	struct owner *owner;
	struct gpu *gpu;
	struct job job;

	get_job(recording, records, &job);
	owner = &recording->owners[job.owner];
	if (job.flags & GPUBUSY_JOB_BY_DRIVER && !owner->driver)
		owner->driver = find_process(recording, owner->process->pid,
					     new_text("%s [driver]", owner->process->name),
					     owner->process);
	gpu = &recording->gpus[job.gpu];
	gpu->jobs++;
	gpu->engine_jobs[job.engine]++;
	gpu->job_flags |= job.flags;
	recording->jobs.begin = MIN(recording->jobs.begin, job.submit);
	recording->jobs.end = MAX(recording->jobs.end, job.end);
	see_event(recording, job.end);
	trace_file_spend(records->file, 1, COST_JOB);
	records_mark(records, HOLDS_JOBS);
}

static void count_samples(struct recording *recording, struct records *records)
{
	struct gpu *gpu = get_gpu(recording, records);
	struct sample_block block;

	get_sample_block(gpu, records, &block);
	gpu->samples += block.count;
	see_event(recording, block.end);
	trace_file_spend(records->file, block.count, COST_SAMPLE + block.word_count);
	records_mark(records, HOLDS_SAMPLES(gpu->number));
}

static void count_note(struct recording *recording, struct records *records)
{
	struct gpu *gpu = get_gpu(recording, records);
	struct totals totals;
	struct event event;

	get_note(gpu, records, &event, &totals);
	see_event(recording, event.time);
	trace_file_spend(records->file, 1, COST_NOTE);
	if (event.type == EVENT_STATE) {
		gpu->changes = grow(gpu->changes, gpu->change_count, sizeof(*gpu->changes));
		gpu->changes[gpu->change_count++] = (struct state_change){ event.time, event.value };
		return;
	}
	records_mark(records, HOLDS_NOTES(gpu->number));
	gpu->notes++;
	gpu->totals += event.type == EVENT_TOTALS;
	if (event.type == EVENT_LOST) {
		gpu->lost.samples += event.lost.samples;
		gpu->lost.jobs += event.lost.jobs;
		gpu->lost.others += event.lost.others;
	}
}

static void survey_record(struct recording *recording, struct records *records)
{
	static void (*const handlers[RECORD_TYPES])(struct recording *, struct records *) = {
		[RECORD_INFO] = add_info,
		[RECORD_CLOCK] = add_clocks,
		[RECORD_GPU] = add_gpu,
		[RECORD_COUNTER] = add_counter,
		[RECORD_OWNER] = add_owner,
		[RECORD_SAMPLES] = count_samples,
		[RECORD_JOB] = count_job,
		[RECORD_STATE] = count_note,
		[RECORD_RATE] = count_note,
		[RECORD_LOST] = count_note,
		[RECORD_TOTALS] = count_note,
		[RECORD_LEVEL] = count_note,
	};

	if (records->type < RECORD_TYPES && handlers[records->type])
		handlers[records->type](recording, records);
	else
		recording->unknown_records++;
}

struct recording *recording_open(const char *path, bool force)
{
	struct recording *recording = new_array(1, sizeof(*recording));
	struct records records;

	trace_file_open(&recording->file, path, force);
	recording->jobs.begin = MAX_TIME;
	records_open(&records, &recording->file, HOLDS_ANYTHING);
	while (records_next(&records))
		survey_record(recording, &records);
	records_close(&records);
	tdestroy(recording->process_tree, keep_item);
	tdestroy(recording->cgroup_tree, keep_item);
	if (!recording->tool || !recording->clock_count)
		errx(1, "%s holds nothing: its first frame is missing or incomplete",
		     recording->file.name);

	for (unsigned int i = 0; i < recording->gpu_count; i++) {
		struct gpu *gpu = &recording->gpus[i];

		gpu->first_counter = recording->counter_count;
		recording->counter_count += gpu->counter_count;
		trace_file_spend(&recording->file, gpu->samples + gpu->notes + gpu->change_count,
				 COST_READING * gpu->counter_count);
	}
	recording->whole.begin = recording->clocks[0].monotonic;
	recording->span = recording->whole;
	recording->filter.end = MAX_TIME;
	recording->chosen_engines = new_array(recording->counter_count, sizeof(bool));
	memset(recording->chosen_engines, true, recording->counter_count);
	return recording;
}

static void free_gpu(struct gpu *gpu)
{
	const struct gpu_description *about = &gpu->about;
	const char *const strings[] = { about->card, about->render, about->driver, about->address,
				  about->model, about->source };

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		free((char *)strings[i]);
	for (unsigned int i = 0; i < gpu->counter_count; i++) {
		free((char *)gpu->counters[i].name);
		free((char *)gpu->counters[i].group);
		free(gpu->labels[i]);
	}
	free(gpu->labels);
	free(gpu->counters);
	free(gpu->engine_jobs);
	free(gpu->changes);
}

void recording_close(struct recording *recording)
{
	for (unsigned int i = 0; i < recording->gpu_count; i++)
		free_gpu(&recording->gpus[i]);
	for (unsigned int i = 0; i < recording->process_count; i++) {
		free(recording->processes[i]->name);
		free(recording->processes[i]);
	}
	for (unsigned int i = 0; i < recording->cgroup_count; i++) {
		free(recording->cgroups[i]->path);
		free(recording->cgroups[i]);
	}
	trace_file_close(&recording->file);
	free(recording->tool);
	free(recording->kernel);
	free(recording->command);
	free(recording->gpus);
	free(recording->owners);
	free(recording->processes);
	free(recording->cgroups);
	free(recording->clocks);
	free(recording->chosen_engines);
	free(recording);
}

const struct gpu *next_chosen_gpu(const struct recording *recording, const struct gpu *previous)
{
	for (unsigned int i = previous ? previous->number + 1 : 0; i < recording->gpu_count; i++) {
		if (recording->gpus[i].chosen)
			return &recording->gpus[i];
	}
	return NULL;
}

const char *state_name(uint32_t state)
{
	return state <= GPUBUSY_UNSUPPORTED ? gpubusy_state_name(state) : "unknown";
}

const char *job_flag_name(unsigned int bit)
{
	switch (1u << bit) {
	case GPUBUSY_JOB_EARLY:
		return "early";
	case GPUBUSY_JOB_UNSEEN_END:
		return "unseen-end";
	case GPUBUSY_JOB_NEVER_RAN:
		return "never-ran";
	case GPUBUSY_JOB_UPPER_BOUND:
		return "upper-bound";
	case GPUBUSY_JOB_BY_DRIVER:
		return "by-driver";
	case JOB_NO_START:
		return "submit-to-finish";
	default:
		return NULL;
	}
}
