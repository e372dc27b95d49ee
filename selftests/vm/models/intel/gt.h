/* SPDX-License-Identifier: GPL-2.0-only */
/* What the Intel models share. Names of registers are the i915 driver's. */
#ifndef INTEL_GT_H
#define INTEL_GT_H

#include "../device.h"

#define REG(offset)	(gt_registers[(offset) / 4])

/* From an engine's base. */
enum {
	RING_TAIL = 0x30,
	RING_HEAD = 0x34,
	RING_START = 0x38,
	RING_CTL = 0x3c,
	RING_INSTDONE = 0x6c,
	RING_MI_MODE = 0x9c,
	RING_IMR = 0xa8,
	RING_INSTPM = 0xc0,
	RING_RESET_CTL = 0xd0,
	RING_PP_DIR_BASE = 0x228,
	RING_TIMESTAMP = 0x358,
};

enum {
	GDRST = 0x941c,
	RPNSWREQ = 0xa008,
	RC_CONTROL = 0xa090,
	GUC_STATUS = 0xc000,
	RP_STATE_CAP = 0x145998,
};

#define TICK_MHZ			12	/* half of the crystal */
#define USER_INTERRUPT			(1 << 0)
#define CONTEXT_SWITCH_INTERRUPT	(1 << 8)

struct power_well {
	uint32_t request, ack;
};

struct engine {
	uint32_t base;
	uint32_t status_page;		/* the register that holds its address */
	uint32_t reset_bit;		/* in GDRST */
	int well;
	uint32_t irq_bank, irq_bit;
	uint32_t class, instance, logical_instance;	/* from Gen11 */

	uint32_t start, control, head, tail;	/* the ring that is loaded */
	uint32_t waits;
	uint64_t page_tables;
	uint64_t port[2], queued[2];	/* context descriptors */
	uint32_t port_writes, csb, loaded_at;
	bool preempt;
};

#define ENGINE(registers, page, reset, power_well, bank, bit, ...) {		\
	.base = registers, .status_page = page, .reset_bit = reset,		\
	.well = power_well, .irq_bank = bank, .irq_bit = bit, __VA_ARGS__	\
}

struct platform {
	int gen;
	struct engine *engines;		/* ends with a base of 0; the index is the truth's */
	const struct power_well *wells;	/* ends with a request of 0 */
	uint32_t working_units;		/* the bits of INSTDONE that a render job clears */
	uint32_t request_shift, frequency, frequency_shift;
	void (*interrupt)(struct engine *engine, uint32_t cause);
	/* These see an access first, and return whether it was theirs. */
	bool (*read)(uint32_t offset, uint32_t *value);
	bool (*write)(uint32_t offset, uint32_t value);
};

extern const struct platform *platform;
extern uint32_t *gt_registers;
extern struct chip sandybridge, haswell, skylake, tigerlake;

#define for_each_engine(e) for (struct engine *e = platform->engines; e->base; e++)

/* A chip whose BAR 0 is half registers and half page table. */
#define INTEL_CHIP(chip_name, device, bar_mb, start) {				\
	.name = chip_name,							\
	.pci_id = (device) << 16 | 0x8086u,					\
	.bars[0] = { (bar_mb) * MB, (bar_mb) * MB / 2, 0x4 },			\
	.bars[2] = { 256 * MB, 0, 0xc },					\
	.power_on = start,							\
	.read = gt_read,							\
	.write = gt_write,							\
	.run = gt_run,								\
	.is_status = gt_is_status,						\
	.awake = gt_awake,							\
}

void gt_power_on(const struct platform *chip_platform);
uint32_t gt_read(uint32_t offset);
void gt_write(uint32_t offset, uint32_t value);
void gt_run(void);
bool gt_awake(void);
bool gt_is_status(uint32_t offset);
uint32_t timestamp(void);
uint32_t *ggtt(uint32_t address);
uint32_t *ppgtt(const struct engine *engine, uint64_t address);

bool engine_in_job(const struct engine *engine);
void engine_execute_command(struct engine *engine);

void display_fuse_off(void);
bool display_write(uint32_t offset, uint32_t value);

bool context_has_work(uint64_t descriptor);
void engine_switch_context(struct engine *engine, uint64_t descriptor);
void execlists_run(struct engine *engine);
bool execlists_write(struct engine *engine, uint32_t reg, uint32_t value);

void guc_reset(void);
bool guc_running(void);
void guc_run(struct engine *engine);
bool guc_read(uint32_t offset, uint32_t *value);
bool guc_write(uint32_t offset, uint32_t value);
void guc_interrupt(void);

#endif
