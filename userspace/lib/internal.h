/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the library's own files share.
 *
 * A step reads every source once and adds the growth to the totals. An interval is one or more
 * steps; ending it turns the growth of the totals into percentages.
 */
#ifndef INTERNAL_H
#define INTERNAL_H

#include <sys/param.h>

#include "backend.h"
#include "map.h"
#include "parse.h"
#include "system.h"

#define DRM_CLASS	"/sys/class/drm"
#define MODULE_CLASS	"/sys/class/gpubusy"
#define DRM_MAJOR	226
#define SENSOR_COUNT	(GPUBUSY_PACKAGE_POWER + 1)

struct gpubusy {
	struct gpubusy_gpu *first_gpu;
	bool narrowed, started, witness;
	int hotplug_fd;
	uint64_t rescan_ns;

	/* The step in progress, or the last */
	uint64_t step, step_ns;
	unsigned int what;

	/* descriptors.c */
	struct map holders;
	uint64_t sweep_step;
	unsigned int kept_descriptors;

	/* cgroups.c */
	struct map cgroup_paths;
	uint64_t cgroup_walk_ns;

	/* accounts.c */
	uint64_t keep_cgroups_ns;
};

/* What a rescan found at an address. The GPU is attached afresh when any of it changes. */
struct sighting {
	bool seen;
	int card;
	ino_t card_inode, module_inode;
	ino_t binding;		/* the link to its driver, which each bind makes anew */
	nlink_t parts;		/* grows as the driver adds engines and sensors after its card */
};

struct power {
	int status_fd, control_fd;
	/* Since when it has been awake and left alone, and its time asleep before that. */
	uint64_t quiet_since_ns;
	double suspended_ms;
	unsigned int idle_probes;
	uint64_t checked_step;
	bool held;
};

struct sensor {
	double value;
	int error;
	const struct sensor_file *file;
	int fd;
	double last_raw;
	uint64_t last_ns;
};

struct accounts {
	struct map clients, processes, cgroups;
	struct map drm_files;			/* fdinfo.c */
	struct classes classes;			/* that those have named */
	uint32_t class_engines[MAX_CLASSES];	/* and the engines that each stands for */
	bool following;				/* the last step read clients */
	bool any_timed, any_untimed;		/* of those that fdinfo showed in this step */
	bool owes_second_read;			/* of a new client that counts in cycles */
	bool on_source_time;			/* their times are as old as the device's */
	uint64_t step_ns[GPUBUSY_MAX_ENGINES];	/* what this step credited to them */
	uint64_t ahead_ns[GPUBUSY_MAX_ENGINES];	/* how far that has run ahead of the device */
	uint64_t unattributed_ns[GPUBUSY_MAX_ENGINES];
	double unattributed_busy[GPUBUSY_MAX_ENGINES];
	struct gpubusy_usage unattributed;
	const struct gpubusy_usage **listed;	/* processes, then cgroups */
};

struct gpubusy_gpu {
	struct gpubusy *context;
	struct gpubusy_gpu *next;
	bool selected;
	struct sighting attached, found;
	ino_t dead_module_inode;		/* its files stay a while after it has let go */

	struct gpubusy_info info;
	char label[64], address[64], driver[32], source[32], name[160];
	char device[320];			/* its directory in sysfs */
	char missing[256];
	struct gpubusy_counter counters[GPUBUSY_MAX_COUNTERS];

	const struct backend *backend;
	void *state;
	struct snapshot snapshot;
	bool has_baseline, has_window, was_awaited;
	uint64_t last_step_ns, last_tick_ns;	/* when it was last read; and had news */
	uint64_t step_ns[GPUBUSY_MAX_ENGINES];	/* each engine's busy time in the last step */
	bool was_busy;

	struct gpubusy_reading reading;
	uint64_t totals[GPUBUSY_MAX_COUNTERS], interval_start[GPUBUSY_MAX_COUNTERS];
	uint64_t pending_ns, pending_wall_ns;	/* measured, and passed, in this interval */
	double values[GPUBUSY_MAX_COUNTERS];
	/* ledger.c: what the totals above, and the accounts' times, are indexed by */
	struct gpubusy_counter total_names[GPUBUSY_MAX_COUNTERS], account_names[GPUBUSY_MAX_ENGINES];

	struct power power;
	bool sensors_found;
	struct sensor sensors[SENSOR_COUNT];
	int render_fd, render_rest;		/* amdgpu.c */
	bool opened_render_node;
	struct accounts accounts;
};

/* gpu.c */
struct gpubusy_gpu *new_gpu(struct gpubusy *context, const char *address, unsigned int index);
void attach_gpu(struct gpubusy_gpu *gpu);
void detach_gpu(struct gpubusy_gpu *gpu);
void discover_gpus(struct gpubusy *context);
bool has_driver(const struct gpubusy_gpu *gpu, const char *driver);
__attribute__((format(printf, 2, 3)))
const char *explain(struct gpubusy_gpu *gpu, const char *format, ...);

/* context.c */
int rescan_if_due(struct gpubusy *context);

/* ledger.c: gives the counters from @first on the totals that their names had before. */
void align_totals(struct gpubusy_gpu *gpu, unsigned int first);
void move_total(uint64_t *totals, unsigned int from, unsigned int to, bool is_new);

/* measure.c */
void abandon_interval(struct gpubusy_gpu *gpu);

/* module.c */
const char *module_missing_stream(struct gpubusy_gpu *gpu);
const char *module_advice(struct gpubusy_gpu *gpu);

/* pmu.c */
int add_i915_engines(struct gpubusy_gpu *gpu, uint64_t configs[GPUBUSY_MAX_ENGINES]);

/* power.c */
void open_power(struct gpubusy_gpu *gpu);
void close_power(struct gpubusy_gpu *gpu);

/* sensors.c and amdgpu.c */
void clear_sensors(struct gpubusy_gpu *gpu);
void read_driver_sensors(struct gpubusy_gpu *gpu, unsigned int what);
void close_sensors(struct gpubusy_gpu *gpu);
void read_amdgpu_stats(struct gpubusy_gpu *gpu);
int read_amdgpu_levels(int fd, unsigned int mhz[MAX_CLOCK_LEVELS]);

/* accounts.c */
void begin_accounts_step(struct gpubusy_gpu *gpu);
void end_accounts_step(struct gpubusy_gpu *gpu, bool followed);
int end_accounts_interval(struct gpubusy_gpu *gpu);
void abandon_accounts_interval(struct gpubusy_gpu *gpu);
void move_accounts(struct gpubusy_gpu *gpu, unsigned int from, unsigned int to, bool is_new);
void free_accounts(struct gpubusy_gpu *gpu);

/* cgroups.c */
bool read_process_cgroup(pid_t pid, char *path, size_t size);
bool cgroup_exists(const char *path);
void clear_cgroup_paths(struct gpubusy *context);

/* fdinfo.c: reports the clients among the processes visited in this step. */
void report_fdinfo_clients(struct gpubusy_gpu *gpu, bool with_time);
const char *fdinfo_missing_processes(struct gpubusy_gpu *gpu);

#endif
