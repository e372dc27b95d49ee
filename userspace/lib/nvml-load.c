// SPDX-License-Identifier: LGPL-2.1-or-later
/* Loads NVML, once in a process. */
#include <dlfcn.h>
#include <pthread.h>

#include "nvml.h"

static struct nvml calls;
static bool loaded;

static void load(void)
{
	const struct {
		const char *symbol;
		void *call;
	} symbols[] = {
		{ "nvmlInit_v2", &calls.init },
		{ "nvmlShutdown", &calls.shutdown },
		{ "nvmlErrorString", &calls.error_string },
		{ "nvmlDeviceGetHandleByPciBusId_v2", &calls.find_device },
		{ "nvmlDeviceGetName", &calls.name },
		{ "nvmlDeviceGetUtilizationRates", &calls.utilization },
		{ "nvmlDeviceGetEncoderUtilization", &calls.encoder_utilization },
		{ "nvmlDeviceGetDecoderUtilization", &calls.decoder_utilization },
		{ "nvmlDeviceGetSamples", &calls.samples },
		{ "nvmlDeviceGetComputeRunningProcesses_v3", &calls.compute_processes },
		{ "nvmlDeviceGetGraphicsRunningProcesses_v3", &calls.graphics_processes },
		{ "nvmlDeviceGetProcessUtilization", &calls.process_samples },
		{ "nvmlDeviceGetMemoryInfo", &calls.memory },
		{ "nvmlDeviceGetClockInfo", &calls.clock_mhz },
		{ "nvmlDeviceGetMaxClockInfo", &calls.max_clock_mhz },
		{ "nvmlDeviceGetPowerUsage", &calls.power_mw },
		{ "nvmlDeviceGetEnforcedPowerLimit", &calls.power_limit_mw },
	};
	void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);

	if (!library)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		void *address = dlsym(library, symbols[i].symbol);

		if (!address) {
			dlclose(library);
			return;
		}
		*(void **)symbols[i].call = address;
	}
	/* Deprecated since NVML 13, so it may go. */
	*(void **)&calls.temperature = dlsym(library, "nvmlDeviceGetTemperature");
	loaded = true;
}

const struct nvml *nvml_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return loaded ? &calls : NULL;
}
