// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "buffer.h"

#define MIN_BYTES_PER_CPU	SZ_16K
#define MAX_BYTES_PER_BUFFER	SZ_32M
#define MAX_BYTES		SZ_256M

static atomic_long_t bytes_in_use;

static long bytes_of(const struct gpubusy_buffer *buffer)
{
	return buffer->size * sizeof(u64) * num_possible_cpus();
}

/* May give less than @bytes_per_cpu on a machine with very many CPUs. Free it even on failure. */
int gpubusy_buffer_alloc(struct gpubusy_buffer *buffer, size_t bytes_per_cpu)
{
	size_t bytes = min(roundup_pow_of_two(bytes_per_cpu + 1),
			   rounddown_pow_of_two(MAX_BYTES_PER_BUFFER / num_possible_cpus()));
	unsigned int cpu;

	bytes = max_t(size_t, bytes, MIN_BYTES_PER_CPU);
	buffer->size = bytes / sizeof(u64);
	if (atomic_long_add_return(bytes_of(buffer), &bytes_in_use) > MAX_BYTES)
		return -ENOMEM;

	buffer->unread = kcalloc(num_possible_cpus(), sizeof(*buffer->unread), GFP_KERNEL_ACCOUNT);
	buffer->rings = alloc_percpu_gfp(struct gpubusy_ring, GFP_KERNEL_ACCOUNT);
	if (!buffer->unread || !buffer->rings)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct gpubusy_ring *ring = per_cpu_ptr(buffer->rings, cpu);

		ring->words = kvmalloc_node(bytes, GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
		if (!ring->words)
			return -ENOMEM;
	}
	return 0;
}

void gpubusy_buffer_free(struct gpubusy_buffer *buffer)
{
	unsigned int cpu;

	if (buffer->rings)
		for_each_possible_cpu(cpu)
			kvfree(per_cpu_ptr(buffer->rings, cpu)->words);
	free_percpu(buffer->rings);
	kfree(buffer->unread);
	atomic_long_sub(bytes_of(buffer), &bytes_in_use);
}

/* Fixes how far this read goes in each ring. Returns the number that hold records. */
static unsigned int find_unread(struct gpubusy_buffer *buffer)
{
	unsigned int moves, cpu, nr;

	/* If the sampler moved meanwhile, we might have a sample and not the one before it. */
	do {
		/* Pairs with gpubusy_buffer_follow_sampler(). */
		moves = smp_load_acquire(&buffer->moves);
		nr = 0;
		for_each_possible_cpu(cpu) {
			struct gpubusy_ring *ring = per_cpu_ptr(buffer->rings, cpu);

			/* Pairs with gpubusy_buffer_put(). */
			ring->end = smp_load_acquire(&ring->head);
			if (ring->end != ring->tail)
				buffer->unread[nr++] = ring;
		}
	} while (moves != READ_ONCE(buffer->moves));
	return nr;
}

/* Returns the ring with the oldest record, and in @until the time of the oldest in any other. */
static struct gpubusy_ring **find_oldest(struct gpubusy_ring **rings, unsigned int nr, u64 *until)
{
	struct gpubusy_ring **oldest = rings;
	u64 oldest_ns = U64_MAX, ns;

	for (*until = U64_MAX; nr--; rings++) {
		ns = (*rings)->words[(*rings)->tail];
		*until = min(*until, max(ns, oldest_ns));
		if (ns < oldest_ns) {
			oldest_ns = ns;
			oldest = rings;
		}
	}
	return oldest;
}

/* Returns the words of the whole records that are no later than @until and fit in @room words. */
static unsigned int measure_run(const struct gpubusy_ring *ring, unsigned int size, u64 until,
				size_t room)
{
	unsigned int unread = CIRC_CNT(ring->end, ring->tail, size), run, next;
	union {
		struct gpubusy_record record;
		u64 words[2];
	} header;

	if (until == U64_MAX && unread <= room)
		return unread;
	for (run = 0; run < unread; run = next) {
		header.words[0] = ring->words[(ring->tail + run) & (size - 1)];
		header.words[1] = ring->words[(ring->tail + run + 1) & (size - 1)];
		next = run + header.record.size / sizeof(u64);
		if (header.record.time_ns > until || next > room)
			break;
	}
	return run;
}

static int copy_run(struct gpubusy_ring *ring, unsigned int size, unsigned int run,
		    char __user *to)
{
	size_t first = min(run, size - ring->tail) * sizeof(u64);

	if (copy_to_user(to, ring->words + ring->tail, first) ||
	    copy_to_user(to + first, ring->words, run * sizeof(u64) - first))
		return -EFAULT;
	/* Pairs with gpubusy_buffer_put(). */
	smp_store_release(&ring->tail, (ring->tail + run) & (size - 1));
	return 0;
}

/**
 * gpubusy_buffer_read() - move whole records to userspace, oldest first; one caller at a time
 * @buffer: where they are
 * @to: where they go
 * @room: the bytes there
 * @drained: set to whether all that was found went
 *
 * Return: the bytes moved; if none, 0 for an empty buffer, -EINVAL for too little room or -EFAULT.
 */
ssize_t gpubusy_buffer_read(struct gpubusy_buffer *buffer, char __user *to, size_t room,
			    bool *drained)
{
	unsigned int nr = find_unread(buffer), run;
	struct gpubusy_ring **ring;
	ssize_t done = 0;
	int err = 0;
	u64 until;

	while (nr) {
		ring = find_oldest(buffer->unread, nr, &until);
		run = measure_run(*ring, buffer->size, until, (room - done) / sizeof(u64));
		err = run ? copy_run(*ring, buffer->size, run, to + done) : -EINVAL;
		if (err)
			break;
		done += run * sizeof(u64);
		if ((*ring)->tail == (*ring)->end)
			*ring = buffer->unread[--nr];
	}
	*drained = !nr;
	return done ?: err;
}
