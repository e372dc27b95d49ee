/* SPDX-License-Identifier: GPL-2.0-only */
/* What the writer and the readers of a recording share. docs/recording-format.md specifies it. */
#ifndef TRACE_FORMAT_H
#define TRACE_FORMAT_H

#include <linux/gpubusy.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FORMAT_MAJOR		1
#define FORMAT_MINOR		0

/* Both are skippable zstd frames. The header goes on with the major and the minor version. */
#define HEADER_MAGIC		"\x5b\x2a\x4d\x18\x0c\0\0\0GPUBUSY\0"
#define TRAILER			"\x5b\x2a\x4d\x18\x08\0\0\0GBSY-END"
#define MAGIC_SIZE		16
#define HEADER_SIZE		20

#define DEFAULT_RECORDING	"gpubusy.data"

#define MAX_FRAME_LOG		20
#define MAX_FRAME		(1 << MAX_FRAME_LOG)
#define MAX_GPUS		256
#define MAX_COUNTERS		512
#define MAX_OWNERS		(1 << 22)
#define MAX_STRING		4096
#define MAX_NAME		63	/* what views show of a name that they repeat */
#define MAX_WORDS		64
#define MAX_BLOCK_SAMPLES	65536
#define MAX_TIME		(UINT64_C(1) << 62)

enum record_type {
	RECORD_INFO = 1,
	RECORD_CLOCK,
	RECORD_GPU,
	RECORD_COUNTER,
	RECORD_OWNER,
	RECORD_SAMPLES,
	RECORD_JOB,
	RECORD_STATE,
	RECORD_RATE,
	RECORD_LOST,
	RECORD_TOTALS,
	RECORD_LEVEL,
	RECORD_TYPES
};

enum sample_column { COLUMN_INTERVAL, COLUMN_WEIGHT, COLUMN_FLAGS, COLUMN_WORDS };
enum plane_form { PLANE_CONSTANT, PLANE_BYTES };

#define GPU_HAS_JOBS		(1 << 0)
#define GPU_HAS_NO_STARTS	(1 << 1)	/* its jobs have JOB_NO_START */
#define COUNTER_HAS_TOTAL	(1 << 0)

/* Beside GPUBUSY_JOB_*: only the submit and the end are known, and start is the submit. */
#define JOB_NO_START		(1 << 8)

struct gpu_description {
	uint32_t index;
	const char *card, *render, *driver, *address, *model, *source;
	uint32_t sample_hz;
	uint32_t flags;
};

struct counter {
	const char *name, *group;
	uint32_t kind;		/* an enum gpubusy_kind, or a later one */
	uint32_t flags;
	uint32_t engine;	/* 1 + the counter of the engine that it belongs to, or 0 */
	uint32_t word, mask;	/* where samples hold it; no mask if they do not */
};

struct job {
	uint64_t submit, start, end;
	uint64_t context, seqno;
	uint32_t owner, ring, flags;
	uint16_t gpu, engine;
};

struct sample {
	uint32_t weight, flags;
	uint32_t word_count;
	uint32_t words[MAX_WORDS];
};

struct losses {
	uint64_t samples, jobs, others;
};

struct totals {
	uint64_t measured;
	uint32_t count;
	uint64_t values[MAX_COUNTERS];
};

struct level {
	uint32_t counter, value;
	uint64_t length;
};

struct clocks {
	uint64_t monotonic, boottime, realtime;
};

#endif
