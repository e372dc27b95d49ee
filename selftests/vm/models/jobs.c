// SPDX-License-Identifier: GPL-2.0-only
/* Times each engine's job on the host's clock, and adds up how long the engine worked. */
#include "server.h"

bool hanging;

static struct engine {
	uint64_t job_end;	/* 0 with no job */
	bool bypass;
	uint64_t counted_to, busy_ns;
} engines[MAX_ENGINES];

/* Comes before each change to an engine. */
static struct engine *account(int index)
{
	struct engine *engine = &engines[index];
	uint64_t t = now();

	if (engine->job_end || engine->bypass)
		engine->busy_ns += t - engine->counted_to;
	engine->counted_to = t;
	return engine;
}

void job_start(int engine, uint64_t address)
{
	if (address - JOB_BASE >= JOB_SPAN)
		return;
	account(engine)->job_end = now() + job_length_us(address - JOB_BASE) * 1000;
	truth[JOBS]++;
}

void job_cancel(int engine)
{
	if (engines[engine].job_end)
		hanging = false;
	account(engine)->job_end = 0;
}

bool job_running(int engine)
{
	if (engines[engine].job_end && !hanging && now() >= engines[engine].job_end)
		account(engine)->job_end = 0;
	return engines[engine].job_end;
}

void set_bypass(bool on)
{
	account(0)->bypass = on;
}

bool engine_busy(int engine)
{
	return job_running(engine) || engines[engine].bypass;
}

uint64_t engine_busy_ns(int engine)
{
	return account(engine)->busy_ns;
}

uint64_t ns_to_next_job_end(uint64_t at_most)
{
	uint64_t t = now(), wait = at_most;

	for (struct engine *e = engines; e < engines + MAX_ENGINES && !hanging; e++)
		if (e->job_end && e->job_end < t + wait)
			wait = e->job_end > t ? e->job_end - t : 0;
	return wait;
}
