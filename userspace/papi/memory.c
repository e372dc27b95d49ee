// SPDX-License-Identifier: LGPL-2.1-or-later
/* The interface's helpers for allocating, freeing and copying. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "gpubusy-papi.h"

struct gpubusy_papi_info *GPUAllocMetricInfo(uint32_t count)
{
	return calloc(count, sizeof(struct gpubusy_papi_info));
}

void GPUFreeMetricInfo(struct gpubusy_papi_info *infos, uint32_t count)
{
	for (uint32_t i = 0; infos && i < count; i++)
		free(infos[i].entries);
	free(infos);
}

struct gpubusy_papi_report *GPUAllocMetricData(uint32_t count, uint32_t set_count,
					       uint32_t metric_count)
{
	struct gpubusy_papi_report *reports;
	uint32_t value_count;

	if (__builtin_mul_overflow(set_count, metric_count, &value_count)) {
		errno = ENOMEM;
		return NULL;
	}
	reports = calloc(count, sizeof(*reports));
	for (uint32_t i = 0; reports && i < count; i++) {
		reports[i] = (struct gpubusy_papi_report){
			.id = i,
			.set_count = set_count,
			.metric_count = metric_count,
			.value_count = value_count,
			.set_starts = calloc(set_count, sizeof(*reports->set_starts)),
			.values = calloc(value_count, sizeof(*reports->values)),
		};
		if (!reports[i].set_starts || !reports[i].values) {
			GPUFreeMetricData(reports, i + 1);
			return NULL;
		}
	}
	return reports;
}

void GPUFreeMetricData(struct gpubusy_papi_report *reports, uint32_t count)
{
	for (uint32_t i = 0; reports && i < count; i++) {
		free(reports[i].set_starts);
		free(reports[i].values);
	}
	free(reports);
}

void strncpy_se(char *destination, size_t size, const char *source, size_t count)
{
	size_t length;

	if (!destination || !source)
		return;
	length = strnlen(source, count);
	if (length < size) {
		memcpy(destination, source, length);
		destination[length] = '\0';
	}
}
