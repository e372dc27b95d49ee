// SPDX-License-Identifier: GPL-2.0-only
#include "containers.h"
#include "cursor.h"

struct cursor {
	const struct recording *recording;
	const struct gpu *only;
	unsigned int what;
	struct records records;
	struct event event;
	struct totals totals;
	size_t changes_given[MAX_GPUS];
	bool file_ended;
	unsigned int gpus_finished;	/* since then */

	struct sample_block block;
	uint32_t index;
	uint64_t time;			/* of the sample before that */
	uint64_t next_change;		/* no change of this GPU's state is due before */
	struct sample sample;
};

struct gpu *get_gpu(const struct recording *recording, struct records *records)
{
	return &recording->gpus[get_below(records, recording->gpu_count, "a GPU is not defined")];
}

void get_job(const struct recording *recording, struct records *records, struct job *job)
{
	const struct gpu *gpu = get_gpu(recording, records);
	uint64_t step;

	job->gpu = gpu->number;
	job->engine = get_below(records, gpu->counter_count, "an engine is not defined");
	job->ring = get_u32(records);
	job->flags = get_u32(records);
	job->owner = get_below(records, recording->owner_count, "a process is not defined");
	job->context = get_number(records);
	job->seqno = get_number(records);
	step = get_number(records);
	job->end = records->last_job_end + ((step >> 1) ^ -(step & 1));
	records->last_job_end = job->end;
	if (job->end >= MAX_TIME)
		records_invalid(records, "a time is out of range");
	if (gpu->counters[job->engine].kind != GPUBUSY_ENGINE)
		records_invalid(records, "a job is on something other than an engine");
	job->start = job->end - get_below(records, job->end + 1, "a job starts before time 0");
	job->submit = job->start - get_below(records, job->start + 1, "a job waits before time 0");
}

bool next_job(const struct recording *recording, struct records *records, struct job *job)
{
	while (records_next(records)) {
		if (records->type != RECORD_JOB)
			continue;
		get_job(recording, records, job);
		if (job->end >= recording->filter.begin && job->submit < recording->filter.end &&
		    recording->chosen_engines[job_engine_number(recording, job)])
			return true;
	}
	return false;
}

void get_sample_block(const struct gpu *gpu, struct records *records, struct sample_block *block)
{
	block->begin = get_time(records);
	block->end = block->begin + get_below(records, MAX_TIME - block->begin,
					      "a time is out of range");
	block->count = get_below(records, MAX_BLOCK_SAMPLES + 1, "there are too many samples");
	block->word_count = get_below(records, MAX_WORDS + 1, "a sample has too many words");
	if (block->word_count < gpu->words_needed)
		records_invalid(records, "a sample has too few words for its counters");
	for (unsigned int i = 0; i < 4 * (COLUMN_WORDS + block->word_count); i++) {
		bool varies = get_below(records, PLANE_BYTES + 1, "a plane has an unknown form");

		block->planes[i].index_mask = varies ? UINT32_MAX : 0;
		block->planes[i].bytes = get_bytes(records, varies ? block->count : 1);
	}
}

void get_note(const struct gpu *gpu, struct records *records, struct event *event,
	      struct totals *totals)
{
	event->gpu = gpu;
	event->time = get_time(records);
	switch (records->type) {
	case RECORD_LOST:
		event->type = EVENT_LOST;
		event->lost.samples = get_number(records);
		event->lost.jobs = get_number(records);
		event->lost.others = get_number(records);
		break;
	case RECORD_TOTALS:
		event->type = EVENT_TOTALS;
		event->totals = totals;
		totals->measured = get_number(records);
		totals->count = get_below(records, gpu->counter_count + 1,
					  "there are more totals than counters");
		for (unsigned int i = 0; i < totals->count; i++)
			totals->values[i] = get_number(records);
		for (unsigned int i = totals->count; i < gpu->counter_count; i++)
			totals->values[i] = 0;
		break;
	case RECORD_LEVEL:
		event->type = EVENT_LEVEL;
		event->level.length = get_time(records);
		event->level.counter = get_below(records, gpu->counter_count,
						 "a counter is not defined");
		event->level.value = get_u32(records);
		break;
	default:
		event->type = records->type == RECORD_STATE ? EVENT_STATE : EVENT_RATE;
		event->value = get_u32(records);
	}
}

static inline uint32_t get_column(const struct sample_block *block, unsigned int column,
				  uint32_t index)
{
	const struct plane *planes = &block->planes[4 * column];

	return planes[0].bytes[index & planes[0].index_mask] |
	       planes[1].bytes[index & planes[1].index_mask] << 8 |
	       planes[2].bytes[index & planes[2].index_mask] << 16 |
	       (uint32_t)planes[3].bytes[index & planes[3].index_mask] << 24;
}

