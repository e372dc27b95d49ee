// SPDX-License-Identifier: GPL-2.0-only
/*
 * Asks the library for the first GPU's figures as fast as it can. Prints how often it asked, how
 * often the load or the time of others' work had changed, and how long that took.
 *
 * usage: follow-ticks CHANGES
 */
#include <err.h>
#include <gpubusy.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	struct gpubusy *context = gpubusy_open();
	struct gpubusy_gpu *gpu = context ? gpubusy_next_gpu(context, NULL) : NULL;
	const struct gpubusy_reading *reading;
	long updates = 0, changes = 0;
	uint64_t start_ns, last = 0;

	if (argc != 2 || !gpu || gpubusy_update(context, GPUBUSY_READ_USUAL))
		errx(2, "usage: follow-ticks CHANGES");
	reading = gpubusy_gpu_reading(gpu);
	for (start_ns = reading->time_ns; changes < strtol(argv[1], NULL, 10); updates++) {
		uint64_t sum;

		if (gpubusy_update(context, GPUBUSY_READ_USUAL))
			err(1, "update");
		sum = reading->source_measured_ns + gpubusy_gpu_unattributed(gpu)->engine_ns[0];
		for (unsigned int i = 0; i < gpubusy_gpu_info(gpu)->counter_count; i++)
			sum += reading->totals[i] + reading->source_totals[i];
		changes += updates && sum != last;
		last = sum;
	}
	printf("updates=%ld changes=%ld ms=%.0f\n", updates, changes, (reading->time_ns - start_ns) / 1e6);
	gpubusy_close(context);
	return 0;
}
