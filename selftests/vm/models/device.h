/* SPDX-License-Identifier: GPL-2.0-only */
/* What a chip model gives the vfio-user server, and what it may call. */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdbool.h>
#include <stdint.h>

#define MB		(1u << 20)
#define MAX_ENGINES	4

/* A user job whose GPU address is JOB_BASE + JOB_STEP * N runs for N microseconds. */
#define JOB_BASE	(1ull << 32)
#define JOB_STEP	32
#define JOB_SPAN	(16 * MB)

/* BAR 4, which real chips lack, holds the truth as 32-bit words that wrap. */
enum truth { NOW_US, BUSY_US /* one an engine */, JOBS = BUSY_US + MAX_ENGINES, READS, WRITES,
	     READS_IN_D3, READS_UNPOWERED, D3_ENTRIES, AWAKE_US, TRUTH_WORDS };

struct chip {
	const char *name;
	uint32_t pci_id;
	struct bar {
		uint64_t size;
		uint64_t trapped;	/* this many leading bytes are registers, the rest memory */
		uint32_t flags;
		uint8_t *memory;
	} bars[6];
	void (*power_on)(void);
	uint32_t (*read)(uint32_t offset);
	void (*write)(uint32_t offset, uint32_t value);
	void (*run)(void);		/* executes commands until every engine is empty or in a job */
	bool (*awake)(void);
};

extern struct chip *const chips[];	/* of the family that is linked in; ends with NULL */
extern uint32_t truth[TRUTH_WORDS];
extern uint8_t config[256];

uint64_t now(void);
uint64_t asleep_ns(void);
uint32_t *guest_memory(uint64_t address);
void send_msi(void);

void job_start(int engine, uint64_t address);
void job_cancel(int engine);
bool job_running(int engine);

#endif
