/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of NVIDIA's management library that is used, declared so as to build without it. */
#ifndef NVML_H
#define NVML_H

#include "backend.h"

enum nvml_result {
	NVML_OK = 0,
	NVML_NOT_SUPPORTED = 3,
	NVML_NO_PERMISSION = 4,
	NVML_INSUFFICIENT_SIZE = 7,
};

enum nvml_sample_type { NVML_GPU_SAMPLES = 1, NVML_ENCODER_SAMPLES = 3, NVML_DECODER_SAMPLES = 4 };
enum nvml_clock { NVML_GRAPHICS_CLOCK = 0, NVML_MEMORY_CLOCK = 2 };
enum nvml_thermometer { NVML_DIE_TEMPERATURE = 0 };

struct nvml_device;

struct nvml_utilization {
	unsigned int gpu, memory;
};

struct nvml_memory {
	unsigned long long total, free, used;
};

struct nvml_sample {
	unsigned long long time_us;
	union {
		unsigned int percent;
		unsigned long long widest;
	};
};

struct nvml_process {
	unsigned int pid;
	unsigned long long memory_bytes;	/* all ones if unknown */
	unsigned int gpu_instance, compute_instance;
};

struct nvml_process_sample {
	unsigned int pid;
	unsigned long long time_us;
	unsigned int gpu, memory, encoder, decoder;
};

typedef int (*nvml_value_fn)(struct nvml_device *device, unsigned int *value);
typedef int (*nvml_indexed_fn)(struct nvml_device *device, int which, unsigned int *value);
typedef int (*nvml_codec_fn)(struct nvml_device *device, unsigned int *percent,
			     unsigned int *period_us);
typedef int (*nvml_processes_fn)(struct nvml_device *device, unsigned int *count,
				 struct nvml_process *processes);

/* nvml-load.c names the symbol behind each. */
struct nvml {
	int (*init)(void);
	int (*shutdown)(void);
	const char *(*error_string)(int result);
	int (*find_device)(const char *address, struct nvml_device **device);
	int (*name)(struct nvml_device *device, char *name, unsigned int size);
	int (*utilization)(struct nvml_device *device, struct nvml_utilization *utilization);
	nvml_codec_fn encoder_utilization, decoder_utilization;
	int (*samples)(struct nvml_device *device, int type, unsigned long long after_us,
		       int *value_type, unsigned int *count, struct nvml_sample *samples);
	nvml_processes_fn compute_processes, graphics_processes;
	int (*process_samples)(struct nvml_device *device, struct nvml_process_sample *samples,
			       unsigned int *count, unsigned long long after_us);
	int (*memory)(struct nvml_device *device, struct nvml_memory *memory);
	nvml_indexed_fn clock_mhz, max_clock_mhz, temperature;
	nvml_value_fn power_mw, power_limit_mw;
};

/* NULL where the library is missing, or too old to have every call. Touches no GPU. */
const struct nvml *nvml_load(void);

enum nvml_engine { NVML_GRAPHICS, NVML_ENCODER, NVML_DECODER, NVML_ENGINES };

/* nvml-clients.c: the processes of one GPU */
struct nvml_clients {
	struct nvml_account *accounts;
	size_t count;
	uint64_t next_id;
	unsigned long long last_sample_us;
	bool timed;
};

/*
 * Credits each process with its share of @elapsed_ns, and forgets those that have ended.
 * @sample_us is the time of the GPU's latest sample, or 0 if it gives none.
 */
void nvml_update_clients(struct nvml_clients *clients, struct nvml_device *device,
			 uint64_t elapsed_ns, unsigned long long sample_us);
void nvml_report_clients(const struct nvml_clients *clients, struct gpubusy_gpu *gpu);

#endif
