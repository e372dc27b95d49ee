// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zstd.h>

#include "tool.h"
#include "writer.h"

/* Well under MAX_FRAME, since a reader holds a frame or two for each GPU. */
#define FRAME_SIZE	(256 << 10)
#define BLOCK_SIZE	(FRAME_SIZE - 1024)
#define BLOCK_SAMPLES	16384
#define MAX_VARINT	10
/* From this size on, a plane is worth a zstd block, and so a Huffman table, of its own. */
#define LARGE_PLANE	512
/* From this size on, samples get a frame to themselves, which a pass over anything else can skip. */
#define LARGE_BLOCK	2048

/* Samples that are not yet in a frame. */
struct block {
	uint8_t *planes;
	unsigned int count, capacity, word_count;
	uint64_t begin, end;
};

struct writer {
	int fd, error;
	uint64_t bytes;
	ZSTD_CCtx *zstd;
	ZSTD_outBuffer frame;
	size_t frame_content;
	uint64_t last_job_end;
	unsigned int gpu_count, owner_count;
	struct block blocks[MAX_GPUS];
	size_t record_size, staged_size;
	uint8_t record[8 * MAX_STRING];
	uint8_t staged[FRAME_SIZE];
};

static void write_out(struct writer *writer, const void *data, size_t size)
{
	while (size && !writer->error) {
		ssize_t done = TEMP_FAILURE_RETRY(write(writer->fd, data, size));

		if (done < 0) {
			writer->error = errno;
			return;
		}
		writer->bytes += done;
		data += done;
		size -= done;
	}
}

static void compress_staged(struct writer *writer, ZSTD_EndDirective how)
{
	ZSTD_inBuffer input = { .src = writer->staged, .size = writer->staged_size };

	if (ZSTD_compressStream2(writer->zstd, &writer->frame, &input, how))
		errx(1, "cannot compress the recording");
	writer->staged_size = 0;
}

static void stage(struct writer *writer, const void *data, size_t size)
{
	memcpy(writer->staged + writer->staged_size, data, size);
	writer->staged_size += size;
	writer->frame_content += size;
}

static void end_frame(struct writer *writer)
{
	if (!writer->frame_content)
		return;
	compress_staged(writer, ZSTD_e_end);
	write_out(writer, writer->frame.dst, writer->frame.pos);
	writer->frame.pos = 0;
	writer->frame_content = 0;
	writer->last_job_end = 0;
}

static void make_room(struct writer *writer, size_t size)
{
	if (writer->frame_content + 2 * MAX_VARINT + size > FRAME_SIZE)
		end_frame(writer);
}

static size_t encode_number(uint8_t *bytes, uint64_t value)
{
	size_t size = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[size++] = value | 0x80;
	bytes[size++] = value;
	return size;
}

static void put_number(struct writer *writer, uint64_t value)
{
	writer->record_size += encode_number(writer->record + writer->record_size, value);
}

static void put_string(struct writer *writer, const char *text)
{
	size_t length = text ? strnlen(text, MAX_STRING) : 0;

	put_number(writer, length);
	memcpy(writer->record + writer->record_size, text ?: "", length);
	writer->record_size += length;
}

/* Moves the fields into the frame. The caller stages a tail of this size after them. */
static void end_record(struct writer *writer, enum record_type type, size_t tail)
{
	uint8_t head[2 * MAX_VARINT] = { type };

	make_room(writer, writer->record_size + tail);
	stage(writer, head, 1 + encode_number(head + 1, writer->record_size + tail));
	stage(writer, writer->record, writer->record_size);
	writer->record_size = 0;
}

