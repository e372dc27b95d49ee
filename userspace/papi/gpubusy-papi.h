/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The interface that PAPI's intel_gpu component expects of its back end, on libgpubusy.
 *
 * PAPI fixes the names of the functions, the values of the constants and the layout of the
 * structures. A function that returns int gives 0, or a negative errno value. Any thread may call
 * any function.
 */
#ifndef GPUBUSY_PAPI_H
#define GPUBUSY_PAPI_H

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPUBUSY_PAPI_TEXT_SIZE	256
#define GPUBUSY_PAPI_UNKNOWN	(-1)	/* the value of a metric that was not measured */
#define GPUBUSY_PAPI_MAX_REPORTS 16384	/* kept between two reads of samples */

enum gpubusy_papi_collection {
	GPUBUSY_PAPI_TIME_BASED,	/* a report for each period */
	GPUBUSY_PAPI_EVENT_BASED,	/* a report for each job */
};

/* How a summary is made from reports. */
enum gpubusy_papi_summary {
	GPUBUSY_PAPI_SUM,
	GPUBUSY_PAPI_MEAN,
	GPUBUSY_PAPI_LAST,
};

#define GPUBUSY_PAPI_SAMPLES	(1 << 0)	/* the reports since the last such read */
#define GPUBUSY_PAPI_SUMMARY	(1 << 1)	/* one report for all since the last reset */
#define GPUBUSY_PAPI_RESET	(1 << 2)

/**
 * struct gpubusy_papi_info - a metric, group or property, or a list of them: PAPI's MetricInfo
 * @code: the group's number << 8, plus the metric's number; both count from 1
 * @data_type: of a metric 0, for an integer; of a group, its &enum gpubusy_papi_collection
 * @summary: an &enum gpubusy_papi_summary
 * @name: of a metric, "Group.Metric"
 * @description: of a property, its value
 * @count: of @entries; of a group, the number of its metrics
 * @entries: the list; free it with GPUFreeMetricInfo()
 */
struct gpubusy_papi_info {
	uint32_t code;
	uint32_t data_type;
	uint32_t summary;
	char name[GPUBUSY_PAPI_TEXT_SIZE];
	char description[GPUBUSY_PAPI_TEXT_SIZE];
	int count;
	struct gpubusy_papi_info *entries;
};

/**
 * struct gpubusy_papi_value - one metric in a report: PAPI's DataEntry
 * @code: as in &struct gpubusy_papi_info
 * @data_type: 0, which selects @integer
 * @integer: the value, or GPUBUSY_PAPI_UNKNOWN
 * @real: unused
 */
struct gpubusy_papi_value {
	uint32_t code;
	uint32_t data_type;
	union {
		long long integer;
		double real;
	};
};

/**
 * struct gpubusy_papi_report - PAPI's MetricData
 * @id: its place in the array that was returned
 * @group_code: the group's number << 8
 * @set_count: 1; a GPU is measured whole, not by tile
 * @metric_count: values in a set
 * @value_count: values in all sets
 * @set_starts: each set's index in @values
 * @values: one for each enabled metric, in order
 */
struct gpubusy_papi_report {
	int id;
	uint32_t group_code;
	uint32_t set_count;
	uint32_t metric_count;
	uint32_t value_count;
	int *set_starts;
	struct gpubusy_papi_value *values;
};

/* Finds the first 15 GPUs that can be measured. The array stays the library's. */
int GPUDetectDevice(int **handles, uint32_t *count);
/* Lists the properties name, address, driver and source. */
int GPUGetDeviceInfo(int handle, struct gpubusy_papi_info *list);
int GPUPrintDeviceInfo(int handle, FILE *stream);
/* Ends any collection. The handle is void until GPUDetectDevice() is called again. */
void GPUFreeDevice(int handle);

int GPUGetMetricGroups(int handle, uint32_t collection, struct gpubusy_papi_info *list);
/* Every GPU gives the same list. An empty @group stands for all groups. */
int GPUGetMetricList(int handle, const char *group, uint32_t collection,
		     struct gpubusy_papi_info *list);

/*
 * Starts to collect a group, chosen by its name, or by its number if the name is empty. Collection
 * ends after @max_reports, unless that is 0. Calls nest if they ask for the same metrics; the first
 * sets the period. A GPU collects one selection at a time: another gets -EBUSY.
 */
int GPUEnableMetricGroup(int handle, const char *group, uint32_t group_number, uint32_t collection,
			 uint32_t period_ns, uint32_t max_reports);
/* Likewise for some metrics, named with or without their group. */
int GPUEnableMetrics(int handle, char **names, uint32_t count, uint32_t collection,
		     uint32_t period_ns, uint32_t max_reports);
/* Undoes one enabling. What was collected can be read until the next. */
int GPUDisableMetricGroup(int handle, uint32_t collection);

/* Pause and resume what is enabled. */
int GPUStop(int handle);
int GPUStart(int handle);

/*
 * @mode is SAMPLES or SUMMARY, with RESET to start afresh afterwards. Returns *@count reports, to
 * be freed with GPUFreeMetricData(); or NULL, with errno ENODATA if there are no samples. Every
 * value of a summary is UNKNOWN if the GPU or the module was away at any time since the reset.
 */
struct gpubusy_papi_report *GPUReadMetricData(int handle, uint32_t mode, uint32_t *count);
/* With RESET, forgets what was collected. */
int GPUSetMetricControl(int handle, uint32_t mode);

struct gpubusy_papi_info *GPUAllocMetricInfo(uint32_t count);
void GPUFreeMetricInfo(struct gpubusy_papi_info *infos, uint32_t count);
struct gpubusy_papi_report *GPUAllocMetricData(uint32_t count, uint32_t set_count,
					       uint32_t metric_count);
void GPUFreeMetricData(struct gpubusy_papi_report *reports, uint32_t count);

/* Copies at most @count characters and a NUL, or nothing if they do not fit in @size bytes. */
void strncpy_se(char *destination, size_t size, const char *source, size_t count);

#ifdef __cplusplus
}
#endif

#endif
