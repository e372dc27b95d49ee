// SPDX-License-Identifier: GPL-2.0-only
/*
 * gpubusy doctor --check: the module's figure beside the driver's own, over the same span. The
 * result is meant to be posted, so it holds nothing that tells one machine from another of its kind.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "doctor.h"

#define TOLERANCE	5	/* points */
#define FIRST_LOOK_NS	NS_PER_S
#define TICK_STEP_NS	(5 * NS_PER_MS)
#define TICK_WAIT_NS	NS_PER_S
#define TOTALS_HZ	4	/* for a witness that keeps totals of its own */

/* One of the two ways in which the GPU is measured. */
struct side {
	struct gpubusy *context;
	struct gpubusy_gpu *gpu;
	int engine;
	uint64_t busy_ns, measured_ns;	/* when the span began */
};

static void put_line(const char *label, const char *text)
{
	printf("%-9s%s\n", label, SAFE(text));
}

static enum check_result undecided(const char *reason)
{
	printf("verdict  NONE: %s\n", reason);
	return CHECK_UNDECIDED;
}

static void describe_system(void)
{
	unsigned int major = 0, minor = 0, patch = 0;
	struct utsname system;

	/* Whoever built the kernel chose what follows these numbers. */
	uname(&system);
	if (sscanf(system.release, "%u.%u.%u", &major, &minor, &patch) < 2)
		errx(1, "cannot tell the kernel's version");
	printf("gpubusy %s, Linux %u.%u.%u, %s\n", GPUBUSY_VERSION, major, minor, patch,
	       SAFE(system.machine));
}

static void describe_gpu(struct gpubusy_gpu *gpu)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

	printf("\nchip     %s", SAFE(gpubusy_gpu_name(gpu)));
	if (info->vendor_id)
		printf(" [%04x:%04x]", info->vendor_id, info->device_id);
	putchar('\n');
	put_line("driver", info->driver);
	put_line("source", info->source);
	fflush(stdout);
}

static void open_side(struct side *side, struct gpubusy *context, const char *address)
{
	if (!context || gpubusy_select(context, address) || gpubusy_start(context, 0))
		err(1, "cannot read %s", address);
	*side = (struct side){ .context = context, .gpu = gpubusy_next_gpu(context, NULL) };
}

static const struct gpubusy_reading *update(struct side *side)
{
	if (gpubusy_update(side->context, 0))
		err(1, "cannot read the GPU");
	return gpubusy_gpu_reading(side->gpu);
}

/* The module's totals move in ticks, so a span runs from one tick to another. */
static void await_tick(struct side *module, struct side *witness)
{
	uint64_t before = update(module)->measured_ns, deadline = now_ns() + TICK_WAIT_NS;

	do {
		sleep_until(now_ns() + TICK_STEP_NS);
		if (gpubusy_gpu_info(witness->gpu)->sample_hz)
			update(witness);
	} while (update(module)->measured_ns == before && now_ns() < deadline);
}

static void begin_span(struct side *side)
{
	const struct gpubusy_reading *reading = update(side);

	side->busy_ns = reading->totals[side->engine];
	side->measured_ns = reading->measured_ns;
}

/* NAN unless nearly the whole span was measured. */
static double percent_of_span(struct side *side, uint64_t span_ns)
{
	const struct gpubusy_reading *reading = gpubusy_gpu_reading(side->gpu);
	double measured_ns = reading->measured_ns - side->measured_ns;

	if (measured_ns < 0.9 * span_ns)
		return NAN;
	return 100 * (reading->totals[side->engine] - side->busy_ns) / measured_ns;
}

/* Returns the length of the span. Steps are of random length, so as not to lock on to frames. */
static uint64_t measure(struct side *module, struct side *witness, uint64_t wanted_ns)
{
	uint64_t period_ns = NS_PER_S / (gpubusy_gpu_info(witness->gpu)->sample_hz ?: TOTALS_HZ);
	uint64_t start_ns;

	await_tick(module, witness);
	start_ns = now_ns();
	begin_span(module);
	begin_span(witness);
	while (now_ns() - start_ns < wanted_ns) {
		sleep_until(now_ns() + (uint64_t)((0.5 + drand48()) * period_ns));
		update(witness);
		update(module);
	}
	await_tick(module, witness);
	update(witness);
	return now_ns() - start_ns;
}

/* The witness's name for an engine may lack its number. */
static int find_engine(struct gpubusy_gpu *witness, const char *name)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(witness);

	for (unsigned int i = 0; i < info->engine_count; i++)
		if (!strncmp(name, info->counters[i].name, strlen(info->counters[i].name)))
			return i;
	return info->engine_count == 1 ? 0 : -1;
}

