// SPDX-License-Identifier: GPL-2.0-only
/* An engine's command streamer: it writes the driver's fences, interrupts, and starts jobs. */
#include "batch.h"
#include "gt.h"

enum {
	MI_USER_INTERRUPT = 0x02,
	MI_FIRST_WITH_LENGTH = 0x10,
	MI_STORE_DWORD_IMM = 0x20,
	MI_STORE_DWORD_INDEX = 0x21,
	MI_LOAD_REGISTER_IMM = 0x22,
	MI_FLUSH_DW = 0x26,
	MI_BATCH_BUFFER_START = 0x31,
	PIPE_CONTROL = 0x7a00 >> 7,
};

#define BATCH_PPGTT	(1 << 8)
#define POST_SYNC_WRITE	(1 << 14)
#define STORE_INDEX	(1 << 21)
#define USE_GGTT	(1 << 22)

bool engine_in_job(const struct engine *engine)
{
	return job_running(engine - platform->engines);
}

static void start_batch(struct engine *engine, const uint32_t *command)
{
	uint64_t address = command[1] | (platform->gen >= 8 ? (uint64_t)command[2] << 32 : 0);
	const struct batch *batch =
		(void *)(command[0] & BATCH_PPGTT ? ppgtt(engine, address) : ggtt(address));

	if (batch->mark != BATCH_MARK)
		return;
	engine->waits = batch->waits;
	job_start(engine - platform->engines, JOB_BASE + JOB_STEP * batch->length);
}

/* With execlists an index is into the context's own page, which nothing here reads. */
static void store_at_index(const struct engine *engine, uint32_t offset, uint32_t value)
{
	if (platform->gen < 8)
		*ggtt(REG(engine->status_page) + offset) = value;
}

static uint32_t command_words(uint32_t header)
{
	uint32_t opcode = header >> 23;

	if (opcode < MI_FIRST_WITH_LENGTH)
		return 1;
	return (header & (opcode == MI_LOAD_REGISTER_IMM || header >> 29 ? 0xff : 0x3f)) + 2;
}

void engine_execute_command(struct engine *engine)
{
	uint32_t size = (engine->control & 0x1ff000) + 4096, command[5];
	int wide = platform->gen >= 8;		/* an address takes two words */

	for (int i = 0; i < 5; i++)
		command[i] = *ggtt(engine->start + (engine->head + 4 * i) % size);
	engine->head = (engine->head + 4 * command_words(command[0])) % size;

	switch (command[0] >> 23) {
	case MI_USER_INTERRUPT:
		platform->interrupt(engine, USER_INTERRUPT);
		break;
	case MI_STORE_DWORD_IMM:
		if (command[0] & USE_GGTT)
			*ggtt(command[2 - wide]) = command[3];
		break;
	case MI_STORE_DWORD_INDEX:
		store_at_index(engine, command[1], command[2]);
		break;
	case MI_FLUSH_DW:
		if (!(command[0] & POST_SYNC_WRITE))
			break;
		if (command[0] & STORE_INDEX)
			store_at_index(engine, command[1] & ~7u, command[2 + wide]);
		else
			*ggtt(command[1] & ~7u) = command[2 + wide];
		break;
	case PIPE_CONTROL:
		if (command[1] & POST_SYNC_WRITE && !(command[1] & STORE_INDEX))
			*ggtt(command[2] & ~7u) = command[3 + wide];
		break;
	case MI_BATCH_BUFFER_START:
		start_batch(engine, command);
		break;
	}
}
