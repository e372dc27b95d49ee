/* SPDX-License-Identifier: GPL-2.0-only */
/* What a chip model gives the vfio-user server, and what it may call. */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdbool.h>
#include <stdint.h>

#include "truth.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

struct bar {
	uint64_t size;
	uint64_t trapped;	/* this many leading bytes are registers, the rest memory */
	uint32_t flags;
	uint8_t *memory;
};

struct chip {
	const char *name;
	uint32_t pci_id;
	struct bar bars[6];
	void (*power_on)(void);	/* from any state, with the registers cleared */
	uint32_t (*read)(uint32_t offset);
	void (*write)(uint32_t offset, uint32_t value);
	void (*run)(void);	/* executes commands until every engine is empty or in a job */
	bool (*awake)(void);

	/* The rest is optional. */
	bool (*is_status)(uint32_t offset);
	void (*write_config)(uint32_t offset, uint32_t value);
	void (*write_doorbell)(uint32_t offset, uint32_t value);
	uint32_t doorbell_bar;
	const void *data;
};

extern struct chip *const chips[];	/* of the family that is linked in; ends with NULL */
extern struct chip *served;
extern uint32_t truth[TRUTH_WORDS];
extern uint8_t config[256];

uint64_t now(void);
uint64_t asleep_ns(void);
uint32_t *guest_memory(uint64_t address);
void send_msi(void);

extern bool hanging;
void job_start(int engine, uint64_t address);
void job_cancel(int engine);
bool job_running(int engine);

/* These two also count work that bypasses the rings, which runs on engine 0. */
bool engine_busy(int engine);
uint64_t engine_busy_ns(int engine);

#endif
