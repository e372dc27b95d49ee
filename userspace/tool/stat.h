/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of "gpubusy stat". */
#ifndef STAT_H
#define STAT_H

#include "describe.h"

enum owner {
	OWNER_COMMAND,
	OWNER_UNKNOWN,	/* it began and ended between two looks, after the command began */
	OWNER_OTHER,
};

struct tally {
	pid_t pid;
	enum owner owner;
	char name[64];
	bool timed;
	double jobs, peak_vram_bytes, peak_system_bytes;
	uint64_t engine_ns[GPUBUSY_MAX_ENGINES], last_ns[GPUBUSY_MAX_ENGINES];
};

/* One GPU over the run. */
struct summary {
	struct summary *next;
	struct gpubusy_gpu *gpu;
	int locked_mhz;			/* or 0 */
	uint64_t measured_at_exit_ns;
	double sums[USUAL_SENSORS], peaks[USUAL_SENSORS];
	unsigned int samples[USUAL_SENSORS];
	void *tallies_by_pid;		/* a tsearch() tree */
	struct tally **tallies;
	size_t tally_count;
};

struct run {
	char **command;
	pid_t pid;
	int exit_status;
	uint64_t elapsed_ns;
	struct summary *summaries;
};

/* stat-lock.c: exits on failure, with nothing left locked. */
void lock_clocks(const struct run *run, unsigned int mhz);
void restore_clocks(void);

/* stat-summary.c */
void print_summary_text(FILE *file, const struct run *run);
void print_summary_json(FILE *file, const struct run *run);

#endif
