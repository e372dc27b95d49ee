// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * GPUs under NVIDIA's own driver. Any query wakes such a GPU and an open session may keep it
 * awake, so there is a session only while the GPU is awake for some other reason.
 */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "nvml.h"

#define MAX_SAMPLES	1024
#define NAME_SIZE	96
/* The driver keeps 72 samples, and takes up to 6 a second. What came before them is not known. */
#define REMEMBERED_NS	(12 * NS_PER_S)

static const struct {
	const char *name;
	enum nvml_sample_type samples;
} engines[NVML_ENGINES] = {
	[NVML_GRAPHICS] = { "graphics", NVML_GPU_SAMPLES },
	[NVML_ENCODER] = { "encoder", NVML_ENCODER_SAMPLES },
	[NVML_DECODER] = { "decoder", NVML_DECODER_SAMPLES },
};

struct nvml_gpu {
	const struct nvml *nvml;
	bool never_sleeps;
	struct nvml_device *device;	/* NULL without a session */
	int result;			/* of the last attempt to read the load */
	char reason[160];
	uint64_t read_ns;		/* the time up to which the load is accounted for */
	uint64_t elapsed_ns;		/* what the last read added to that */
	unsigned long long last_sample_us[NVML_ENGINES];
	struct nvml_clients clients;
};

/* Without nvidia-drm these GPUs have no DRM card. */
static void nvml_discover(struct gpubusy *context)
{
	DIR *driver = opendir("/sys/bus/pci/drivers/nvidia");

	if (!driver)
		return;
	for (struct dirent *entry; (entry = readdir(driver));)
		if (strchr(entry->d_name, ':'))
			add_gpu(context, entry->d_name);
	closedir(driver);
}

/* Distributions allow runtime power management for every GPU, but the driver uses it on few. */
static bool never_sleeps(struct gpubusy_gpu *gpu)
{
	char power[128], word[16] = "";

	read_text(power, sizeof(power), "/proc/driver/nvidia/gpus/%s/power",
		  gpubusy_gpu_info(gpu)->address);
	return sscanf(power, "Runtime D3 status: %15s", word) == 1 &&
	       (!strcmp(word, "Disabled") || !strcmp(word, "Not"));
}

static void *nvml_attach(struct gpubusy_gpu *gpu)
{
	struct nvml_gpu *state;

	if (strcmp(gpubusy_gpu_info(gpu)->driver, "nvidia") != 0 || !nvml_load())
		return NULL;
	state = calloc(1, sizeof(*state));
	if (!state)
		return NULL;
	state->nvml = nvml_load();
	state->never_sleeps = never_sleeps(gpu);
	set_source(gpu, "nvml");
	for (int engine = 0; engine < NVML_ENGINES; engine++)
		add_counter(gpu, GPUBUSY_ENGINE, engines[engine].name);
	return state;
}

/* NVML counts its sessions, so each GPU has its own. */
static int open_session(struct gpubusy_gpu *gpu, struct nvml_gpu *state)
{
	char name[NAME_SIZE];
	int result;

	if (state->device)
		return NVML_OK;
	result = state->nvml->init();
	if (result)
		return result;
	result = state->nvml->find_device(gpubusy_gpu_info(gpu)->address, &state->device);
	if (result) {
		state->device = NULL;
		state->nvml->shutdown();
	} else if (!state->nvml->name(state->device, name, sizeof(name))) {
		set_name(gpu, name);
	}
	return result;
}

static void close_session(struct nvml_gpu *state)
{
	if (state->device)
		state->nvml->shutdown();
	state->device = NULL;
}

static void nvml_detach(void *opaque)
{
	struct nvml_gpu *state = opaque;

	close_session(state);
	free(state->clients.accounts);
	free(state);
}

/* The mean of the driver's samples since the last call, or if there are none, @latest. */
static double mean_percent(struct nvml_gpu *state, int engine, unsigned int latest)
{
	unsigned long long *last_us = &state->last_sample_us[engine];
	unsigned int count = MAX_SAMPLES, valid = 0, sum = 0;
	struct nvml_sample samples[MAX_SAMPLES];
	int value_type;

	if (state->nvml->samples(state->device, engines[engine].samples, *last_us, &value_type,
				 &count, samples))
		return latest;
	for (unsigned int i = 0; i < count; i++) {
		if (samples[i].time_us > *last_us)
			*last_us = samples[i].time_us;
		if (samples[i].percent <= 100) {
			sum += samples[i].percent;
			valid++;
		}
	}
	return valid ? (double)sum / valid : latest;
}

/* A GPU with no such codec never uses it. */
static unsigned int codec_percent(struct nvml_gpu *state, nvml_codec_fn read_codec)
{
	unsigned int percent, period_us;

	return read_codec(state->device, &percent, &period_us) ? 0 : percent;
}

static int add_load(struct nvml_gpu *state, struct snapshot *snapshot)
{
	struct nvml_utilization utilization;
	unsigned int latest[NVML_ENGINES];
	int result = state->nvml->utilization(state->device, &utilization);

	if (result)
		return result;
	latest[NVML_GRAPHICS] = utilization.gpu;
	latest[NVML_ENCODER] = codec_percent(state, state->nvml->encoder_utilization);
	latest[NVML_DECODER] = codec_percent(state, state->nvml->decoder_utilization);
	for (int engine = 0; engine < NVML_ENGINES; engine++)
		snapshot->totals[engine] +=
			mean_percent(state, engine, latest[engine]) * state->elapsed_ns / 100;
	snapshot->measured_ns += state->elapsed_ns;
	return NVML_OK;
}

