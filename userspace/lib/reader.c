// SPDX-License-Identifier: LGPL-2.1-or-later
/* The module's stream of raw records. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "internal.h"

struct gpubusy_reader {
	int fd;
	size_t filled, taken;
	/* A record's size has 16 bits, so any fits. */
	_Alignas(8) char records[64 * 1024];
};

struct gpubusy_reader *gpubusy_reader_open(struct gpubusy_gpu *gpu,
					   const struct gpubusy_stream *request)
{
	struct gpubusy_reader *reader;

	if (!gpu->info.present || !gpu->info.has_module) {
		errno = gpu->info.present ? ENOENT : ENODEV;
		return NULL;
	}
	reader = calloc(1, sizeof(*reader));
	if (!reader)
		return NULL;
	reader->fd = open_path(O_RDONLY | O_NONBLOCK, "/dev/gpubusy%d", gpu->info.card);
	if (reader->fd < 0 || ioctl(reader->fd, GPUBUSY_IOC_START, request)) {
		gpubusy_reader_close(reader);
		return NULL;
	}
	return reader;
}

void gpubusy_reader_close(struct gpubusy_reader *reader)
{
	if (reader)
		close_file(&reader->fd);
	free(reader);
}

int gpubusy_reader_fd(struct gpubusy_reader *reader)
{
	return reader->fd;
}

const struct gpubusy_record *gpubusy_reader_next(struct gpubusy_reader *reader)
{
	const struct gpubusy_record *record;

	if (reader->taken >= reader->filled) {
		ssize_t size = read(reader->fd, reader->records, sizeof(reader->records));

		if (!size)
			errno = ENODEV;
		if (size <= 0)
			return NULL;
		reader->filled = size;
		reader->taken = 0;
	}
	record = (const void *)(reader->records + reader->taken);
	reader->taken += record->size;
	return record;
}
