/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a source of figures implements, and what it may call. */
#ifndef BACKEND_H
#define BACKEND_H

#include "gpubusy.h"
#include "now.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))

/* The source's own running totals. Only their growth is used. */
struct snapshot {
	enum gpubusy_state state;
	uint64_t measured_ns;
	uint64_t totals[GPUBUSY_MAX_COUNTERS];
};

/**
 * struct client_report - one client of a GPU, as a source sees it now
 * @id: the same in every report of this client. One that is not reported has ended.
 * @pid: its process
 * @cgroup_id: 0 to look it up by @pid
 * @comm: NULL to look it up, with @uid, by @pid
 * @uid: see @comm
 * @ended: it has closed the GPU
 * @timed: @busy_ns is valid
 * @counts_jobs: @jobs is valid
 * @jobs: a running total
 * @busy_ns: running totals by engine. A client that appears in an interval began it at 0.
 * @vram_bytes: or NAN
 * @system_bytes: or NAN
 * @visible_vram_bytes: or NAN
 */
struct client_report {
	uint64_t id;
	pid_t pid;
	uint64_t cgroup_id;
	const char *comm;
	uid_t uid;
	bool ended, timed, counts_jobs;
	uint64_t jobs;
	uint64_t busy_ns[GPUBUSY_MAX_ENGINES];
	double vram_bytes, system_bytes, visible_vram_bytes;
};

/**
 * struct backend - a source of figures. A GPU gets the first, by rank, that attaches.
 * @rank: see &enum backend_rank
 * @discover: optional; calls add_gpu() for each GPU that may have no DRM card, at every rescan
 * @attach: returns its own state for the GPU, having called set_source() and add_counter(); or NULL
 * @detach: frees that state
 * @read: brings the snapshot, which is as it left it (zero at first), up to date. Returns -1 if the
 *	source has gone, so that the GPU is attached afresh.
 * @read_clients: optional, in place of fdinfo; calls report_client() for each. It follows @read.
 * @read_sensors: optional, in place of the DRM driver's files; calls set_sensor() for each
 * @missing: optional; as gpubusy_gpu_missing(), for the load and the processes
 */
struct backend {
	int rank;
	void (*discover)(struct gpubusy *context);
	void *(*attach)(struct gpubusy_gpu *gpu);
	void (*detach)(void *state);
	int (*read)(struct gpubusy_gpu *gpu, void *state, struct snapshot *snapshot);
	void (*read_clients)(struct gpubusy_gpu *gpu, void *state, unsigned int what);
	void (*read_sensors)(struct gpubusy_gpu *gpu, void *state, unsigned int what);
	const char *(*missing)(struct gpubusy_gpu *gpu, void *state, enum gpubusy_feature feature);
};

enum backend_rank { RANK_MODULE, RANK_VENDOR, RANK_PMU, RANK_GLANCE, RANK_FDINFO };

/* Registers a back end, from its own file. Every .c file in this directory is built. */
#define BACKEND(ops) \
	static const struct backend *const registered_##ops \
	__attribute__((used, section("backends"))) = &(ops)

/* Says that the GPU at this PCI address, such as "0000:01:00.0", is present. */
void add_gpu(struct gpubusy *context, const char *address);

/* Both copy the text. */
void set_source(struct gpubusy_gpu *gpu, const char *source);
void set_name(struct gpubusy_gpu *gpu, const char *name);

/* Engines first. Returns the counter's index, or -1 if there is no room. */
int add_counter(struct gpubusy_gpu *gpu, enum gpubusy_kind kind, const char *name);

void report_client(struct gpubusy_gpu *gpu, const struct client_report *report);

/* Before @read_sensors every sensor is NAN with ENODATA. */
void set_sensor(struct gpubusy_gpu *gpu, enum gpubusy_sensor sensor, double value);
void set_sensor_error(struct gpubusy_gpu *gpu, enum gpubusy_sensor sensor, int error);

/* Whether runtime power management has it suspended now. */
bool gpu_asleep(struct gpubusy_gpu *gpu);

/*
 * Whether a query that restarts the driver's autosuspend timer does no harm now: the GPU is awake,
 * and it either may not sleep, drives a display, or was busy in the last interval.
 */
bool gpu_held_awake(struct gpubusy_gpu *gpu);

/*
 * For a source that must query the GPU to learn that it is busy: as gpu_held_awake(), or the GPU
 * has stayed awake by itself for longer than its autosuspend delay since this last returned true.
 */
bool gpu_may_probe(struct gpubusy_gpu *gpu);

#endif
