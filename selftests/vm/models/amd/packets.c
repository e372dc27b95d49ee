// SPDX-License-Identifier: GPL-2.0-only
/* The PM4 and SDMA packets that the drivers emit. Those that change nothing here are skipped. */
#include <string.h>
#include <sys/param.h>

#include "gcn.h"

enum pm4_opcode {
	WRITE_DATA = 0x37, MEM_SEMAPHORE = 0x39, INDIRECT_BUFFER = 0x3f, EVENT_WRITE_EOP = 0x47,
	RELEASE_MEM = 0x49, SET_UCONFIG_REG = 0x79,
};

enum sdma_opcode {
	NOP, COPY, WRITE, INDIRECT = 4, FENCE, TRAP, SEMAPHORE, POLL_REGMEM, FILL = 11,
	GENERATE_PTES, SRBM_WRITE = 14,
};

#define UCONFIG_BASE	0xc000
#define STALLED		0	/* in place of a packet's length */

static uint32_t word(const struct cursor *c, uint32_t n)
{
	return *generation()->memory(c->base + 4ull * ((c->position + n) & c->mask));
}

static uint64_t address_at(const struct cursor *c, uint32_t n)
{
	return address_of(word(c, n), word(c, n + 1));
}

static void store(uint64_t address, uint32_t value)
{
	__atomic_store_n(generation()->memory(address), value, __ATOMIC_RELEASE);
}

static void store_words(const struct cursor *c, uint64_t address, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		store(address + 4ull * i, word(c, 4 + i));
}

static void set_register(uint32_t index, uint32_t value)
{
	if (index < served->bars[REGISTER_BAR].size / 4)
		REG(index) = value;
}

static bool pass_semaphore(uint64_t address, bool signal)
{
	uint32_t *count = generation()->memory(address);

	if (!signal && !*count)
		return false;
	*count += signal ? 1 : -1;
	return true;
}

/* radeon picks a job's address itself, so there the buffer holds the one that gives the length. */
static void start_user_job(int ring, uint64_t address, uint32_t vmid)
{
	if (address < JOB_BASE && generation()->user_memory) {
		const uint32_t *nop = generation()->user_memory(vmid, address);

		address = address_of(nop[1], nop[2]);
	}
	job_start(ring, address);
}

static void run_indirect(const struct cursor *c, uint32_t dwords, uint32_t vmid)
{
	struct cursor buffer = { c->ring, c->queue, address_at(c, 1), 0, ~0u };

	if (vmid) {
		start_user_job(c->ring, buffer.base, vmid);
		return;
	}
	while (buffer.position < dwords && execute_packet(&buffer))
		;
}

static void write_data(const struct cursor *c, uint32_t count)
{
	bool to_memory = word(c, 1) & 0xf00;

	if (to_memory)
		store_words(c, address_at(c, 2), count);
	else
		set_register(word(c, 2), word(c, 4));
}

static void end_of_pipe(const struct cursor *c, uint32_t select, uint64_t address, uint32_t value)
{
	if (select >> 29)
		store(address, value);
	if (select >> 24 & 3)
		generation()->interrupt(c->ring, c->queue);
}

static uint32_t execute_pm4(const struct cursor *c)
{
	uint32_t header = word(c, 0), count = header >> 16 & 0x3fff;

	if (header >> 30 != 3 || count == 0x3fff)
		return 1;
	switch (header >> 8 & 0xff) {
	case WRITE_DATA:
		write_data(c, count - 2);
		break;
	case MEM_SEMAPHORE:
		if (!pass_semaphore(address_at(c, 1), word(c, 2) >> 29 == 6))
			return STALLED;
		break;
	case INDIRECT_BUFFER:
		run_indirect(c, word(c, 3) & 0xfffff, word(c, 3) >> 24 & 0xf);
		break;
	case EVENT_WRITE_EOP:
		end_of_pipe(c, word(c, 3), address_at(c, 2), word(c, 4));
		break;
	case RELEASE_MEM:
		end_of_pipe(c, word(c, 2), address_at(c, 3), word(c, 5));
		break;
	case SET_UCONFIG_REG:
		set_register(UCONFIG_BASE + (word(c, 1) & 0x3fff), word(c, 2));
		break;
	}
	return count + 2;
}

static uint32_t sdma_count(const struct cursor *c, uint32_t n)
{
	return (word(c, n) & 0x3fffff) + generation()->soc15;
}

static void copy(uint64_t to, uint64_t from, uint64_t bytes)
{
	while (bytes) {
		uint64_t part = PAGE_SIZE - MAX(to % PAGE_SIZE, from % PAGE_SIZE);

		part = MIN(part, bytes);
		memmove(generation()->memory(to), generation()->memory(from), part);
		to += part;
		from += part;
		bytes -= part;
	}
}

static void fill(uint64_t to, uint32_t value, uint32_t bytes)
{
	uint32_t *target = NULL;

	for (uint64_t at = to; at < to + bytes; at += 4) {
		if (!target || !(at % PAGE_SIZE))
			target = generation()->memory(at);
		*target++ = value;
	}
}

static void generate_ptes(const struct cursor *c)
{
	uint64_t to = address_at(c, 1), page = address_at(c, 5);
	uint32_t flags = word(c, 3), high_flags = word(c, 4), step = word(c, 7);

	for (uint32_t n = sdma_count(c, 9); n; n--, to += 8, page += step) {
		store(to, page | flags);
		store(to + 4, page >> 32 | high_flags);
	}
}

static uint32_t execute_sdma(const struct cursor *c)
{
	uint32_t header = word(c, 0);

	switch (header & 0xff) {
	case NOP:
		return 1 + (header >> 16 & 0x3fff);
	case COPY:
		copy(address_at(c, 5), address_at(c, 3), sdma_count(c, 1));
		return 7;
	case WRITE:
		store_words(c, address_at(c, 1), sdma_count(c, 3));
		return 4 + sdma_count(c, 3);
	case INDIRECT:
		run_indirect(c, word(c, 3), header >> 16 & 0xf);
		return generation()->soc15 ? 6 : 4;
	case FENCE:
		store(address_at(c, 1), word(c, 3));
		return 4;
	case TRAP:
		generation()->interrupt(c->ring, 0);
		return generation()->soc15 ? 2 : 1;
	case SEMAPHORE:
		return pass_semaphore(address_at(c, 1), header >> 30 & 1) ? 3 : STALLED;
	case POLL_REGMEM:
		return 6;
	case FILL:
		fill(address_at(c, 1), word(c, 3), sdma_count(c, 4));
		return 5;
	case GENERATE_PTES:
		generate_ptes(c);
		return 10;
	case SRBM_WRITE:
		set_register(word(c, 1), word(c, 2));
		return 3;
	}
	return 1;
}

/* Returns false if the packet has to wait. */
bool execute_packet(struct cursor *cursor)
{
	uint32_t length = is_sdma(cursor->ring) ? execute_sdma(cursor) : execute_pm4(cursor);

	cursor->position += length;
	return length != STALLED;
}
