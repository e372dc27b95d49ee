/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints on every CPU, by perf events: the kernel undoes it all however the process ends. */
#ifndef TRACE_PERF_RINGS_H
#define TRACE_PERF_RINGS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* A PERF_RECORD_SAMPLE. */
struct perf_hit {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t size;
	uint8_t fields[];
};

#define PERF_TRACEPOINTS 2

/* Also gives the records of forks, exits and new names. Returns NULL and sets errno on failure. */
struct perf_rings *perf_rings_open(const int tracepoints[PERF_TRACEPOINTS]);
/* Readable when a ring is half full. */
int perf_rings_fd(const struct perf_rings *rings);
/*
 * Gives what has happened so far, in time order, and returns how many records were lost. The
 * unknown number that a CPU missed as it came online counts as one.
 */
uint64_t perf_rings_drain(struct perf_rings *rings, bool last,
			  void (*take)(void *context, const struct perf_event_header *record),
			  void *context);
/* The cgroup of the task that hit the tracepoint, or 0 if perf cannot be trusted to know. */
uint64_t perf_hit_cgroup(const struct perf_rings *rings, const struct perf_hit *hit);
void perf_rings_close(struct perf_rings *rings);

#endif
