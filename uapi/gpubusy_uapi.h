/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The gpubusy module's binary interfaces: /dev/gpubusyN, and the files "layout" and "totals" in
 * /sys/class/gpubusy/gpubusyN/.
 *
 * Rules:
 * - Every structure has the same layout for 32-bit and 64-bit programs.
 * - Padding and unknown flags must be zero, or the call fails with EINVAL.
 * - Records grow only at the end, and new types may appear: step by the size in the header, and
 *   skip what you do not know.
 * - Times are nanoseconds of CLOCK_MONOTONIC.
 */
#ifndef _UAPI_LINUX_GPUBUSY_H
#define _UAPI_LINUX_GPUBUSY_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define GPUBUSY_MAX_ENGINES	32
#define GPUBUSY_MAX_REGISTERS	32
#define GPUBUSY_MAX_COUNTERS	256
#define GPUBUSY_MAX_SAMPLE_HZ	100000
#define GPUBUSY_MAX_READERS	64		/* started streams on one GPU */
#define GPUBUSY_MAX_WAKEUP	(1 << 20)	/* bytes */
#define GPUBUSY_MAX_CLIENTS	4096		/* accounts on one GPU */

enum gpubusy_state {
	GPUBUSY_ACTIVE,
	GPUBUSY_SUSPENDED,	/* asleep, so known to be idle */
	GPUBUSY_UNREADABLE,	/* in reset, gone from the bus, or answering all-ones */
	GPUBUSY_UNSUPPORTED,
};

/* What a counter is, and the unit of its total. */
enum gpubusy_kind {
	GPUBUSY_ENGINE,		/* ns busy */
	GPUBUSY_UNIT,		/* ns busy; a block inside the GPU */
	GPUBUSY_WAIT,		/* ns that an engine waited for an event */
	GPUBUSY_SEMAPHORE,	/* ns that an engine waited for a semaphore */
	GPUBUSY_QUEUED,		/* bytes in an engine's ring; in samples only */
	GPUBUSY_FREQUENCY,	/* MHz * ns, so that the mean is its growth over measured_ns's */
	GPUBUSY_RESIDENCY,	/* ns in a power-saving state */
	GPUBUSY_EVENTS,		/* a count */
};

#define GPUBUSY_COUNTER_TOTAL		(1 << 0)	/* has a public total */
#define GPUBUSY_COUNTER_SAMPLED		(1 << 1)	/* can be selected for samples */
#define GPUBUSY_COUNTER_PRIVILEGED	(1 << 2)	/* sampling it always needs CAP_PERFMON */

#define GPUBUSY_NO_ENGINE	0xff

/**
 * struct gpubusy_counter - one thing that is measured
 * @name: unique among the counters of its kind
 * @group: what it is shown with, such as "GRBM" or "TA"; empty for an engine
 * @kind: an &enum gpubusy_kind
 * @flags: GPUBUSY_COUNTER_*
 * @engine: the engine that it is or belongs to, or GPUBUSY_NO_ENGINE
 * @reg: for a sampled counter other than an engine, the register that holds it
 * @mask: its bits in that register's value. A unit is busy if any is set.
 * @pad: zero
 *
 * The file "layout" is an array of these, fixed while the GPU is attached. Engines come first, so
 * that engine N is counter N.
 */
struct gpubusy_counter {
	char name[32];
	char group[16];
	__u8 kind;
	__u8 flags;
	__u8 engine;
	__u8 reg;
	__u32 mask;
	__u32 pad[2];
};

enum gpubusy_record_type {
	GPUBUSY_RECORD_SAMPLE = 1,
	GPUBUSY_RECORD_STATE,
	GPUBUSY_RECORD_LOST,
	GPUBUSY_RECORD_RATE,
	GPUBUSY_RECORD_JOB,
	GPUBUSY_RECORD_TOTALS,
};

/**
 * struct gpubusy_record - the start of every record
 * @time_ns: when it happened
 * @size: of the whole record; a multiple of 8
 * @type: an &enum gpubusy_record_type
 * @flags: depend on the type
 * @value: depends on the type
 *
 * Two types are nothing but this header:
 * - STATE: @value is the &enum gpubusy_state from now on. A stream begins with one. There are no
 *   samples unless the state is GPUBUSY_ACTIVE.
 * - RATE: @value is the samples a second from now on: fewer than were asked for while the sampler
 *   is held to its CPU budget.
 */
struct gpubusy_record {
	__aligned_u64 time_ns;
	__u16 size;
	__u8 type;
	__u8 flags;
	__u32 value;
};

/* The GPU is doing work that these samples cannot see, so an idle engine may be a busy one. */
#define GPUBUSY_SAMPLE_INCOMPLETE	(1 << 0)

/**
 * struct gpubusy_sample - the GPU at one instant. Samples arrive in time order.
 * @header: its value is the weight: the nanoseconds up to time_ns that this sample stands for
 * @engines: bit N is set if engine N is selected and busy
 * @registers: a value for each selected register, lowest first, with 1 for busy in every unit's
 *	bit whichever way round the chip has it
 */
struct gpubusy_sample {
	struct gpubusy_record header;
	__u32 engines;
	__u32 registers[];
};

/**
 * struct gpubusy_lost - records that were dropped because this reader's buffer was full
 * @header: its value is the number of records other than samples and jobs
 * @samples: samples dropped since the last such record
 * @jobs: jobs dropped likewise, or not followed because too many were in flight
 */
struct gpubusy_lost {
	struct gpubusy_record header;
	__aligned_u64 samples;
	__aligned_u64 jobs;
};