static int nvml_read(struct gpubusy_gpu *gpu, void *opaque, struct snapshot *snapshot)
{
	struct nvml_gpu *state = opaque;
	uint64_t now = gpu->context->step_ns;

	state->elapsed_ns = state->read_ns ? now - state->read_ns : 0;
	if (gpu_asleep(gpu)) {
		close_session(state);
		/* What it did just before it fell asleep cannot be asked any more. */
		if (snapshot->state == GPUBUSY_SUSPENDED)
			snapshot->measured_ns += state->elapsed_ns;
		snapshot->state = GPUBUSY_SUSPENDED;
		state->read_ns = now;
		return 0;
	}
	/* It is left alone to fall asleep. If it does not, the driver's samples fill this gap. */
	if (!state->never_sleeps && !gpu_may_probe(gpu)) {
		close_session(state);
		snapshot->state = GPUBUSY_ACTIVE;
		return 0;
	}

	state->read_ns = now;
	state->elapsed_ns = MIN(state->elapsed_ns, REMEMBERED_NS);
	state->result = open_session(gpu, state) ?: add_load(state, snapshot);
	if (state->result == NVML_OK) {
		snapshot->state = GPUBUSY_ACTIVE;
	} else if (state->result == NVML_NOT_SUPPORTED) {
		snapshot->state = GPUBUSY_UNSUPPORTED;
	} else {
		/* Only a new session finds a GPU again after a reset. */
		close_session(state);
		snapshot->state = GPUBUSY_UNREADABLE;
	}
	return 0;
}

static void nvml_read_clients(struct gpubusy_gpu *gpu, void *opaque, unsigned int what)
{
	struct nvml_gpu *state = opaque;

	if (state->device)
		nvml_update_clients(&state->clients, state->device, state->elapsed_ns,
				    state->last_sample_us[NVML_GRAPHICS]);
	nvml_report_clients(&state->clients, gpu);
}

static void nvml_read_sensors(struct gpubusy_gpu *gpu, void *opaque, unsigned int what)
{
	struct nvml_gpu *state = opaque;
	const struct nvml *nvml = state->nvml;
	const struct {
		enum gpubusy_sensor sensor;
		int which;
		nvml_indexed_fn read_whole;
		nvml_value_fn read_thousandths;
	} sensors[] = {
		{ GPUBUSY_CORE_CLOCK, NVML_GRAPHICS_CLOCK, nvml->clock_mhz, NULL },
		{ GPUBUSY_CORE_CLOCK_MAX, NVML_GRAPHICS_CLOCK, nvml->max_clock_mhz, NULL },
		{ GPUBUSY_MEMORY_CLOCK, NVML_MEMORY_CLOCK, nvml->clock_mhz, NULL },
		{ GPUBUSY_MEMORY_CLOCK_MAX, NVML_MEMORY_CLOCK, nvml->max_clock_mhz, NULL },
		{ GPUBUSY_TEMPERATURE, NVML_DIE_TEMPERATURE, nvml->temperature, NULL },
		{ GPUBUSY_POWER, 0, NULL, nvml->power_mw },
		{ GPUBUSY_POWER_LIMIT, 0, NULL, nvml->power_limit_mw },
	};
	struct nvml_memory memory;
	unsigned int value;

	for (size_t i = 0; i < ARRAY_SIZE(sensors); i++) {
		if (!state->device)
			set_sensor_error(gpu, sensors[i].sensor, state->result ? ENODATA : EAGAIN);
		else if (sensors[i].read_whole &&
			 !sensors[i].read_whole(state->device, sensors[i].which, &value))
			set_sensor(gpu, sensors[i].sensor, value);
		else if (sensors[i].read_thousandths &&
			 !sensors[i].read_thousandths(state->device, &value))
			set_sensor(gpu, sensors[i].sensor, value / 1000.0);
	}
	if (state->device && !nvml->memory(state->device, &memory)) {
		set_sensor(gpu, GPUBUSY_VRAM_USED, memory.used);
		set_sensor(gpu, GPUBUSY_VRAM_TOTAL, memory.total);
	}
}

static const char *nvml_missing(struct gpubusy_gpu *gpu, void *opaque, enum gpubusy_feature feature)
{
	struct nvml_gpu *state = opaque;

	if (!state->result && feature == GPUBUSY_FEATURE_PROCESSES && !is_perfmon_capable())
		return fdinfo_missing_processes(gpu);
	if (!state->result)
		return NULL;
	snprintf(state->reason, sizeof(state->reason), "NVML says \"%s\"; see what nvidia-smi shows",
		 state->nvml->error_string(state->result));
	return state->reason;
}

static const struct backend nvml_backend = {
	.rank = RANK_VENDOR,
	.discover = nvml_discover,
	.attach = nvml_attach,
	.detach = nvml_detach,
	.read = nvml_read,
	.read_clients = nvml_read_clients,
	.read_sensors = nvml_read_sensors,
	.missing = nvml_missing,
};
BACKEND(nvml_backend);
