/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libgpubusy: how busy each GPU is, and who is using it.
 *
 * Rules:
 * - Failure is -1 or NULL, with errno set. The library never prints or exits.
 * - A figure that is not known is NAN, never 0.
 * - One thread at a time may use a context and its GPUs. Contexts and readers are independent.
 * - Structures belong to the library and grow only at the end. They, and the strings in them, are
 *   valid until the next gpubusy_update() or gpubusy_rescan().
 * - Names of processes and cgroups are any bytes that their owners chose.
 * - Times are nanoseconds of CLOCK_MONOTONIC.
 * - Nothing here wakes a GPU or keeps it awake, gpubusy_clock_*() and a witness aside.
 */
#ifndef GPUBUSY_H
#define GPUBUSY_H

#include <linux/gpubusy.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct gpubusy;		/* a context: the machine's GPUs, and what has been read from them */
struct gpubusy_gpu;	/* valid until its context is closed */
struct gpubusy_reader;	/* a stream of raw records */
struct gpubusy_clock;	/* a GPU's clock settings, as they once were */

const char *gpubusy_version(void);

/* Finding GPUs */

/* Succeeds with no GPU too. Starts no measurement. */
struct gpubusy *gpubusy_open(void);
void gpubusy_close(struct gpubusy *context);

/*
 * As gpubusy_open(), but each GPU is measured by a figure of its driver that the module does not
 * use, so as to check the module. The source is "fdinfo", "sysfs", "ioctl" or "none". One with a
 * sample_hz takes a glance at each step, so step that often; it wakes no GPU, but keeps an awake
 * one awake.
 */
struct gpubusy *gpubusy_open_witness(void);

/*
 * Narrows the context to one GPU, or with further calls to several. @device is a card ("card1",
 * "/dev/dri/card1"), a render node, a link to either, a bus address ("0000:03:00.0", "03:00.0") or
 * an index. Fails with ENODEV if no GPU matches.
 */
int gpubusy_select(struct gpubusy *context, const char *device);
bool gpubusy_gpu_matches(struct gpubusy_gpu *gpu, const char *device);

/*
 * The selected GPU after @previous, the first if that is NULL, or NULL at the end. A GPU that goes
 * away stays in the list, not present; if it comes back, so does its handle. New ones come last.
 */
struct gpubusy_gpu *gpubusy_next_gpu(struct gpubusy *context, struct gpubusy_gpu *previous);

#define gpubusy_for_each_gpu(gpu, context) \
	for (struct gpubusy_gpu *gpu = NULL; (gpu = gpubusy_next_gpu(context, gpu));)

/* Becomes readable when GPUs may have come or gone; then call gpubusy_rescan(). */
int gpubusy_fd(struct gpubusy *context);

/* Returns 1 if a GPU came, went or changed its source, else 0. gpubusy_update() does this too. */
int gpubusy_rescan(struct gpubusy *context);

/**
 * struct gpubusy_info - what a GPU is
 * @index: its place among all the context's GPUs, selected or not
 * @card: N of /dev/dri/cardN, or -1
 * @render: N of /dev/dri/renderDN, or -1
 * @vendor_id: PCI vendor, or 0
 * @device_id: PCI device, or 0
 * @present: false once it has gone; the rest is then as it last was, but for nodes that
 *	another GPU has taken
 * @has_module: the gpubusy module measures it, so that a reader may be opened
 * @generation: changes whenever @counters does
 * @counter_count: the length of @counters
 * @engine_count: how many of @counters, from the first, are engines
 * @counters: everything that is measured. With the module, its file "layout".
 * @label: "card0", or the address where there is no card
 * @address: "0000:03:00.0", or the device's name on another bus
 * @driver: "amdgpu"
 * @source: where the load comes from. The module's "registers", "driver", "jobs" or
 *	"jobs-upper-bound"; without it "pmu", "sysfs", "fdinfo" or "nvml"; or "none".
 * @sample_hz: the rate behind the source "registers" when the GPU was found; else 0
 */
struct gpubusy_info {
	unsigned int index;
	int card;
	int render;
	uint16_t vendor_id;
	uint16_t device_id;
	bool present;
	bool has_module;
	unsigned int generation;
	unsigned int counter_count;
	unsigned int engine_count;
	const struct gpubusy_counter *counters;
	const char *label;
	const char *address;
	const char *driver;
	const char *source;
	unsigned int sample_hz;
};

const struct gpubusy_info *gpubusy_gpu_info(struct gpubusy_gpu *gpu);

/* Such as "AMD Radeon HD 7790/8770", from pci.ids where that is installed. Never NULL. */
const char *gpubusy_gpu_name(struct gpubusy_gpu *gpu);

/* The state now. The module must measure to tell, so if it was not, this waits about 200 ms. */
enum gpubusy_state gpubusy_gpu_state(struct gpubusy_gpu *gpu);

/* "active", "suspended", "unreadable" or "unsupported" */
const char *gpubusy_state_name(enum gpubusy_state state);

