/* SPDX-License-Identifier: GPL-2.0-only */
/* The chosen jobs in the order of their submission, in constant memory. */
#ifndef TRACE_JOB_ORDER_H
#define TRACE_JOB_ORDER_H

#include "recording.h"

struct job_order *job_order_open(struct recording *recording);
bool job_order_next(struct job_order *order, struct job *job);
void job_order_close(struct job_order *order);

#endif
