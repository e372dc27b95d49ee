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
 * @sampler_ring: where the last sample was put
 * @moves: times that has changed
 * @unread: room for the reader's list of rings that hold records
 */
struct gpubusy_buffer {
	struct gpubusy_ring __percpu *rings;
	struct gpubusy_ring *sampler_ring;
	unsigned int size, moves;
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
	if (buffer->sampler_ring == this_cpu_ptr(buffer->rings))
		return;
	buffer->sampler_ring = this_cpu_ptr(buffer->rings);
	/* Pairs with find_unread(): whoever sees this count sees the last CPU's samples. */
	smp_store_release(&buffer->moves, buffer->moves + 1);
}

/*
 * The short way for a sample: where to write it in place, before gpubusy_buffer_commit_sample().
 * NULL if the timer has changed CPU, or the sample would wrap or not fit; then it must be put.
 */
static inline u64 *gpubusy_buffer_reserve_sample(struct gpubusy_buffer *buffer, unsigned int nr_words)
{
	struct gpubusy_ring *ring = this_cpu_ptr(buffer->rings);
	unsigned int head = ring->head;

	if (unlikely(ring != buffer->sampler_ring) || unlikely(head + nr_words >= buffer->size))
		return NULL;
	/* As in gpubusy_buffer_put(). A tail that is not ahead of the head gives a huge distance. */
	if (unlikely(smp_load_acquire(&ring->tail) - head - 1 < nr_words))
		return NULL;
	return ring->words + head;
}

static inline void gpubusy_buffer_commit_sample(struct gpubusy_buffer *buffer, unsigned int nr_words)
{
	/* As in gpubusy_buffer_put(). */
	smp_store_release(&buffer->sampler_ring->head, buffer->sampler_ring->head + nr_words);
}

#endif