/* The index of a counter, or -1. */
int gpubusy_gpu_find_counter(struct gpubusy_gpu *gpu, enum gpubusy_kind kind, const char *name);

enum gpubusy_feature {
	GPUBUSY_FEATURE_LOAD,		/* the whole device's load */
	GPUBUSY_FEATURE_PROCESSES,	/* every user's processes */
	GPUBUSY_FEATURE_STREAM,		/* gpubusy_reader_open() */
};

/* NULL if the caller has this in full; else one line on what is missing and how to grant it. */
const char *gpubusy_gpu_missing(struct gpubusy_gpu *gpu, enum gpubusy_feature feature);

/* Measuring */

#define GPUBUSY_READ_PROCESSES		(1 << 0)	/* engine time by process and cgroup */
#define GPUBUSY_READ_PROCESS_MEMORY	(1 << 1)	/* their memory too */
#define GPUBUSY_READ_SENSORS		(1 << 2)	/* memory, clocks, power, temperature */
#define GPUBUSY_READ_DRIVER_STATS	(1 << 3)	/* the dearer sensors, marked below */
#define GPUBUSY_READ_USUAL \
	(GPUBUSY_READ_PROCESSES | GPUBUSY_READ_PROCESS_MEMORY | GPUBUSY_READ_SENSORS)

/* Update at least this often, or time goes unmeasured and processes end unseen. */
#define GPUBUSY_MAX_UPDATE_MS		5000

/*
 * Begins an interval on every selected GPU, at once. Optional: the first update otherwise does so
 * and waits about 200 ms, so that the first reading is already right.
 */
int gpubusy_start(struct gpubusy *context, unsigned int what);

/*
 * Ends the interval on every selected GPU and begins the next. The load is always read; @what adds
 * GPUBUSY_READ_*. The module's figures move every 100 ms, and an update that finds nothing new
 * leaves the percentages as they were. A GPU that fails is no error: its reading says so.
 */
int gpubusy_update(struct gpubusy *context, unsigned int what);

/* Keeps measuring without ending the interval, for intervals above GPUBUSY_MAX_UPDATE_MS. */
int gpubusy_keep_alive(struct gpubusy *context, unsigned int what);

/**
 * struct gpubusy_reading - a GPU over the last interval
 * @time_ns: when it ended
 * @interval_ns: for how much of it the load is known
 * @measured_ns: the sum of all intervals so far
 * @state: at its end. A GPU that has gone is unreadable.
 * @busy: the busiest engine, in percent
 * @values: by counter. Percent for kinds that count nanoseconds, the mean MHz for a frequency, and
 *	a rate a second for events. NAN for a counter with no total.
 * @totals: by counter, in the units of &enum gpubusy_kind, since the context began to measure. They
 *	only grow, also when a GPU goes and comes back. A frequency's wraps in 64 bits.
 * @process_count: for gpubusy_gpu_process()
 * @cgroup_count: for gpubusy_gpu_cgroup()
 * @source_measured_ns: see @source_totals
 * @source_totals: the source's own totals, as last read. The module's are the same for every
 *	program and outlive it; they start again when the GPU does.
 */
struct gpubusy_reading {
	uint64_t time_ns;
	uint64_t interval_ns;
	uint64_t measured_ns;
	enum gpubusy_state state;
	double busy;
	const double *values;
	const uint64_t *totals;
	unsigned int process_count;
	unsigned int cgroup_count;
	uint64_t source_measured_ns;
	const uint64_t *source_totals;
};

/* Never NULL. Before the first update every figure is NAN. */
const struct gpubusy_reading *gpubusy_gpu_reading(struct gpubusy_gpu *gpu);

/**
 * struct gpubusy_usage - what one process or cgroup used of one GPU, or what nobody is seen to have
 * @pid: 0 unless it is a process
 * @uid: a process's user, or -1
 * @ended: the process no longer has the GPU open, or no process in the cgroup has
 * @name: the process's name, the cgroup's path, or "unattributed"
 * @cgroup: a path such as "/system.slice/x.service", or "" if unknown
 * @busy: its largest share of any engine over the interval, in percent
 * @engine_busy: its share of each engine. With the unattributed row these add up to the engine's.
 * @engine_ns: its time on each engine, since it was first listed. It only grows.
 * @jobs: how many of its jobs have ended since then; NAN unless the module follows jobs
 * @vram_bytes: in the GPU's own memory now
 * @system_bytes: in system memory that the GPU uses (GTT) now
 * @visible_vram_bytes: the part of @vram_bytes that the CPU can reach
 */
struct gpubusy_usage {
	pid_t pid;
	uid_t uid;
	bool ended;
	const char *name;
	const char *cgroup;
	double busy;
	const double *engine_busy;
	const uint64_t *engine_ns;
	double jobs;
	double vram_bytes;
	double system_bytes;
	double visible_vram_bytes;
};

/*
 * Busiest first; NULL past the end. Only processes that the caller may see are listed. One that has
 * ended is listed for the interval in which it last ran. A cgroup keeps the time of its ended
 * processes, and stays while it exists and for 5 minutes after the last; at most 4096 idle ones do.
 */