static void end_block(struct writer *writer, unsigned int gpu)
{
	struct block *block = &writer->blocks[gpu];
	unsigned int plane_count = 4 * (COLUMN_WORDS + block->word_count);
	uint8_t forms[4 * (COLUMN_WORDS + MAX_WORDS)];
	size_t size = 0;

	if (!block->count)
		return;
	for (unsigned int i = 0; i < plane_count; i++) {
		const uint8_t *plane = block->planes + i * block->capacity;

		forms[i] = memcmp(plane, plane + 1, block->count - 1) ? PLANE_BYTES : PLANE_CONSTANT;
		size += 1 + (forms[i] == PLANE_BYTES ? block->count : 1);
	}
	if (size >= LARGE_BLOCK)
		end_frame(writer);
	put_number(writer, gpu);
	put_number(writer, block->begin);
	put_number(writer, block->end - block->begin);
	put_number(writer, block->count);
	put_number(writer, block->word_count);
	end_record(writer, RECORD_SAMPLES, size);
	for (unsigned int i = 0; i < plane_count; i++) {
		size_t length = forms[i] == PLANE_BYTES ? block->count : 1;

		if (length >= LARGE_PLANE && writer->staged_size >= LARGE_PLANE)
			compress_staged(writer, ZSTD_e_flush);
		stage(writer, &forms[i], 1);
		stage(writer, block->planes + i * block->capacity, length);
	}
	if (size >= LARGE_BLOCK)
		end_frame(writer);
	block->count = 0;
}

static void put_column(struct block *block, unsigned int column, uint32_t value)
{
	for (unsigned int i = 0; i < 4; i++)
		block->planes[(4 * column + i) * block->capacity + block->count] = value >> 8 * i;
}

void write_sample(struct writer *writer, unsigned int gpu, uint64_t time,
		  const struct sample *sample)
{
	struct block *block = &writer->blocks[gpu];
	uint32_t weight = MIN(sample->weight, time);

	if (!block->planes) {
		block->word_count = sample->word_count;
		block->capacity = MIN(BLOCK_SIZE / 4 / (COLUMN_WORDS + block->word_count),
				      BLOCK_SAMPLES);
		block->planes = must(calloc(1, BLOCK_SIZE));
	}
	if (block->count == block->capacity || time - block->end > UINT32_MAX)
		end_block(writer, gpu);
	if (!block->count) {
		block->begin = time - weight;
		block->end = block->begin;
	}
	put_column(block, COLUMN_INTERVAL, time - block->end);
	put_column(block, COLUMN_WEIGHT, time - block->end - weight);
	put_column(block, COLUMN_FLAGS, sample->flags);
	for (unsigned int i = 0; i < block->word_count; i++)
		put_column(block, COLUMN_WORDS + i, sample->words[i]);
	block->end = time;
	block->count++;
}

void write_job(struct writer *writer, const struct job *job)
{
	uint64_t start = MIN(job->start, job->end), submit = MIN(job->submit, start), step;

	/* First, because a new frame begins the steps afresh. */
	make_room(writer, 10 * MAX_VARINT);
	step = job->end - writer->last_job_end;
	writer->last_job_end = job->end;
	put_number(writer, job->gpu);
	put_number(writer, job->engine);
	put_number(writer, job->ring);
	put_number(writer, job->flags);
	put_number(writer, job->owner);
	put_number(writer, job->context);
	put_number(writer, job->seqno);
	put_number(writer, (step << 1) ^ -(step >> 63));
	put_number(writer, job->end - start);
	put_number(writer, start - submit);
	end_record(writer, RECORD_JOB, 0);
}

void write_info(struct writer *writer, const char *kernel, const char *command)
{
	put_string(writer, "gpubusy " GPUBUSY_VERSION);
	put_string(writer, kernel);
	put_string(writer, command);
	end_record(writer, RECORD_INFO, 0);
}

void write_clocks(struct writer *writer, const struct clocks *clocks)
{
	put_number(writer, clocks->monotonic);
	put_number(writer, clocks->boottime);
	put_number(writer, clocks->realtime);
	end_record(writer, RECORD_CLOCK, 0);
}

