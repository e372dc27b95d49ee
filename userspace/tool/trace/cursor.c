// SPDX-License-Identifier: GPL-2.0-only
#include "containers.h"
#include "cursor.h"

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

/* Steps to the next record of this cursor's GPU whose type is from FIRST to LAST. */
static bool find_record(struct cursor *cursor, enum record_type first, enum record_type last)
{
	struct records *records = &cursor->records;

	while (records_next(records)) {
		if (records->type >= first && records->type <= last &&
		    get_gpu(cursor->recording, records) == cursor->event.gpu)
			return true;
	}
	return false;
}

static uint32_t get_column(const struct sample_block *block, unsigned int column, uint32_t index)
{
	const struct plane *planes = &block->planes[4 * column];

	return planes[0].bytes[index & planes[0].index_mask] |
	       planes[1].bytes[index & planes[1].index_mask] << 8 |
	       planes[2].bytes[index & planes[2].index_mask] << 16 |
	       (uint32_t)planes[3].bytes[index & planes[3].index_mask] << 24;
}

static bool next_sample(struct cursor *cursor)
{
	struct span filter = cursor->recording->filter;
	struct sample_block *block = &cursor->block;
	struct sample *sample = &cursor->sample;
	uint32_t interval;

	while (cursor->index == block->count) {
		if (!find_record(cursor, RECORD_SAMPLES, RECORD_SAMPLES))
			return false;
		get_sample_block(cursor->event.gpu, &cursor->records, block);
		cursor->index = block->end < filter.begin || block->begin >= filter.end ?
				block->count : 0;
		cursor->event.time = block->begin;
		sample->word_count = block->word_count;
	}
	interval = get_column(block, COLUMN_INTERVAL, cursor->index);
	cursor->event.time += interval;
	sample->weight = interval - get_column(block, COLUMN_WEIGHT, cursor->index);
	sample->flags = get_column(block, COLUMN_FLAGS, cursor->index);
	for (unsigned int i = 0; i < sample->word_count; i++)
		sample->words[i] = get_column(block, COLUMN_WORDS + i, cursor->index);
	if (++cursor->index == block->count && cursor->event.time != block->end)
		records_invalid(&cursor->records, "the samples' intervals do not add up");
	return true;
}

struct cursor *cursor_open(struct recording *recording, const struct gpu *gpu, bool wants_samples)
{
	struct cursor *cursor = new_array(1, sizeof(*cursor));

	cursor->recording = recording;
	cursor->wants_samples = wants_samples;
	cursor->event = (struct event){ .type = EVENT_SAMPLE, .gpu = gpu, .sample = &cursor->sample };
	records_open(&cursor->records, &recording->file);
	return cursor;
}

bool cursor_next(struct cursor *cursor)
{
	if (cursor->wants_samples)
		return next_sample(cursor);
	if (!find_record(cursor, RECORD_STATE, RECORD_LEVEL))
		return false;
	get_note(cursor->event.gpu, &cursor->records, &cursor->event, &cursor->totals);
	return true;
}

void cursor_close(struct cursor *cursor)
{
	records_close(&cursor->records);
	free(cursor);
}
