/* SPDX-License-Identifier: GPL-2.0-only */
/* One reader's stream of records. */
#ifndef GPUBUSY_STREAM_H
#define GPUBUSY_STREAM_H

#include <linux/poll.h>

#include "gpu.h"

struct gpubusy_reader;

struct gpubusy_reader *gpubusy_reader_start(struct gpubusy_gpu *gpu,
					    const struct gpubusy_stream *config);
void gpubusy_reader_stop(struct gpubusy_reader *reader);
ssize_t gpubusy_reader_read(struct gpubusy_reader *reader, char __user *to, size_t room,
			    bool may_block);
__poll_t gpubusy_reader_poll(struct gpubusy_reader *reader, struct file *file, poll_table *table);

/* The registers that must be read for a selection. */
static inline u32 gpubusy_stream_reads(const struct gpubusy_gpu *gpu,
				       const struct gpubusy_stream *config)
{
	u32 reads = config->registers;
	unsigned int i;

	for (i = 0; i < gpu->sampler.nr_registers; i++)
		if (gpu->sampler.registers[i].engines & config->engines)
			reads |= BIT(i);
	return reads;
}

#endif
