// SPDX-License-Identifier: GPL-2.0-only
/* Execlists, from Gen8: the driver hands an engine two contexts, and hears of each switch. */
#include <string.h>

#include "gt.h"

enum {
	RING_ELSP = 0x230,
	RING_CONTEXT_STATUS_PTR = 0x3a0,
	RING_EXECLIST_SQ_CONTENTS = 0x510,
	RING_EXECLIST_CONTROL = 0x550,
};

/* Words of a context's register image. */
enum {
	CTX_HEAD = 0x05,
	CTX_TAIL = 0x07,
	CTX_START = 0x09,
	CTX_CTL = 0x0b,
	CTX_TIMESTAMP = 0x23,
	CTX_PDP0_UDW = 0x31,
	CTX_PDP0_LDW = 0x33,
};

/* Gen8's status bits. */
enum {
	IDLE_ACTIVE = 1 << 0,
	PREEMPTED = 1 << 1,
	ELEMENT_SWITCH = 1 << 2,
	ACTIVE_IDLE = 1 << 3,
	COMPLETE = 1 << 4,
	LITE_RESTORE = 1 << 15,
};

#define CONTEXT_ADDRESS		0xfffff000
#define CSB_FIRST_WORD		0x10
#define GEN12_NO_CONTEXT	0x7ff

static uint32_t *image(uint64_t descriptor)
{
	return ggtt((descriptor & CONTEXT_ADDRESS) + 4096);
}

static uint32_t gen12_context_id(uint64_t descriptor)
{
	return (descriptor ? descriptor >> 37 & 0x7ff : GEN12_NO_CONTEXT) << 15;
}

/* Adds the switch from that context to the one in port 0 to the context status buffer. */
static void report_switch(struct engine *engine, uint64_t from, uint32_t status)
{
	uint32_t *page = ggtt(REG(engine->status_page)), *entry;
	int entries = platform->gen >= 11 ? 12 : 6;

	engine->csb = (engine->csb + 1) % entries;
	entry = page + CSB_FIRST_WORD + 2 * engine->csb;
	if (platform->gen >= 12) {
		entry[0] = gen12_context_id(engine->port[0]) | !(status & COMPLETE);
		entry[1] = gen12_context_id(from);
	} else {
		entry[0] = status;
		entry[1] = (from ?: engine->port[0]) >> 32;
	}
	__atomic_store_n(&page[platform->gen >= 11 ? 0x2f : 0x1f], engine->csb, __ATOMIC_RELEASE);
	platform->interrupt(engine, CONTEXT_SWITCH_INTERRUPT);
}

bool context_has_work(uint64_t descriptor)
{
	return image(descriptor)[CTX_HEAD] != image(descriptor)[CTX_TAIL];
}

/* Saves the context in port 0, and loads this one, if any. */
void engine_switch_context(struct engine *engine, uint64_t descriptor)
{
	const uint32_t *context = image(descriptor);
	uint32_t tick = timestamp();

	if (engine->port[0]) {
		image(engine->port[0])[CTX_HEAD] = engine->head;
		image(engine->port[0])[CTX_TIMESTAMP] += tick - engine->loaded_at;
	}
	engine->loaded_at = tick;
	engine->port[0] = descriptor;
	if (!descriptor)
		return;
	engine->head = context[CTX_HEAD] & 0x1ffffc;
	engine->tail = context[CTX_TAIL] & 0x1ffff8;
	engine->start = context[CTX_START];
	engine->control = context[CTX_CTL];
	engine->page_tables = (uint64_t)context[CTX_PDP0_UDW] << 32 | context[CTX_PDP0_LDW];
}

static void switch_to(struct engine *engine, uint64_t first, uint64_t second, uint32_t status)
{
	uint64_t from = engine->port[0];

	engine_switch_context(engine, first);
	engine->port[1] = second;
	report_switch(engine, from, status);
}

void execlists_run(struct engine *engine)
{
	while (engine->port[0] && !engine_in_job(engine)) {
		if (engine->preempt) {
			engine->preempt = false;
			switch_to(engine, engine->queued[0], engine->queued[1], PREEMPTED);
		} else if (engine->head != engine->tail) {
			engine_execute_command(engine);
		} else {
			switch_to(engine, engine->port[1], 0,
				  COMPLETE | (engine->port[1] ? ELEMENT_SWITCH : ACTIVE_IDLE));
		}
	}
}

static void submit(struct engine *engine)
{
	if (!engine->port[0])
		switch_to(engine, engine->queued[0], engine->queued[1], IDLE_ACTIVE);
	else if (!((engine->port[0] ^ engine->queued[0]) & CONTEXT_ADDRESS))
		switch_to(engine, engine->queued[0], engine->queued[1], PREEMPTED | LITE_RESTORE);
	else
		engine->preempt = true;		/* when the job ends */
}

bool execlists_write(struct engine *engine, uint32_t reg, uint32_t value)
{
	switch (reg) {
	case RING_ELSP:				/* four words, from the highest */
		((uint32_t *)engine->queued)[3 - engine->port_writes++ % 4] = value;
		if (!(engine->port_writes % 4))
			submit(engine);
		return true;
	case RING_EXECLIST_CONTROL:
		memcpy(engine->queued, &REG(engine->base + RING_EXECLIST_SQ_CONTENTS),
		       sizeof(engine->queued));
		submit(engine);
		return true;
	case RING_CONTEXT_STATUS_PTR:
		engine->csb = value & 0xf;
		break;
	}
	return false;
}