static bool is_from(const struct side *side, const char *source)
{
	return !strcmp(gpubusy_gpu_info(side->gpu)->source, source);
}

static const char *name_witness(const struct side *module, const struct side *witness)
{
	if (is_from(witness, "sysfs"))
		return "the firmware's gpu_busy_percent";
	if (is_from(witness, "fdinfo"))
		return "the engine time in fdinfo";
	return is_from(module, "registers") ? "the driver's reads of the same status register" :
	       "the driver's reads of the status register";
}

static enum check_result judge(double ours, double theirs)
{
	if (fabs(ours - theirs) > TOLERANCE) {
		printf("verdict  DISAGREE, by more than %d points\n", TOLERANCE);
		return CHECK_DISAGREED;
	}
	/* A figure that is stuck would pass at either end. */
	if (fmax(ours, theirs) < 2 * TOLERANCE)
		return undecided("the engine was nearly idle; run a heavier load");
	if (fmin(ours, theirs) > 100 - 2 * TOLERANCE)
		return undecided("the engine was nearly always busy; run a lighter load");
	printf("verdict  AGREE, within %d points\n", TOLERANCE);
	return CHECK_AGREED;
}

static enum check_result cross_check(struct side *module, struct side *witness, uint64_t wanted_ns)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(module->gpu);
	unsigned int generation = info->generation;
	double ours, theirs;
	uint64_t span_ns;

	witness->engine = find_engine(witness->gpu, info->counters[0].name);
	if (witness->engine < 0)
		return undecided("the driver has no figure of its own to compare with");
	if (is_from(witness, "fdinfo") && gpubusy_gpu_missing(witness->gpu, GPUBUSY_FEATURE_PROCESSES))
		return undecided("the driver's figure needs every process: use sudo, outside any container");
	if (gpubusy_gpu_missing(witness->gpu, GPUBUSY_FEATURE_LOAD))
		return undecided("the driver's figure is not open to you: use sudo");

	span_ns = measure(module, witness, wanted_ns);
	ours = percent_of_span(module, span_ns);
	theirs = percent_of_span(witness, span_ns);
	if (isnan(ours) || info->generation != generation)
		return undecided("the GPU was unreadable, or away, for part of the time");
	printf("engine   %s, over %.1f s\n", SAFE(info->counters[0].name), (double)span_ns / NS_PER_S);
	printf("ours     %.1f%%\n", ours);
	if (isnan(theirs))
		return undecided("the driver gave no figure of its own to compare with");
	printf("theirs   %.1f%%, from %s\n", theirs, name_witness(module, witness));
	return judge(ours, theirs);
}

/* Says why the driver is not to be asked, or returns NULL. */
static const char *first_look(struct side *module)
{
	const struct gpubusy_reading *reading;

	sleep_until(now_ns() + FIRST_LOOK_NS);
	reading = update(module);
	if (reading->state == GPUBUSY_SUSPENDED)
		return "the GPU is asleep, and was left so; run a load on it";
	if (reading->state != GPUBUSY_ACTIVE)
		return "the GPU is unreadable";
	/* Such a GPU may have powered down in part. A register may be wrong about being idle. */
	if (!(reading->busy > 0) && !is_from(module, "registers"))
		return "the GPU is idle; run a load on it";
	return NULL;
}

static enum check_result check_gpu(struct gpubusy_gpu *gpu, uint64_t span_ns)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	struct side module, witness = {};
	enum check_result result;
	const char *reason;

	describe_gpu(gpu);
	if (!info->has_module)
		return undecided("the module does not measure this GPU; 'gpubusy doctor' says why");
	open_side(&module, gpubusy_open(), info->address);
	reason = first_look(&module);
	if (!reason)
		open_side(&witness, gpubusy_open_witness(), info->address);
	result = reason ? undecided(reason) : cross_check(&module, &witness, span_ns);
	gpubusy_close(witness.context);
	gpubusy_close(module.context);
	return result;
}

enum check_result check_figures(struct gpubusy *context, uint64_t span_ns)
{
	bool agreed = false, disagreed = false;

	describe_system();
	gpubusy_for_each_gpu(gpu, context) {
		enum check_result result = check_gpu(gpu, span_ns);

		agreed |= result == CHECK_AGREED;
		disagreed |= result == CHECK_DISAGREED;
	}
	return disagreed ? CHECK_DISAGREED : agreed ? CHECK_AGREED : CHECK_UNDECIDED;
}
