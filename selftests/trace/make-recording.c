// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a large made-up recording to standard output, through the tool's own writer, and prints
 * what went into it. A job is three events, and a sample is one.
 *
 * usage: make-recording KIND EVENTS [PROCESSES]
 *   jobs     jobs alone, contending for four engines
 *   deep     the same, but a quarter of the jobs wait 10 s in a deep queue
 *   frames   100 kHz samples, and 5,000 jobs a second. While a job runs, each of 20 units is busy
 *            at random with a chance of its own, which no real GPU is so unkind as to do.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "tool.h"
#include "trace/writer.h"

#define ENGINES		4
#define UNITS		20
#define SAMPLE_NS	10000
#define BEGIN_NS	(1000 * NS_PER_S)

static struct writer *writer;
static unsigned int processes = 8;
static uint64_t jobs, samples, run_ns, busy_ns, sampled_ns;

void *must(void *allocated)
{
	if (!allocated)
		errx(1, "out of memory");
	return allocated;
}

static uint32_t below(uint32_t limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005 + 1442695040888963407;
	return (state >> 32) * limit >> 32;
}

static void describe(void)
{
	char name[32];

	write_info(writer, "", "");
	write_gpu(writer, &(struct gpu_description){ .card = "card0", .flags = GPU_HAS_JOBS });
	for (unsigned int i = 0; i < ENGINES + UNITS; i++) {
		snprintf(name, sizeof(name), i < ENGINES ? "engine%u" : "unit%u", i);
		write_counter(writer, 0, &(struct counter){
			.name = name,
			.kind = i < ENGINES ? GPUBUSY_ENGINE : GPUBUSY_UNIT,
			.word = i >= ENGINES,
			.mask = 1u << i,
		});
	}
	for (unsigned int i = 0; i < processes; i++) {
		snprintf(name, sizeof(name), "process%u", i);
		write_owner(writer, 1000 + i, name, 1, "/");
	}
}

static void plan_job(struct job *job, uint64_t longest_gap, uint64_t wait)
{
	job->start = job->end + (below(2) ? below(longest_gap) : 0);
	job->submit = job->start - wait - below(300000);
	job->end = job->start + 20000 + below(400000);
	job->owner = below(processes);
	job->context = ENGINES * job->owner + job->engine;
	job->seqno++;
}

/* A unit's chance is from 2 to 98%, most of them near the ends. */
static uint32_t draw_units(void)
{
	static const uint8_t chances[UNITS] = { 98, 98, 98, 97, 95, 95, 93, 90, 90, 85, 80, 70, 50,
						30, 15, 10, 5, 3, 2, 2 };
	uint32_t bits = 0;

	for (unsigned int i = 0; i < UNITS; i++)
		bits |= (below(100) < chances[i]) << (ENGINES + i);
	return bits;
}

static void sample_until(uint64_t end, const struct job *running)
{
	static struct sample sample = { .weight = SAMPLE_NS, .word_count = 2 };
	static uint64_t time = BEGIN_NS + SAMPLE_NS;

	for (; time < end; time += sample.weight) {
		sample.words[0] = 0;
		for (unsigned int i = 0; i < ENGINES; i++)
			sample.words[0] |= (time >= running[i].start) << i;
		sample.words[1] = sample.words[0] & 1 ? draw_units() : 0;
		write_sample(writer, 0, time, &sample);
		busy_ns += (sample.words[0] & 1) * sample.weight;
		sampled_ns += sample.weight;
		samples++;
		sample.weight = SAMPLE_NS / 2 + below(SAMPLE_NS);
	}
}

int main(int argc, char **argv)
{
	uint64_t time = BEGIN_NS, flushed = BEGIN_NS, events;
	struct job running[ENGINES] = {};
	bool deep, frames;

	if (argc < 3)
		errx(2, "usage: make-recording jobs|deep|frames EVENTS [PROCESSES]");
	deep = !strcmp(argv[1], "deep");
	frames = !strcmp(argv[1], "frames");
	events = atoll(argv[2]);
	processes = argc > 3 ? (unsigned int)atoi(argv[3]) : processes;
	writer = writer_new(STDOUT_FILENO);
	describe();
	write_clocks(writer, &(struct clocks){ time, time, time });
	for (unsigned int i = 0; i < ENGINES; i++) {
		running[i] = (struct job){ .engine = i, .end = time };
		plan_job(&running[i], 1, 0);
	}
	while (3 * jobs + samples < events) {
		struct job *job = running;

		for (unsigned int i = 1; i < ENGINES; i++)
			job = running[i].end < job->end ? &running[i] : job;
		time = job->end;
		if (frames)
			sample_until(time, running);
		write_job(writer, job);
		run_ns += job->end - job->start;
		jobs++;
		plan_job(job, job->engine && frames ? 10000000 : 200000,
			 deep && job->engine == 1 ? 10 * NS_PER_S : 0);
		if (time - flushed >= NS_PER_S / 2) {
			flushed = time;
			writer_flush(writer);
		}
	}
	write_clocks(writer, &(struct clocks){ time, time, time });
	errno = writer_finish(writer);
	if (errno)
		err(1, "standard output");
	fprintf(stderr, "jobs=%" PRIu64 " samples=%" PRIu64 " run_ms=%.3f busy=%.2f\n", jobs, samples,
		(double)run_ns / NS_PER_MS, 100.0 * busy_ns / MAX(sampled_ns, 1));
	writer_free(writer);
	return 0;
}
