/* SPDX-License-Identifier: GPL-2.0-only */
/* How gpu-load tells an Intel model what a job does. */
#ifndef INTEL_BATCH_H
#define INTEL_BATCH_H

#include "truth.h"

#define MI_BATCH_BUFFER_END	0x05000000
#define BATCH_MARK		0x2b0575

/* Bits of RING_CTL. */
#define RING_WAIT_SEMAPHORE	(1 << 10)
#define RING_WAIT_EVENT		(1 << 11)

/*
 * To the hardware and to the driver's command parser each of the first three words is MI_NOOP,
 * whose low 22 bits are free. The parser moves batches, so their addresses can say nothing.
 */
struct batch {
	uint32_t mark;
	uint32_t length;	/* job_offset() in steps */
	uint32_t waits;		/* RING_WAIT_* that the engine shows for the whole job */
	uint32_t end;
};

static inline struct batch batch_for(uint64_t us, uint32_t waits)
{
	return (struct batch){ BATCH_MARK, job_offset(us) / JOB_STEP, waits, MI_BATCH_BUFFER_END };
}

#endif
