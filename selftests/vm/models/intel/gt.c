// SPDX-License-Identifier: GPL-2.0-only
/* The registers that every Intel model has: power wells, engine status, clocks and reset. */
#include <stddef.h>

#include "batch.h"
#include "gt.h"

enum {
	SC_INSTDONE = 0x7100,
	FORCEWAKE = 0xa18c,
	GTFIFOCTL = 0x120008,
	GT_GFX_RC6 = 0x138108,
	PCODE_MAILBOX = 0x138124,
};

#define GMCH_CTRL	0x50
#define GRDOM_FULL	(1 << 0)
#define GEN11_GRDOM_GUC	(1 << 3)
#define RING_VALID	(1 << 0)
#define MODE_IDLE	(1 << 9)
#define RC6_UNIT_NS	1280

/* Real chips have units that never say "done", so each model has one: bit 15 of INSTDONE. */
#define STUCK_UNIT	(1 << 15)

struct chip *const chips[] = { &sandybridge, &haswell, &skylake, &tigerlake, NULL };
const struct platform *platform;
uint32_t *gt_registers;

uint32_t timestamp(void)
{
	return now() * TICK_MHZ / 1000;
}

static bool has_work(const struct engine *engine)
{
	return engine_in_job(engine) || engine->port[0] || engine->head != engine->tail;
}

/* A power well is up while one of its engines works, forcewake is held, or RC6 is off. */
static bool powered(int well)
{
	for_each_engine(engine)
		if (engine->well == well && has_work(engine))
			return true;
	return REG(platform->wells[well].ack) || !REG(RC_CONTROL);
}

bool gt_awake(void)
{
	for (int well = 0; platform->wells[well].request; well++)
		if (powered(well))
			return true;
	return false;
}

void gt_run(void)
{
	for_each_engine(engine) {
		if (guc_running())
			guc_run(engine);
		else if (platform->gen >= 8)
			execlists_run(engine);
		else
			while (engine->control & RING_VALID && engine->head != engine->tail &&
			       !engine_in_job(engine))
				engine_execute_command(engine);
	}
}

static uint32_t read_engine(const struct engine *engine, uint32_t offset)
{
	uint32_t waits = engine_in_job(engine) ? engine->waits : 0;
	bool working = has_work(engine) && !waits;

	/* This does no harm: the driver's own sampler counts on it. */
	if (!powered(engine->well))
		return 0;
	if (offset == SC_INSTDONE)
		return working ? ~0x3u : ~0u;			/* SVL and WMFE */
	switch (offset - engine->base) {
	case RING_TAIL:
		return engine->tail;
	case RING_HEAD:
		return engine->head;
	case RING_CTL:
		return engine->control | waits;
	case RING_INSTDONE:
		return ~(1 | STUCK_UNIT | (working ? platform->working_units : 0));
	case RING_MI_MODE:					/* a waiting engine says idle */
		return working ? 0 : MODE_IDLE;
	case RING_INSTPM:					/* flushes end at once */
		return 0;
	case RING_RESET_CTL:					/* asked for, so ready */
		return REG(offset) & 1 ? 3 : 0;
	case RING_TIMESTAMP:
		return timestamp();
	}
	return REG(offset);
}

static struct engine *engine_at(uint32_t offset)
{
	if (offset == SC_INSTDONE)
		return platform->engines;
	for_each_engine(engine)
		if (offset - engine->base < 0x800)
			return engine;
	return NULL;
}

/* The driver polls RING_CTL and RING_MI_MODE too, but only on an engine that it has woken. */
bool gt_is_status(uint32_t offset)
{
	const struct engine *engine = engine_at(offset);
	uint32_t reg = engine ? offset - engine->base : 0;

	return reg == RING_TAIL || reg == RING_HEAD || reg == RING_CTL || reg == RING_INSTDONE ||
	       reg == RING_MI_MODE || offset == SC_INSTDONE;
}

uint32_t gt_read(uint32_t offset)
{
	struct engine *engine = engine_at(offset);
	uint32_t value;

	if (platform->read && platform->read(offset, &value))
		return value;
	if (engine)
		return read_engine(engine, offset);
	if (offset == platform->frequency)			/* the clock follows the request */
		return REG(RPNSWREQ) >> platform->request_shift << platform->frequency_shift;
	switch (offset) {
	case GT_GFX_RC6:
		return asleep_ns() / RC6_UNIT_NS;
	case GTFIFOCTL:						/* free entries */
		return 0x7f;
	case GDRST:						/* resets and mail end at once */
	case PCODE_MAILBOX:
		return 0;
	}
	return REG(offset);
}

/* The high half says which bits of the low half to change. */
static void write_masked(uint32_t offset, uint32_t value)
{
	REG(offset) = (REG(offset) & ~(value >> 16)) | (value & (value >> 16));
}

static bool write_engine(struct engine *engine, uint32_t reg, uint32_t value)
{
	if (reg == RING_RESET_CTL) {
		write_masked(engine->base + reg, value);
		return true;
	}
	if (platform->gen >= 8)
		return execlists_write(engine, reg, value);
	if (reg == RING_TAIL)
		engine->tail = value;
	else if (reg == RING_HEAD)
		engine->head = value;
	else if (reg == RING_START)
		engine->start = value;
	else if (reg == RING_CTL)
		engine->control = value;
	return false;
}

static void reset_engines(uint32_t domains)
{
	if (domains & (GRDOM_FULL | GEN11_GRDOM_GUC))
		guc_reset();
	for_each_engine(engine) {
		if (!(domains & (GRDOM_FULL | engine->reset_bit)))
			continue;
		job_cancel(engine - platform->engines);
		engine->port[0] = 0;
		engine->port[1] = 0;
		engine->head = 0;
		engine->tail = 0;
		engine->control = platform->gen >= 8 ? RING_VALID : 0;
		engine->preempt = false;
	}
}

void gt_write(uint32_t offset, uint32_t value)
{
	struct engine *engine = engine_at(offset);

	if (platform->write(offset, value))
		return;
	if (engine && write_engine(engine, offset - engine->base, value))
		return;
	for (const struct power_well *well = platform->wells; well->request; well++)
		if (offset == well->request)
			write_masked(well->ack, offset == FORCEWAKE ? 1 << 16 | value : value);
	if (offset == GDRST) {
		truth[RESETS]++;
		reset_engines(value);
	}
	REG(offset) = value;
}

void gt_power_on(const struct platform *chip_platform)
{
	platform = chip_platform;
	gt_registers = (uint32_t *)served->bars[0].memory;
	/* A page table of 8 MB or 2 MB, and no stolen memory. */
	*(uint16_t *)&config[GMCH_CTRL] = platform->gen >= 8 ? 3 << 6 : 2 << 8;
	reset_engines(GRDOM_FULL);
	REG(RP_STATE_CAP) = 7 << 16 | 7 << 8 | 23;		/* 350 to 1150 MHz */
}
