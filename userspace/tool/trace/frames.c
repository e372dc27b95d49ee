// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "containers.h"
#include "frames.h"

#define READ_SIZE	(32 << 10)
/* The last one takes in all that follows. */
#define MAX_EXTENTS	(1 << 18)
#define BUDGET_BASE	(2 << 20)
#define BUDGET_A_BYTE	1024

int scratch_file(void)
{
	const char *directory = getenv("TMPDIR");
	char *path;
	int fd;

	/* Not /tmp, which is often memory. */
	if (!directory || !*directory)
		directory = "/var/tmp";
	path = new_text("%s/gpubusy-XXXXXX", directory);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	free(path);
	if (fd < 0)
		err(1, "cannot make a temporary file in %s (set TMPDIR)", SAFE(directory));
	return fd;
}

void scratch_write(int fd, const void *data, size_t size)
{
	while (size) {
		ssize_t done = write(fd, data, size);

		if (done < 0)
			err(1, "cannot write a temporary file (set TMPDIR)");
		data += done;
		size -= done;
	}
}

static size_t read_next(const struct trace_file *file, uint8_t *buffer, size_t size)
{
	size_t done = 0;

	for (ssize_t got = 1; got && done < size; done += got) {
		got = read(file->fd, buffer + done, size - done);
		if (got < 0)
			err(1, "%s", file->name);
	}
	return done;
}

static size_t read_at(const struct trace_file *file, void *buffer, size_t size, off_t offset)
{
	ssize_t got = pread(file->fd, buffer, size, offset);

	if (got < 0)
		err(1, "%s", file->name);
	return got;
}

static void check_header(struct trace_file *file, const uint8_t *header, size_t size)
{
	if (!size)
		errx(1, "%s is empty", file->name);
	if (size >= 8 && !memcmp(header, "PERFILE2", 8))
		errx(1, "%s is not a gpubusy recording: it is perf's", file->name);
	if (memcmp(header, HEADER_MAGIC, MIN(size, MAGIC_SIZE)) != 0)
		errx(1, "%s is not a gpubusy recording", file->name);
	if (size < HEADER_SIZE)
		errx(1, "%s is cut off inside its header, so it holds nothing", file->name);
	file->major = header[MAGIC_SIZE] | header[MAGIC_SIZE + 1] << 8;
	file->minor = header[MAGIC_SIZE + 2] | header[MAGIC_SIZE + 3] << 8;
	if (!file->major)
		errx(1, "%s is corrupt: there is no format version 0", file->name);
	if (file->major > FORMAT_MAJOR)
		errx(1, "%s has format version %u.%u, and this gpubusy reads up to %d: use a newer one",
		     file->name, file->major, file->minor, FORMAT_MAJOR);
}

static void copy_to_scratch(struct trace_file *file, const uint8_t *header)
{
	int copy = scratch_file();
	uint8_t buffer[READ_SIZE];
	size_t size;

	scratch_write(copy, header, HEADER_SIZE);
	while ((size = read_next(file, buffer, sizeof(buffer))))
		scratch_write(copy, buffer, size);
	close(file->fd);
	file->fd = copy;
}

void trace_file_open(struct trace_file *file, const char *path, bool force)
{
	uint8_t header[HEADER_SIZE], trailer[MAGIC_SIZE];
	bool standard = !strcmp(path, "-");
	struct stat status;

	*file = (struct trace_file){
		.name = must(strdup(standard ? "standard input" : SAFE(path))),
		.force = force,
		.zstd = must(ZSTD_createDCtx()),
	};
	ZSTD_DCtx_setParameter(file->zstd, ZSTD_d_windowLogMax, MAX_FRAME_LOG);
	file->fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	if (file->fd < 0 && errno == ENOENT && !strcmp(path, DEFAULT_RECORDING))
		errx(1, "there is no %s here: make one with 'gpubusy record', or name one with -i",
		     path);
	if (file->fd < 0 || fstat(file->fd, &status))
		err(1, "%s", file->name);
	file->mode = S_ISREG(status.st_mode) ? status.st_mode : 0;
	check_header(file, header, read_next(file, header, sizeof(header)));
	if (!file->mode || lseek(file->fd, 0, SEEK_CUR) != HEADER_SIZE)
		copy_to_scratch(file, header);

	/* Fixed now, so that every pass sees the same of a recording that is still being made. */
	file->end = lseek(file->fd, 0, SEEK_END);
	file->whole = file->end >= HEADER_SIZE + MAGIC_SIZE &&
		      read_at(file, trailer, MAGIC_SIZE, file->end - MAGIC_SIZE) == MAGIC_SIZE &&
		      !memcmp(trailer, TRAILER, MAGIC_SIZE);
	if (file->whole)
		file->end -= MAGIC_SIZE;
	file->budget = force ? UINT64_MAX : BUDGET_BASE + BUDGET_A_BYTE * (uint64_t)file->end;
}

void trace_file_spend(struct trace_file *file, uint64_t count, uint64_t cost)
{
	if (__builtin_mul_overflow(count, cost, &cost) || cost > file->budget)
		errx(1, "%s unpacks to over %d times its size (--force reads it all the same)",
		     file->name, BUDGET_A_BYTE);
	file->budget -= cost;
}

