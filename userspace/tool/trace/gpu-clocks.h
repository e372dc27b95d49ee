/* SPDX-License-Identifier: GPL-2.0-only */
/* Records a GPU's core and memory clocks from its driver's sensors. */
#ifndef TRACE_GPU_CLOCKS_H
#define TRACE_GPU_CLOCKS_H

#include "capture.h"

/* NULL if the GPU has no such sensors, or if its stream gives its clocks. */
struct gpu_clocks *gpu_clocks_open(const struct capture *capture);
/* Writes a reading of each clock that is known, if one is due at this time. */
void gpu_clocks_poll(struct session *session, struct capture *capture, uint64_t time);
void gpu_clocks_close(struct gpu_clocks *clocks);

#endif