static bool follows(const struct cursor *cursor, const struct gpu *gpu)
{
	return cursor->only ? gpu == cursor->only : gpu->chosen;
}

/* Gives the GPU's next change of state, if that is before this time. */
static bool next_change(struct cursor *cursor, const struct gpu *gpu, uint64_t before)
{
	size_t *given = &cursor->changes_given[gpu->number];

	cursor->next_change = *given < gpu->change_count ? gpu->changes[*given].time : UINT64_MAX;
	if (cursor->next_change >= before)
		return false;
	cursor->event = (struct event){ EVENT_STATE, cursor->next_change, gpu,
					.value = gpu->changes[(*given)++].state };
	return true;
}

static const struct event *next_sample(struct cursor *cursor)
{
	const struct sample_block *block = &cursor->block;
	uint32_t index = cursor->index, interval = get_column(block, COLUMN_INTERVAL, index);
	struct sample *sample = &cursor->sample;
	struct event *event = &cursor->event;
	uint64_t time = cursor->time + interval;

	/* A sample stands for the time before it, so it goes before a change at the same instant. */
	if (cursor->next_change < time && next_change(cursor, event->gpu, time))
		return event;
	sample->weight = interval - get_column(block, COLUMN_WEIGHT, index);
	sample->flags = get_column(block, COLUMN_FLAGS, index);
	for (unsigned int i = 0; i < block->word_count; i++)
		sample->words[i] = get_column(block, COLUMN_WORDS + i, index);
	if (++cursor->index == block->count && time != block->end)
		records_invalid(&cursor->records, "the samples' intervals do not add up");
	cursor->time = time;
	event->type = EVENT_SAMPLE;
	event->time = time;
	event->sample = sample;
	return event;
}

/* Returns whether there is a sample to give. */
static bool begin_block(struct cursor *cursor, const struct gpu *gpu)
{
	struct span filter = cursor->recording->filter;
	struct sample_block *block = &cursor->block;

	get_sample_block(gpu, &cursor->records, block);
	cursor->index = block->end < filter.begin || block->begin >= filter.end ? block->count : 0;
	cursor->time = block->begin;
	cursor->next_change = 0;
	cursor->event.gpu = gpu;
	cursor->sample.word_count = block->word_count;
	return cursor->index < block->count;
}

static const struct event *next_record(struct cursor *cursor)
{
	const struct recording *recording = cursor->recording;
	struct records *records = &cursor->records;

	while (records_next(records)) {
		unsigned int what = records->type == RECORD_SAMPLES ? CURSOR_SAMPLES :
				    records->type >= RECORD_RATE && records->type <= RECORD_LEVEL ?
				    CURSOR_NOTES : 0;
		const struct gpu *gpu = what & cursor->what ? get_gpu(recording, records) : NULL;

		if (!gpu || !follows(cursor, gpu))
			continue;
		if (what == CURSOR_NOTES) {
			get_note(gpu, records, &cursor->event, &cursor->totals);
			return &cursor->event;
		}
		if (begin_block(cursor, gpu))
			return next_sample(cursor);
	}
	return NULL;
}

const struct event *cursor_next(struct cursor *cursor)
{
	const struct recording *recording = cursor->recording;

	if (cursor->index < cursor->block.count)
		return next_sample(cursor);
	if (!cursor->file_ended && next_record(cursor))
		return &cursor->event;
	cursor->file_ended = true;
	for (; cursor->gpus_finished < recording->gpu_count; cursor->gpus_finished++) {
		const struct gpu *gpu = &recording->gpus[cursor->gpus_finished];

		if (cursor->what & CURSOR_SAMPLES && follows(cursor, gpu) &&
		    next_change(cursor, gpu, UINT64_MAX))
			return &cursor->event;
	}
	return NULL;
}

struct cursor *cursor_open(struct recording *recording, const struct gpu *only, unsigned int what)
{
	struct cursor *cursor = new_array(1, sizeof(*cursor));
	uint64_t wanted = 0;

	cursor->recording = recording;
	cursor->only = only;
	cursor->what = what;
	for_each_chosen_gpu(gpu, recording) {
		if (follows(cursor, gpu))
			wanted |= (what & CURSOR_SAMPLES ? HOLDS_SAMPLES(gpu->number) : 0) |
				  (what & CURSOR_NOTES ? HOLDS_NOTES(gpu->number) : 0);
	}
	records_open(&cursor->records, &recording->file, wanted);
	/* With a pass for each GPU, a frame that holds many is unpacked as many times. */
	cursor->records.spends = only;
	return cursor;
}

void cursor_close(struct cursor *cursor)
{
	records_close(&cursor->records);
	free(cursor);
}
