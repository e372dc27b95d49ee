// SPDX-License-Identifier: GPL-2.0-only
/*
 * The file has each job where it ended, which for most is close to where it was submitted: a small
 * window puts those in order. A straggler, which lived while a whole window of later jobs came and
 * went, would arrive too late for that. So a first pass picks the stragglers out and sorts them, on
 * disk if they are many, and the second pass merges them in.
 */
#include <sys/param.h>
#include <unistd.h>

#include "containers.h"
#include "cursor.h"
#include "job-order.h"

#define WINDOW		256
#define RUN_JOBS	65536

/* Tells the stragglers, in the same way on both passes. */
struct window {
	uint64_t submits[WINDOW];
	uint64_t count;
	uint64_t settled;	/* from here on, any job submitted earlier is a straggler */
};

/* Sorted stragglers. */
struct run {
	struct job *jobs;
	size_t next, count;
	off_t offset;		/* of the rest, in the scratch file */
	size_t rest;
};

struct job_order {
	struct recording *recording;
	struct records records;
	struct window window;
	struct heap held;
	struct job slots[WINDOW + 1], *free_slots[WINDOW + 1];

	int scratch;
	struct run *runs;
	size_t run_count;
	struct heap stragglers;
};

static bool is_straggler(struct window *window, const struct job *job)
{
	uint64_t *oldest = &window->submits[window->count++ % WINDOW];
	bool straggles = job->submit < window->settled;

	window->settled = MAX(window->settled, *oldest);
	*oldest = job->submit;
	return straggles;
}

static int compare_jobs(const void *first, const void *second)
{
	const struct job *a = first, *b = second;

	return ORDER(a->submit, b->submit) ?: ORDER(a->end, b->end);
}

static struct run *add_run(struct job_order *order, struct job *jobs, size_t count)
{
	qsort(jobs, count, sizeof(*jobs), compare_jobs);
	order->runs = grow(order->runs, order->run_count, sizeof(*order->runs));
	return &order->runs[order->run_count++];
}

static void spill_run(struct job_order *order, struct job *jobs)
{
	struct run *run = add_run(order, jobs, RUN_JOBS);

	if (order->scratch < 0)
		order->scratch = scratch_file();
	run->offset = lseek(order->scratch, 0, SEEK_CUR);
	run->rest = RUN_JOBS;
	scratch_write(order->scratch, jobs, RUN_JOBS * sizeof(*jobs));
}

/* Queues the run by its next job, if it has one. */
static void queue_run(struct job_order *order, struct run *run)
{
	if (run->next == run->count && run->rest) {
		size_t share = RUN_JOBS / order->run_count + 1;
		ssize_t size;

		run->jobs = run->jobs ?: new_array(share, sizeof(*run->jobs));
		run->next = 0;
		run->count = MIN(share, run->rest);
		size = run->count * sizeof(*run->jobs);
		if (pread(order->scratch, run->jobs, size, run->offset) != size)
			err(1, "cannot read a temporary file");
		run->offset += size;
		run->rest -= run->count;
	}
	if (run->next < run->count)
		heap_push(&order->stragglers, run->jobs[run->next].submit, run - order->runs, run);
}

static void sort_stragglers(struct job_order *order)
{
	struct job *jobs = new_array(RUN_JOBS, sizeof(*jobs));
	struct window window = {};
	struct records records;
	size_t count = 0;

	records_open(&records, &order->recording->file, HOLDS_JOBS);
	while (next_job(order->recording, &records, &jobs[count])) {
		count += is_straggler(&window, &jobs[count]);
		if (count == RUN_JOBS) {
			spill_run(order, jobs);
			count = 0;
		}
	}
	records_close(&records);
	*add_run(order, jobs, count) = (struct run){ .jobs = jobs, .count = count };
	for (size_t i = 0; i < order->run_count; i++)
		queue_run(order, &order->runs[i]);
}

struct job_order *job_order_open(struct recording *recording)
{
	struct job_order *order = new_array(1, sizeof(*order));

	order->recording = recording;
	order->scratch = -1;
	for (size_t i = 0; i < ARRAY_SIZE(order->slots); i++)
		order->free_slots[i] = &order->slots[i];
	sort_stragglers(order);
	records_open(&order->records, &recording->file, HOLDS_JOBS);
	return order;
}

/* Every held job that is not settled is among the last WINDOW, so there is always a free slot. */
static void read_until_settled(struct job_order *order)
{
	while (heap_key(&order->held) > order->window.settled) {
		struct job *job = order->free_slots[order->held.count];

		if (!next_job(order->recording, &order->records, job))
			order->window.settled = UINT64_MAX;
		else if (!is_straggler(&order->window, job))
			heap_push(&order->held, job->submit, order->window.count, job);
	}
}

bool job_order_next(struct job_order *order, struct job *job)
{
	struct job *slot;

	read_until_settled(order);
	if (heap_key(&order->stragglers) < heap_key(&order->held)) {
		struct run *run = heap_pop(&order->stragglers);

		*job = run->jobs[run->next++];
		queue_run(order, run);
		return true;
	}
	if (!order->held.count)
		return false;
	slot = heap_pop(&order->held);
	order->free_slots[order->held.count] = slot;
	*job = *slot;
	return true;
}

void job_order_close(struct job_order *order)
{
	for (size_t i = 0; i < order->run_count; i++)
		free(order->runs[i].jobs);
	if (order->scratch >= 0)
		close(order->scratch);
	records_close(&order->records);
	free(order->runs);
	free(order->held.entries);
	free(order->stragglers.entries);
	free(order);
}