void trace_file_close(struct trace_file *file)
{
	ZSTD_freeDCtx(file->zstd);
	free(file->extents);
	free(file->name);
	close(file->fd);
}

static bool stop_at_damage(struct records *records, const char *why)
{
	struct trace_file *file = records->file;

	if (!file->force)
		errx(1, "%s has a corrupt frame at byte %lld: %s (--force reads up to there)",
		     file->name, (long long)records->frame, why);
	warnx("%s has a corrupt frame at byte %lld: %s; reading only up to there", file->name,
	      (long long)records->frame, why);
	file->warned = true;
	file->end = records->frame;
	return false;
}

static bool stop_at_end(struct records *records)
{
	struct trace_file *file = records->file;

	if (file->whole && records->frame < file->end)
		return stop_at_damage(records, "it runs past the end");
	if (!file->whole && !file->warned)
		warnx("%s is cut off, so up to its last second is missing", file->name);
	file->warned = true;
	return false;
}

static void skip_unwanted(struct records *records)
{
	const struct trace_file *file = records->file;

	for (; records->extent < file->extent_count; records->extent++) {
		const struct extent *extent = &file->extents[records->extent];
		off_t ahead = extent->end - records->next_frame;

		if (ahead <= 0)
			continue;
		if (extent->holds & records->wanted)
			return;
		records->input.pos += MIN(ahead, (off_t)(records->input.size - records->input.pos));
		records->next_frame = extent->end;
	}
}

/* Returns how many bytes are at hand: fewer than MAGIC_SIZE only at the end. */
static size_t fill_input(struct records *records)
{
	ZSTD_inBuffer *input = &records->input;
	off_t left = MAX(records->file->end - records->next_frame, 0);

	if (input->size - input->pos < MAGIC_SIZE) {
		input->size = read_at(records->file, (void *)input->src, MIN(READ_SIZE, left),
				      records->next_frame);
		input->pos = 0;
	}
	return MIN((off_t)(input->size - input->pos), left);
}

static bool next_frame(struct records *records)
{
	struct trace_file *file = records->file;
	/* The spare byte shows that a frame is over the limit. */
	ZSTD_outBuffer output = { .dst = records->content, .size = MAX_FRAME + 1 };
	ZSTD_inBuffer *input = &records->input;
	size_t left;

	skip_unwanted(records);
	records->frame = records->next_frame;
	if (fill_input(records) >= MAGIC_SIZE &&
	    !memcmp(input->src + input->pos, HEADER_MAGIC, MAGIC_SIZE))
		return stop_at_damage(records, "a second recording begins there");
	ZSTD_DCtx_reset(file->zstd, ZSTD_reset_session_only);
	do {
		size_t before;

		if (!fill_input(records))
			return stop_at_end(records);
		before = input->pos;
		left = ZSTD_decompressStream(file->zstd, &output, input);
		if (ZSTD_isError(left))
			return stop_at_damage(records, ZSTD_getErrorName(left));
		if (output.pos > MAX_FRAME)
			return stop_at_damage(records, "it holds over 1 MiB");
		records->next_frame += input->pos - before;
	} while (left);
	trace_file_spend(file, output.pos, records->spends);
	records->end = records->content;
	records->content_end = records->content + output.pos;
	records->last_job_end = 0;
	return true;
}

void records_open(struct records *records, struct trace_file *file, uint64_t wanted)
{
	*records = (struct records){
		.file = file,
		.wanted = wanted,
		.spends = wanted == HOLDS_ANYTHING,
		.next_frame = HEADER_SIZE,
		.input.src = must(malloc(READ_SIZE)),
		.content = must(malloc(MAX_FRAME + 1)),
	};
}

bool records_next(struct records *records)
{
	uint64_t size;

	while (records->end == records->content_end) {
		if (!next_frame(records))
			return false;
	}
	records->at = records->end;
	records->end = records->content_end;
	records->type = get_number(records);
	size = get_number(records);
	if (size > (size_t)(records->end - records->at))
		records_invalid(records, "a record runs past its frame");
	records->end = records->at + size;
	return true;
}

void records_mark(const struct records *records, uint64_t holds)
{
	struct trace_file *file = records->file;
	size_t count = file->extent_count;

	if (!count || (file->extents[count - 1].end != records->next_frame && count < MAX_EXTENTS))
		file->extents = grow(file->extents, file->extent_count++, sizeof(*file->extents));
	file->extents[file->extent_count - 1].end = records->next_frame;
	file->extents[file->extent_count - 1].holds |= holds;
}

void records_close(struct records *records)
{
	free((void *)records->input.src);
	free(records->content);
}

void records_invalid(const struct records *records, const char *why)
{
	errx(1, "%s has an invalid record in the frame at byte %lld: %s", records->file->name,
	     (long long)records->frame, why);
}

const uint8_t *get_bytes(struct records *records, size_t size)
{
	if (size > (size_t)(records->end - records->at))
		records_invalid(records, "a field runs past its record");
	records->at += size;
	return records->at - size;
}

char *get_string(struct records *records, size_t longest)
{
	size_t length = get_below(records, MAX_STRING + 1, "a string is too long");
	char raw[MAX_STRING + 1];

	memcpy(raw, get_bytes(records, length), length);
	raw[length] = '\0';
	length = MIN(length, longest);
	return safe_text(must(malloc(length + 1)), length + 1, raw);
}
