// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Prints each GPU's load and its busiest process.
 *
 *	cc busiest.c $(pkg-config --cflags --libs gpubusy)
 */
#include <err.h>
#include <gpubusy.h>
#include <math.h>
#include <stdio.h>

int main(void)
{
	struct gpubusy *context = gpubusy_open();

	/* The first update measures for 200 ms; each later one covers the time since the last. */
	if (!context || gpubusy_update(context, GPUBUSY_READ_PROCESSES))
		err(1, "libgpubusy");

	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_reading *reading = gpubusy_gpu_reading(gpu);
		const struct gpubusy_usage *busiest = gpubusy_gpu_process(gpu, 0);
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

		printf("%s state=%s source=%s", info->label, gpubusy_state_name(reading->state),
		       info->source);
		if (!isnan(reading->busy))
			printf(" busy=%.1f", reading->busy);
		if (busiest && busiest->busy > 0)
			printf(" pid=%d share=%.1f", busiest->pid, busiest->busy);
		putchar('\n');
	}
	gpubusy_close(context);
	return 0;
}
