/* SPDX-License-Identifier: GPL-2.0-only */
/* What the stand-ins for other tools share. As those do, they exit with 1 for any mistake. */
#ifndef COMPAT_H
#define COMPAT_H

#include "top/top.h"

struct gpubusy *open_context(void);

/*
 * Narrows the context to the first GPU of a vendor that @accepts, which is given @wanted. Returns
 * whether there is one.
 */
bool select_first(struct gpubusy *context, uint16_t vendor_id,
		  bool (*accepts)(struct gpubusy_gpu *gpu, void *wanted), void *wanted);

/* For select_first(). @device is as for gpubusy_select(), or NULL for any. */
bool is_device(struct gpubusy_gpu *gpu, void *device);

/*
 * Waits for the next report with a new figure for the load. Returns false if told to stop. Unless
 * @patient, exits if the GPU cannot be measured, or has been gone or unreadable for too long.
 */
bool next_report(struct session *session, bool patient);

/* Exits if anything could not be written. */
void flush_or_exit(FILE *file);

/* A whole number in this range, or exits. What follows it is ignored: callers pass "1000ms". */
unsigned int parse_count(int option, const char *text, int base, long min, long max);

#endif