#define GPUBUSY_JOB_EARLY	(1 << 0)	/* began before the watch; its times begin there */
#define GPUBUSY_JOB_UNSEEN_END	(1 << 1)	/* its end was noticed up to 100 ms late */
#define GPUBUSY_JOB_NEVER_RAN	(1 << 2)	/* cancelled; start_ns is its end */
#define GPUBUSY_JOB_UPPER_BOUND	(1 << 3)	/* may have shared the engine after start_ns */
#define GPUBUSY_JOB_BY_DRIVER	(1 << 4)	/* the driver's own work, such as page tables */

/**
 * struct gpubusy_job - a job that has ended, at the header's time_ns
 * @header: its flags are GPUBUSY_JOB_*, and its value is the engine
 * @submit_ns: when the process submitted it
 * @start_ns: when it reached the engine and the job before it on its ring had ended
 * @context: with @seqno, names the job as dma-fence tracepoints do. The jobs of one context run in
 *	order.
 * @seqno: see @context
 * @cgroup: the submitter's cgroup v2 ID, which is the inode number of its directory
 * @pid: the submitting process, in the reader's namespace; 0 if unknown or outside it
 * @ring: tells apart the rings that feed one engine, whose jobs may overlap
 * @comm: the submitting process's name: any bytes, ending with a NUL
 */
struct gpubusy_job {
	struct gpubusy_record header;
	__aligned_u64 submit_ns;
	__aligned_u64 start_ns;
	__aligned_u64 context;
	__aligned_u64 seqno;
	__aligned_u64 cgroup;
	__u32 pid;
	__u32 ring;
	char comm[16];
};

/**
 * struct gpubusy_totals - every public total at one instant; a record, and the file "totals"
 * @header: its value is the &enum gpubusy_state
 * @measured_ns: time for which the figures are known: watched, and active or suspended
 * @totals: indexed as "layout" is, up to the last counter with GPUBUSY_COUNTER_TOTAL
 */
struct gpubusy_totals {
	struct gpubusy_record header;
	__aligned_u64 measured_ns;
	__aligned_u64 totals[];
};

#define GPUBUSY_STREAM_JOBS	(1 << 0)	/* a record for each job */
#define GPUBUSY_STREAM_TOTALS	(1 << 1)	/* the totals, every 100 ms */

/**
 * struct gpubusy_stream - what one reader wants
 * @flags: GPUBUSY_STREAM_*
 * @sample_hz: mean samples a second, or 0 for none
 * @engines: bit N selects engine N. With @registers also 0, every engine that can be sampled.
 * @registers: bit N selects register N
 * @wakeup_bytes: read() and poll() wait until this much is pending; 0 for any record
 * @wakeup_ms: or until anything is pending this long after the last read, to the next 100 ms;
 *	0 for never
 * @pad: zero
 *
 * A change of state, or a buffer that is half full, ends the wait too. With O_NONBLOCK, read()
 * returns whatever is pending.
 */
struct gpubusy_stream {
	__u32 flags;
	__u32 sample_hz;
	__u32 engines;
	__u32 registers;
	__u32 wakeup_bytes;
	__u32 wakeup_ms;
	__u32 pad[2];
};

#define GPUBUSY_CLIENT_OPEN	(1 << 0)	/* has the GPU open now */
#define GPUBUSY_CLIENT_TIMED	(1 << 1)	/* this GPU's jobs are followed: busy_ns is valid */

/**
 * struct gpubusy_client - one process's use of the GPU from within one cgroup
 * @id: never reused while the GPU is attached
 * @cgroup: as in &struct gpubusy_job
 * @pid: as in &struct gpubusy_job
 * @uid: its real user, in the caller's namespace
 * @flags: GPUBUSY_CLIENT_*
 * @pad: zero
 * @comm: as in &struct gpubusy_job
 * @jobs: how many of its jobs have ended
 * @busy_ns: by engine. Where jobs overlap they share the time, so that clients add up to the
 *	engine. It only grows.
 *
 * A process stays listed for 10 s after it last had a job, or was seen with the GPU open.
 */
struct gpubusy_client {
	__aligned_u64 id;
	__aligned_u64 cgroup;
	__u32 pid;
	__u32 uid;
	__u32 flags;
	__u32 pad;
	char comm[16];
	__aligned_u64 jobs;
	__aligned_u64 busy_ns[8];
};

/**
 * struct gpubusy_clients - asks who uses the GPU, as of the last totals
 * @clients: address of an array of &struct gpubusy_client
 * @count: in, the room there; out, the number of clients, of which those that fit were written
 * @pad: zero
 * @time_ns: out, the time_ns of those totals
 * @measured_ns: out, their measured_ns
 */
struct gpubusy_clients {
	__aligned_u64 clients;
	__u32 count;
	__u32 pad;
	__aligned_u64 time_ns;
	__aligned_u64 measured_ns;
};

#define GPUBUSY_IOCTL_TYPE	0xbd

/*
 * Starts this descriptor's stream, once; closing it stops the stream.
 * EACCES: needs CAP_PERFMON, by dev.gpubusy.stream_paranoid or GPUBUSY_COUNTER_PRIVILEGED.
 * EINVAL: a bad rate, selection, mark, flag or padding. EOPNOTSUPP: this GPU has no samples, or
 * no jobs. EBUSY: already started. EMFILE: too many readers. ENOMEM: over the memory cap.
 */
#define GPUBUSY_IOC_START	_IOW(GPUBUSY_IOCTL_TYPE, 0, struct gpubusy_stream)

/*
 * Lists the caller's own clients, or all with CAP_PERFMON. Like a read in sysfs it starts a watch
 * that lasts 10 s, and needs no privilege and no stream. With O_NONBLOCK it does not wait for the
 * first window.
 */
#define GPUBUSY_IOC_CLIENTS	_IOWR(GPUBUSY_IOCTL_TYPE, 1, struct gpubusy_clients)

#endif
