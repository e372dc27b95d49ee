// SPDX-License-Identifier: GPL-2.0-only
/* The truth BAR: counters for gpu-truth to read, and faults for gpu-control to inject. */
#include <string.h>

#include "server.h"

uint32_t truth[TRUTH_WORDS];

static struct hold {
	uint32_t offset, value;
} holds[MAX_HOLDS];
static uint32_t hold_count, next_hold_offset;
static bool all_ones, msi_waits;

/* A chip that does not answer does not interrupt either. i915 would crash if it did. */
void send_msi(void)
{
	msi_waits = all_ones;
	if (!all_ones)
		write_msi();
}

uint32_t forbidden_reads(void)
{
	return truth[READS_IN_D3] + truth[READS_UNPOWERED] + truth[READS_IN_RESET];
}

static void update_truth(void)
{
	truth[NOW_US] = (awake_ns() + asleep_ns()) / 1000;
	truth[AWAKE_US] = awake_ns() / 1000;
	for (int engine = 0; engine < MAX_ENGINES; engine++)
		truth[BUSY_US + engine] = engine_busy_ns(engine) / 1000;
	truth[FORBIDDEN_READS] = forbidden_reads();
}

uint32_t truth_read(uint32_t word)
{
	static uint32_t latched[TRUTH_WORDS];

	if (word == NOW_US) {
		update_truth();
		memcpy(latched, truth, sizeof(latched));
	}
	if (word == HOLD_COUNT)
		return hold_count;
	return word < TRUTH_WORDS ? latched[word] : 0;
}

static struct hold *find_hold(uint32_t offset)
{
	for (uint32_t i = 0; i < hold_count; i++)
		if (holds[i].offset == offset)
			return &holds[i];
	return NULL;
}

static void add_hold(uint32_t offset, uint32_t value)
{
	struct hold *hold = find_hold(offset);

	if (!hold && hold_count < MAX_HOLDS)
		hold = &holds[hold_count++];
	if (hold)
		*hold = (struct hold){ offset, value };
}

void control_write(uint32_t word, uint32_t value)
{
	switch (word) {
	case HOLD_OFFSET:
		next_hold_offset = value;
		break;
	case HOLD_VALUE:
		add_hold(next_hold_offset, value);
		break;
	case HOLD_COUNT:
		hold_count = 0;
		break;
	case ALL_ONES:
		all_ones = value;
		if (msi_waits)
			send_msi();
		break;
	case HANG:
		hanging = value;
		break;
	case BYPASS:
		set_bypass(value);
		break;
	case UNPLUG:
		set_unplugged(value);
		break;
	}
}

uint32_t with_faults(uint32_t offset, uint32_t value)
{
	struct hold *hold = find_hold(offset);

	if (all_ones)
		return ~0u;
	return hold ? hold->value : value;
}
