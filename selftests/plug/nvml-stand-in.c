// SPDX-License-Identifier: GPL-2.0-only
/*
 * Answers the calls that libgpubusy makes to NVML with fixed figures, and logs sessions to standard
 * error. It exercises our side only, and says nothing of how the real library behaves.
 * NVML_RESULT is what reading the load returns, and NVML_PID the one process. There are new samples
 * at each call, or once in NVML_PERIOD_MS.
 */
#include <stdio.h>
#include <stdlib.h>

#include "nvml.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define NVML_NOT_FOUND 6

static int setting(const char *name)
{
	return atoi(getenv(name) ?: "0");
}

static int give(unsigned int *place, unsigned int value)
{
	*place = value;
	return NVML_OK;
}

static unsigned long long latest_sample_us(void)
{
	unsigned long long now_us = now_ns() / 1000;

	return now_us - now_us % (1000 * setting("NVML_PERIOD_MS") ?: 1);
}

int nvmlInit_v2(void)
{
	return fprintf(stderr, "%s\n", __func__) < 0;
}

int nvmlShutdown(void)
{
	return fprintf(stderr, "%s\n", __func__) < 0;
}

const char *nvmlErrorString(int result)
{
	return "an error";
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, struct nvml_device **device)
{
	*device = (struct nvml_device *)address;
	return NVML_OK;
}

int nvmlDeviceGetName(struct nvml_device *device, char *name, unsigned int size)
{
	return snprintf(name, size, "Stand-in") < 0;
}

int nvmlDeviceGetUtilizationRates(struct nvml_device *device, struct nvml_utilization *utilization)
{
	utilization->gpu = 99;
	return setting("NVML_RESULT");
}

int nvmlDeviceGetEncoderUtilization(struct nvml_device *device, unsigned int *percent,
				    unsigned int *period_us)
{
	return give(percent, 7);
}

int nvmlDeviceGetDecoderUtilization(struct nvml_device *device, unsigned int *percent,
				    unsigned int *period_us)
{
	return NVML_NOT_SUPPORTED;
}

int nvmlDeviceGetSamples(struct nvml_device *device, int type, unsigned long long after_us,
			 int *value_type, unsigned int *count, struct nvml_sample *samples)
{
	unsigned long long latest_us = latest_sample_us();

	if (type != NVML_GPU_SAMPLES || latest_us <= after_us)
		return NVML_NOT_FOUND;
	samples[0] = (struct nvml_sample){ latest_us - 1, { 20 } };
	samples[1] = (struct nvml_sample){ latest_us, { 60 } };
	return give(count, 2);
}

int nvmlDeviceGetComputeRunningProcesses_v3(struct nvml_device *device, unsigned int *count,
					    struct nvml_process *processes)
{
	*count = 1;
	if (!processes)
		return NVML_INSUFFICIENT_SIZE;
	*processes = (struct nvml_process){ .pid = setting("NVML_PID"), .memory_bytes = 1 << 20 };
	return NVML_OK;
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(struct nvml_device *device, unsigned int *count,
					     struct nvml_process *processes)
{
	return nvmlDeviceGetComputeRunningProcesses_v3(device, count, processes);
}

int nvmlDeviceGetProcessUtilization(struct nvml_device *device, struct nvml_process_sample *samples,
				    unsigned int *count, unsigned long long after_us)
{
	unsigned long long latest_us = latest_sample_us();

	*count = 1;
	if (!samples)
		return NVML_INSUFFICIENT_SIZE;
	if (latest_us <= after_us)
		return NVML_NOT_FOUND;
	*samples = (struct nvml_process_sample){ setting("NVML_PID"), latest_us, .gpu = 25 };
	return NVML_OK;
}

int nvmlDeviceGetMemoryInfo(struct nvml_device *device, struct nvml_memory *memory)
{
	*memory = (struct nvml_memory){ .total = 4096, .free = 3072, .used = 1024 };
	return NVML_OK;
}

int nvmlDeviceGetClockInfo(struct nvml_device *device, int clock, unsigned int *mhz)
{
	return give(mhz, clock == NVML_GRAPHICS_CLOCK ? 1200 : 5000);
}

int nvmlDeviceGetMaxClockInfo(struct nvml_device *device, int clock, unsigned int *mhz)
{
	return NVML_NOT_SUPPORTED;
}

int nvmlDeviceGetTemperature(struct nvml_device *device, int thermometer, unsigned int *degrees)
{
	return give(degrees, 55);
}

int nvmlDeviceGetPowerUsage(struct nvml_device *device, unsigned int *milliwatts)
{
	return give(milliwatts, 75500);
}

int nvmlDeviceGetEnforcedPowerLimit(struct nvml_device *device, unsigned int *milliwatts)
{
	return give(milliwatts, 250000);
}
