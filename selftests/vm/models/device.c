// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs one chip model as a PCI device for QEMU, and counts its register accesses.
 *
 * usage: FAMILY CHIP SOCKET
 */
#include <err.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <time.h>

#include "server.h"

#define LONGEST_WAIT_NS	100000000
#define LONGEST_POLL	200

struct chip *served;
bool unplugged;
static uint64_t awake_total, asleep_total;

uint64_t now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000000000ull + t.tv_nsec;
}

uint64_t asleep_ns(void)
{
	return asleep_total;
}

uint64_t awake_ns(void)
{
	return awake_total;
}

void advance(void)
{
	static uint64_t last;
	static bool awake;
	uint64_t t = now();

	if (last)
		*(awake ? &awake_total : &asleep_total) += t - last;
	last = t;
	if (!unplugged)
		served->run();
	awake = !unplugged && !in_d3() && served->awake();
}

/* The chip loses its power and its link, and later starts afresh. The truth BAR stays. */
void set_unplugged(bool on)
{
	unplugged = on;
	if (!on)
		return;
	for (struct bar *bar = served->bars; bar < served->bars + ARRAY_SIZE(served->bars); bar++)
		if (bar->trapped)
			memset(bar->memory, 0, bar->trapped);
	served->power_on();
}

static bool is_doorbell(uint32_t bar)
{
	return served->write_doorbell && bar == served->doorbell_bar;
}

/* At a model's speed a driver would poll a dead chip for minutes, so a long poll ends with a 0. */
static uint32_t read_unplugged(uint32_t offset)
{
	static uint32_t polled, polls;

	polls = offset == polled ? polls + 1 : 0;
	polled = offset;
	return polls < LONGEST_POLL ? ~0u : 0;
}

static uint32_t read_register(uint32_t offset)
{
	if (unplugged)
		return read_unplugged(offset);
	if (!in_d3())
		return with_faults(offset, served->read(offset));
	truth[READS_IN_D3]++;
	return ~0u;
}

static uint32_t read_word(uint32_t bar, uint32_t offset)
{
	uint32_t forbidden = forbidden_reads(), value;

	if (bar == TRUTH_BAR)
		return truth_read(offset / 4);
	if (is_doorbell(bar))
		return 0;
	truth[READS]++;
	value = read_register(offset);
	if (served->is_status && served->is_status(offset)) {
		truth[STATUS_READS]++;
		truth[FORBIDDEN_STATUS_READS] += forbidden_reads() - forbidden;
	}
	return value;
}

static void write_word(uint32_t bar, uint32_t offset, uint32_t value)
{
	if (bar == TRUTH_BAR) {
		control_write(offset / 4, value);
		return;
	}
	truth[WRITES]++;
	if (!unplugged)
		(is_doorbell(bar) ? served->write_doorbell : served->write)(offset, value);
}

void bar_read(uint32_t bar, uint32_t offset, uint8_t *data, uint32_t size)
{
	for (uint32_t i = 0; i < size; i += 4) {
		uint32_t value = read_word(bar, (offset + i) & ~3u) >> 8 * (offset & 3);

		memcpy(data + i, &value, MIN(size - i, 4));
	}
}

void bar_write(uint32_t bar, uint32_t offset, const uint8_t *data, uint32_t size)
{
	for (uint32_t i = 0; i < size; i += 4) {
		uint32_t value = 0;

		memcpy(&value, data + i, MIN(size - i, 4));
		write_word(bar, (offset + i) & ~3u, value);
	}
}

int main(int argc, char **argv)
{
	struct pollfd peer = { .events = POLLIN };
	struct timespec wait = { 0 };

	for (int i = 0; argc == 3 && chips[i]; i++)
		if (!strcmp(argv[1], chips[i]->name))
			served = chips[i];
	if (!served)
		errx(2, "usage: FAMILY CHIP SOCKET");
	pci_init();
	served->power_on();
	prctl(PR_SET_TIMERSLACK, 1);
	peer.fd = vfio_user_accept(argv[2]);
	do {
		advance();
		wait.tv_nsec = ns_to_next_job_end(LONGEST_WAIT_NS);
	} while (ppoll(&peer, 1, &wait, NULL) <= 0 || vfio_user_serve(peer.fd));
	return 0;
}
