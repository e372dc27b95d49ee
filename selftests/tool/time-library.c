// SPDX-License-Identifier: GPL-2.0-only
/* Prints the CPU nanoseconds of each call that programs repeat, over all GPUs. */
#include <err.h>
#include <gpubusy.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* More than a tick of the module, so that each update has news. */
#define REST_US 120000

static struct gpubusy *context;

static int reopen(unsigned int what)
{
	gpubusy_close(gpubusy_open());
	return 0;
}

static int rescan(unsigned int what)
{
	return gpubusy_rescan(context);
}

static int read_states(unsigned int what)
{
	gpubusy_for_each_gpu(gpu, context)
		gpubusy_gpu_state(gpu);
	return 0;
}

static int update(unsigned int what)
{
	return gpubusy_update(context, what);
}

static long long cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000000000LL + used.tv_nsec;
}

/* The first call with new flags has files to find. */
static void time_call(const char *name, int (*call)(unsigned int what), unsigned int what)
{
	long long start = 0;

	for (int i = 0; i < 2; i++) {
		usleep(REST_US);
		start = cpu_ns();
		if (call(what) < 0)
			err(1, "%s", name);
	}
	printf("%s %lld\n", name, cpu_ns() - start);
}

int main(void)
{
	context = gpubusy_open();
	if (!context)
		err(1, "gpubusy_open");
	time_call("open+close", reopen, 0);
	time_call("rescan", rescan, 0);
	time_call("gpu_state", read_states, 0);
	time_call("update(USUAL)", update, GPUBUSY_READ_USUAL);
	time_call("update(PROCESSES)", update, GPUBUSY_READ_PROCESSES);
	time_call("update(SENSORS)", update, GPUBUSY_READ_SENSORS);
	time_call("update(0)", update, 0);
	gpubusy_close(context);
	return 0;
}