const struct gpubusy_usage *gpubusy_gpu_process(struct gpubusy_gpu *gpu, unsigned int index);
const struct gpubusy_usage *gpubusy_gpu_cgroup(struct gpubusy_gpu *gpu, unsigned int index);

/* From now on, also keeps each cgroup that was in use after this time. */
void gpubusy_keep_cgroups(struct gpubusy *context, uint64_t since_ns);

/* The rest of the device's load: the kernel's work, and that of processes out of sight. */
const struct gpubusy_usage *gpubusy_gpu_unattributed(struct gpubusy_gpu *gpu);

/*
 * The path of the cgroup with this ID, as in &struct gpubusy_job, or NULL. @pid, if not 0, is a
 * process that was in it, which makes the search short. Valid until the next call.
 */
const char *gpubusy_cgroup_path(struct gpubusy *context, uint64_t id, pid_t pid);

enum gpubusy_sensor {
	GPUBUSY_VRAM_USED,		/* bytes */
	GPUBUSY_VRAM_TOTAL,
	GPUBUSY_VISIBLE_VRAM_USED,
	GPUBUSY_VISIBLE_VRAM_TOTAL,
	GPUBUSY_GTT_USED,
	GPUBUSY_GTT_TOTAL,
	GPUBUSY_CORE_CLOCK,		/* MHz */
	GPUBUSY_CORE_CLOCK_MAX,
	GPUBUSY_MEMORY_CLOCK,
	GPUBUSY_MEMORY_CLOCK_MAX,
	GPUBUSY_POWER,			/* W */
	GPUBUSY_POWER_LIMIT,
	GPUBUSY_TEMPERATURE,		/* degrees Celsius */
	GPUBUSY_FAN,			/* RPM */
	GPUBUSY_VOLTAGE,		/* mV */
	/* With GPUBUSY_READ_DRIVER_STATS: */
	GPUBUSY_NORTHBRIDGE_VOLTAGE,	/* mV */
	GPUBUSY_UVD_VCLK,		/* MHz */
	GPUBUSY_UVD_DCLK,
	GPUBUSY_VCE_ECCLK,
	GPUBUSY_FIRMWARE_LOAD,		/* percent */
	GPUBUSY_MEMORY_LOAD,
	GPUBUSY_BYTES_MOVED,		/* totals since the driver was loaded */
	GPUBUSY_EVICTIONS,
	GPUBUSY_FENCES_SIGNALED,
	GPUBUSY_FENCES_EMITTED,
	GPUBUSY_PACKAGE_POWER,		/* W; the whole chip around an integrated GPU */
};

/*
 * As of the last update. If NAN, errno says why: EAGAIN, reading it would wake the GPU or keep it
 * awake; EACCES, it needs more privilege; ENODATA, this GPU has none, or it was not asked for.
 */
double gpubusy_gpu_sensor(struct gpubusy_gpu *gpu, enum gpubusy_sensor sensor);

/* A name that ends in the unit, such as "vram_used_bytes"; NULL past the last sensor. */
const char *gpubusy_sensor_name(enum gpubusy_sensor sensor);

/* The raw stream */

/*
 * Starts a stream of the records of <linux/gpubusy.h>. Fails as GPUBUSY_IOC_START does, or with
 * ENOENT without the module or its node; gpubusy_gpu_missing() explains that and EACCES.
 */
struct gpubusy_reader *gpubusy_reader_open(struct gpubusy_gpu *gpu,
					   const struct gpubusy_stream *request);
void gpubusy_reader_close(struct gpubusy_reader *reader);

/* Readable at the request's wake-up mark; hangs up when the GPU goes. */
int gpubusy_reader_fd(struct gpubusy_reader *reader);

/*
 * The next record, valid until the next call. Never waits: fails with EAGAIN when none is pending,
 * and with ENODEV once the GPU has gone.
 */
const struct gpubusy_record *gpubusy_reader_next(struct gpubusy_reader *reader);

/* Locking the clock, which needs root. Intel (i915, xe) and amdgpu. */

/*
 * Notes the present settings. Fails with EOPNOTSUPP, EACCES, EBUSY while another handle has them,
 * or ENOTRECOVERABLE if amdgpu's clock was set by hand, which cannot be read back. The handle
 * works in a forked child too, which can restore after its parent is killed.
 */
struct gpubusy_clock *gpubusy_clock_save(struct gpubusy_gpu *gpu);

/* The slowest and fastest clock that can be locked. */
void gpubusy_clock_range(struct gpubusy_clock *clock, unsigned int *min_mhz, unsigned int *max_mhz);

/* Returns the MHz that were set: the nearest step to @mhz. ERANGE outside the range. */
int gpubusy_clock_lock(struct gpubusy_clock *clock, unsigned int mhz);
int gpubusy_clock_restore(struct gpubusy_clock *clock);

/* Restores nothing. */
void gpubusy_clock_free(struct gpubusy_clock *clock);

#ifdef __cplusplus
}
#endif

#endif
