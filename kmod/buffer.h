/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One reader's records: a circular buffer for each CPU, written without a lock and merged by time
 * when read. Not kfifo, whose indices are not ordered for a reader on another CPU.
 */
#ifndef GPUBUSY_BUFFER_H
#define GPUBUSY_BUFFER_H

#include <linux/circ_buf.h>
#include <linux/percpu.h>

#include "gpubusy_uapi.h"

/**
 * struct gpubusy_ring - one CPU's part. Indices count 64-bit words.
 * @words: the records, which may wrap around the end
 * @head: moved by that CPU
 * @tail: moved by the reader
 * @end: the head as the present read found it
 */
struct gpubusy_ring {
	u64 *words;
	unsigned int head, tail, end;
};

/**
 * struct gpubusy_buffer - all of them
 * @rings: for every possible CPU, so that hotplug needs no care
 * @size: of each, in words; a power of two
 * @sampler_cpu: where the last sample was put
 * @moves: times that has changed
 * @unread: room for the reader's list of rings that hold records
 */
struct gpubusy_buffer {
	struct gpubusy_ring __percpu *rings;
	unsigned int size;
	unsigned int sampler_cpu, moves;
	struct gpubusy_ring **unread;
};

int gpubusy_buffer_alloc(struct gpubusy_buffer *buffer, size_t bytes_per_cpu);
void gpubusy_buffer_free(struct gpubusy_buffer *buffer);
ssize_t gpubusy_buffer_read(struct gpubusy_buffer *buffer, char __user *to, size_t room,
			    bool *drained);

/* Interrupts must be off. Returns false if this CPU's ring is full. */
static inline bool gpubusy_buffer_put(struct gpubusy_buffer *buffer,
				      const struct gpubusy_record *record)
{
	struct gpubusy_ring *ring = this_cpu_ptr(buffer->rings);
	unsigned int head = ring->head, size = buffer->size;
	unsigned int nr_words = record->size / sizeof(u64);
	const u64 *from = (const u64 *)record;
	u64 *words = ring->words;

	/* Pairs with the reader's release: it has finished with what is overwritten here. */
	if (unlikely(CIRC_SPACE(head, smp_load_acquire(&ring->tail), size) < nr_words))
		return false;
	do {
		words[head] = *from++;
		head = (head + 1) & (size - 1);
	} while (--nr_words);
	/* Pairs with the reader's acquire: it sees whole records. */
	smp_store_release(&ring->head, head);
	return true;
}

/* Call before putting a sample, so that samples stay in order when the timer changes CPU. */
static inline void gpubusy_buffer_follow_sampler(struct gpubusy_buffer *buffer)
{
	if (likely(buffer->sampler_cpu == smp_processor_id()))
		return;
	buffer->sampler_cpu = smp_processor_id();
	/* Pairs with find_unread(): whoever sees this count sees the last CPU's samples. */
	smp_store_release(&buffer->moves, buffer->moves + 1);
}

#endif