unsigned int write_gpu(struct writer *writer, const struct gpu_description *gpu)
{
	put_number(writer, gpu->index);
	put_string(writer, gpu->card);
	put_string(writer, gpu->render);
	put_string(writer, gpu->driver);
	put_string(writer, gpu->address);
	put_string(writer, gpu->model);
	put_string(writer, gpu->source);
	put_number(writer, gpu->sample_hz);
	put_number(writer, gpu->flags);
	end_record(writer, RECORD_GPU, 0);
	return writer->gpu_count++;
}

void write_counter(struct writer *writer, unsigned int gpu, const struct counter *counter)
{
	put_number(writer, gpu);
	put_string(writer, counter->name);
	put_string(writer, counter->group);
	put_number(writer, counter->kind);
	put_number(writer, counter->flags);
	put_number(writer, counter->engine);
	put_number(writer, counter->word);
	put_number(writer, counter->mask);
	end_record(writer, RECORD_COUNTER, 0);
}

unsigned int write_owner(struct writer *writer, uint32_t pid, const char *name, uint64_t cgroup,
			 const char *cgroup_path)
{
	put_number(writer, pid);
	put_string(writer, name);
	put_number(writer, cgroup);
	put_string(writer, cgroup_path);
	end_record(writer, RECORD_OWNER, 0);
	return writer->owner_count++;
}

void write_change(struct writer *writer, enum record_type type, unsigned int gpu, uint64_t time,
		  uint32_t value)
{
	put_number(writer, gpu);
	put_number(writer, time);
	put_number(writer, value);
	end_record(writer, type, 0);
}

void write_losses(struct writer *writer, unsigned int gpu, uint64_t time,
		  const struct losses *losses)
{
	put_number(writer, gpu);
	put_number(writer, time);
	put_number(writer, losses->samples);
	put_number(writer, losses->jobs);
	put_number(writer, losses->others);
	end_record(writer, RECORD_LOST, 0);
}

void write_totals(struct writer *writer, unsigned int gpu, uint64_t time,
		  const struct totals *totals)
{
	put_number(writer, gpu);
	put_number(writer, time);
	put_number(writer, totals->measured);
	put_number(writer, totals->count);
	for (unsigned int i = 0; i < totals->count; i++)
		put_number(writer, totals->values[i]);
	end_record(writer, RECORD_TOTALS, 0);
}

void write_level(struct writer *writer, unsigned int gpu, uint64_t time, const struct level *level)
{
	put_number(writer, gpu);
	put_number(writer, time);
	put_number(writer, level->length);
	put_number(writer, level->counter);
	put_number(writer, level->value);
	end_record(writer, RECORD_LEVEL, 0);
}

struct writer *writer_new(int fd)
{
	struct writer *writer = must(calloc(1, sizeof(*writer)));
	uint8_t header[HEADER_SIZE] = HEADER_MAGIC;

	writer->fd = fd;
	writer->frame.size = 2 * FRAME_SIZE;
	writer->frame.dst = must(calloc(1, writer->frame.size));
	writer->zstd = must(ZSTD_createCCtx());
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, 1);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_windowLog, __builtin_ctz(FRAME_SIZE));
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
	header[MAGIC_SIZE] = FORMAT_MAJOR;
	header[MAGIC_SIZE + 2] = FORMAT_MINOR;
	write_out(writer, header, sizeof(header));
	return writer;
}

int writer_flush(struct writer *writer)
{
	for (unsigned int i = 0; i < writer->gpu_count; i++)
		end_block(writer, i);
	end_frame(writer);
	return writer->error;
}

int writer_finish(struct writer *writer)
{
	writer_flush(writer);
	write_out(writer, TRAILER, MAGIC_SIZE);
	return writer->error;
}

uint64_t writer_bytes(const struct writer *writer)
{
	return writer->bytes;
}

void writer_free(struct writer *writer)
{
	for (unsigned int i = 0; i < writer->gpu_count; i++)
		free(writer->blocks[i].planes);
	ZSTD_freeCCtx(writer->zstd);
	free(writer->frame.dst);
	free(writer);
}
