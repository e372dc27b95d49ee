/* SPDX-License-Identifier: GPL-2.0-only */
/* What the guest's tools and the chip models agree on. */
#ifndef TRUTH_H
#define TRUTH_H

#include <stdint.h>

#define MB		(1u << 20)
#define MAX_ENGINES	8

/*
 * Shaders do not run, so a job's GPU address, JOB_BASE + JOB_STEP * N, gives its length:
 * N microseconds below JOB_COARSE, and N - JOB_COARSE milliseconds from there on.
 */
#define JOB_BASE	(1ull << 32)
#define JOB_STEP	32
#define JOB_SPAN	(2 * JOB_COARSE * JOB_STEP)
#define JOB_COARSE	(1u << 18)
#define JOB_MAX_US	((JOB_COARSE - 1) * 1000ull)

static inline uint32_t job_offset(uint64_t us)
{
	return JOB_STEP * (us < JOB_COARSE ? us : JOB_COARSE + us / 1000);
}

static inline uint64_t job_length_us(uint32_t offset)
{
	uint64_t n = offset / JOB_STEP;

	return n < JOB_COARSE ? n : (n - JOB_COARSE) * 1000;
}

/* This BAR, which real chips lack, holds 32-bit words: the truth, then the controls. */
#define TRUTH_BAR	4
#define TRUTH_BAR_SIZE	4096

/* Counters, which wrap. Reading NOW_US latches them all. */
enum truth {
	NOW_US,
	BUSY_US,		/* one an engine */
	JOBS = BUSY_US + MAX_ENGINES,
	READS,
	WRITES,
	STATUS_READS,		/* of registers that only a monitor polls */
	FORBIDDEN_READS,	/* the sum of the next three */
	READS_IN_D3,
	READS_UNPOWERED,
	READS_IN_RESET,
	FORBIDDEN_STATUS_READS,	/* those that are also STATUS_READS */
	D3_ENTRIES,
	AWAKE_US,
	RESETS,
	FIRMWARE_QUERIES,	/* for the load */
	TRUTH_WORDS
};

enum control {
	HOLD_OFFSET = 512,
	HOLD_VALUE,		/* the register at HOLD_OFFSET now reads as this */
	HOLD_COUNT,		/* write 0 to release them all */
	ALL_ONES,
	HANG,
	BYPASS,
	UNPLUG,
};

#define MAX_HOLDS	32

#endif
