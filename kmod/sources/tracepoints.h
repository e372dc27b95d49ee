/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes on tracepoints that their owners do not export. */
#ifndef GPUBUSY_TRACEPOINTS_H
#define GPUBUSY_TRACEPOINTS_H

#include <linux/tracepoint.h>

/**
 * struct gpubusy_probe - a function for a tracepoint
 * @name: of the tracepoint
 * @old_name: optional; what earlier kernels call it
 * @function: takes a void * and then the tracepoint's arguments
 */
struct gpubusy_probe {
	const char *name, *old_name;
	void *function;
};

#define GPUBUSY_MAX_PROBES	3

struct gpubusy_probes {
	const struct gpubusy_probe *probes;
	unsigned int nr;
	struct tracepoint *tracepoints[GPUBUSY_MAX_PROBES];
};

bool gpubusy_probes_find(struct gpubusy_probes *set, const char *module,
			 const struct gpubusy_probe *probes, unsigned int nr);
int gpubusy_probes_attach(struct gpubusy_probes *set, void *data);
void gpubusy_probes_detach(struct gpubusy_probes *set, void *data);

#endif
