// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a large made-up recording to standard output, through the tool's own writer, and prints
 * what went into it. A job is three events, and a sample is one.
 *
 * usage: make-recording KIND EVENTS [PROCESSES [GPUS [HZ]]]
 *   jobs     jobs alone, contending for four engines
 *   deep     the same, but a quarter of the jobs wait 10 s in a deep queue
 *   frames   100 kHz samples, and 5,000 jobs a second. While a job runs, each of 20 units is busy
 *            at random with a chance of its own, which no real GPU is so unkind as to do.
 *   games    the same units at 10 kHz, with 125 jobs and ten clock readings a second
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
#define BEGIN_NS	(1000 * NS_PER_S)
#define ROUND_NS	(100 * NS_PER_MS)

struct made_gpu {
	struct job running[ENGINES];
	struct sample sample;
	uint64_t sample_time;
};

static struct writer *writer;
static unsigned int processes = 8, gpus = 1, sample_ns, job_scale = 1;
static uint64_t events, jobs, samples, run_ns, busy_ns, sampled_ns;
static bool deep, games;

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

static void plan_job(struct job *job, uint64_t longest_gap, uint64_t wait)
{
	job->start = job->end + job_scale * (below(2) ? below(longest_gap) : 0);
	job->submit = job->start - wait - job_scale * below(300000);
	job->end = job->start + job_scale * (20000 + below(400000));
	job->owner = below(processes / gpus) * gpus + job->gpu;
	job->context = ENGINES * job->owner + job->engine;
	job->seqno++;
}

static void begin_gpu(struct made_gpu *gpu, unsigned int number)
{
	char name[32];

	snprintf(name, sizeof(name), "card%u", number);
	write_gpu(writer, &(struct gpu_description){ number, name, .flags = GPU_HAS_JOBS });
	for (unsigned int i = 0; i < ENGINES + UNITS; i++) {
		snprintf(name, sizeof(name), i < ENGINES ? "engine%u" : "unit%u", i);
		write_counter(writer, number, &(struct counter){
			.name = name,
			.kind = i < ENGINES ? GPUBUSY_ENGINE : GPUBUSY_UNIT,
			.word = i >= ENGINES,
			.mask = 1u << i,
		});
	}
	write_counter(writer, number, &(struct counter){ "core", .kind = GPUBUSY_FREQUENCY });
	gpu->sample = (struct sample){ .weight = sample_ns, .word_count = 2 };
	gpu->sample_time = BEGIN_NS + sample_ns;
	for (unsigned int i = 0; i < ENGINES; i++) {
		gpu->running[i] = (struct job){ .gpu = number, .engine = i, .end = BEGIN_NS };
		plan_job(&gpu->running[i], 1, 0);
	}
}

static void name_processes(void)
{
	char name[32];

	for (unsigned int i = 0; i < processes; i++) {
		snprintf(name, sizeof(name), "/process%u", i);
		write_owner(writer, 1000 + i, name + 1, 2 + i, name);
	}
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

static void sample_until(struct made_gpu *gpu, uint64_t end)
{
	struct sample *sample = &gpu->sample;

	for (; sample_ns && gpu->sample_time < end; gpu->sample_time += sample->weight) {
		sample->words[0] = 0;
		for (unsigned int i = 0; i < ENGINES; i++)
			sample->words[0] |= (gpu->sample_time >= gpu->running[i].start) << i;
		sample->words[1] = sample->words[0] & 1 ? draw_units() : 0;
		write_sample(writer, gpu->running->gpu, gpu->sample_time, sample);
		busy_ns += (sample->words[0] & 1) * sample->weight;
		sampled_ns += sample->weight;
		samples++;
		sample->weight = sample_ns / 2 + below(sample_ns);
	}
}

static bool is_enough(void)
{
	return 3 * jobs + samples >= events;
}

/* Returns the end of its last job, or 0. */
static uint64_t run_until(struct made_gpu *gpu, uint64_t end)
{
	uint64_t time = 0;

	while (!is_enough()) {
		struct job *job = gpu->running;

		for (unsigned int i = 1; i < ENGINES; i++)
			job = gpu->running[i].end < job->end ? &gpu->running[i] : job;
		if (job->end > end)
			break;
		time = job->end;
		sample_until(gpu, time);
		write_job(writer, job);
		run_ns += job->end - job->start;
		jobs++;
		plan_job(job, job->engine && sample_ns ? 10000000 : 200000,
			 deep && job->engine == 1 ? 10 * NS_PER_S : 0);
	}
	if (games)
		write_level(writer, gpu->running->gpu, end,
			    &(struct level){ ENGINES + UNITS, 300 + 100 * below(12), ROUND_NS });
	return time;
}

static void parse_arguments(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: make-recording jobs|deep|frames|games EVENTS [PROCESSES [GPUS [HZ]]]");
	deep = !strcmp(argv[1], "deep");
	games = !strcmp(argv[1], "games");
	job_scale = games ? 35 : 1;
	sample_ns = games ? 100000 : !strcmp(argv[1], "frames") ? 10000 : 0;
	events = atoll(argv[2]);
	processes = argc > 3 ? (unsigned int)atoi(argv[3]) : processes;
	gpus = argc > 4 ? (unsigned int)atoi(argv[4]) : gpus;
	sample_ns = argc > 5 ? NS_PER_S / atoi(argv[5]) : sample_ns;
}

/* As the recorder does, it takes each GPU in turn, and ends a frame every fifth round. */
int main(int argc, char **argv)
{
	static struct made_gpu made[MAX_GPUS];
	uint64_t time = BEGIN_NS;

	parse_arguments(argc, argv);
	writer = writer_new(STDOUT_FILENO);
	write_info(writer, "", "");
	for (unsigned int i = 0; i < gpus; i++)
		begin_gpu(&made[i], i);
	name_processes();
	write_clocks(writer, &(struct clocks){ time, time, time });
	for (uint64_t round = 1; !is_enough(); round++) {
		for (unsigned int i = 0; i < gpus; i++) {
			uint64_t reached = run_until(&made[i], BEGIN_NS + round * ROUND_NS);

			time = MAX(time, reached);
		}
		if (!(round % 5))
			writer_flush(writer);
	}
	write_clocks(writer, &(struct clocks){ time, time, time });
	errno = writer_finish(writer);
	if (errno)
		err(1, "standard output");
	fprintf(stderr, "jobs=%" PRIu64 " samples=%" PRIu64 " run_ms=%.3f busy=%.2f seconds=%.0f\n",
		jobs, samples, (double)run_ns / NS_PER_MS, 100.0 * busy_ns / MAX(sampled_ns, 1),
		(double)(time - BEGIN_NS) / NS_PER_S);
	writer_free(writer);
	return 0;
}
