/* SPDX-License-Identifier: GPL-2.0-only */
/* The formats of "export". Each writes to standard output. */
#ifndef TRACE_EXPORT_H
#define TRACE_EXPORT_H

#include "recording.h"

/* Counters are averaged over STEP, or given for each sample if that is 0. */
void export_perfetto(struct recording *recording, uint64_t step);
void export_csv(struct recording *recording, uint64_t step);
void export_svg(struct recording *recording);

#endif
