/* SPDX-License-Identifier: GPL-2.0-only */
/* The measuring that "serve" and "metrics" share. */
#ifndef SERVE_EXPORTER_H
#define SERVE_EXPORTER_H

#include <signal.h>

#include "tool.h"

struct exporter {
	struct gpubusy *context;
	uint64_t due_ns;	/* when exporter_keep_alive() next has work to do */
};

/* Unless GPUs were @chosen, it starts with none too: one may come later. */
void exporter_start(struct exporter *exporter, bool chosen);

/* Keeps measuring between pages. */
void exporter_keep_alive(struct exporter *exporter);

/* Reads everything that a page shows. */
void exporter_update(struct exporter *exporter);

/* A child that ends, such as a helper of NVML's, is no reason to. */
static inline bool asks_to_stop(int caught_signal)
{
	return caught_signal && caught_signal != SIGCHLD;
}

#endif
