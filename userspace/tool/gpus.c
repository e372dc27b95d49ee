// SPDX-License-Identifier: GPL-2.0-only
/* Turns -d options into a context. */
#include <argz.h>
#include <stdlib.h>
#include <unistd.h>

#include "tool.h"

static char *chosen;
static size_t chosen_size;

void choose_device(const char *devices)
{
	if (!*devices)
		usage_error("-d needs a card, render node, PCI address or index");
	if (argz_add_sep(&chosen, &chosen_size, devices, ','))
		must(NULL);
}

struct gpubusy *open_gpus(void)
{
	struct gpubusy *context = gpubusy_open();

	if (!context)
		err(1, "cannot look for GPUs");
	if (!gpubusy_next_gpu(context, NULL))
		errx(1, "no GPU found ('gpubusy doctor' says why)");
	for (char *device = NULL; (device = argz_next(chosen, chosen_size, device));)
		if (gpubusy_select(context, device))
			errx(1, "no GPU matches '%s' ('gpubusy list' shows them)", SAFE(device));
	return context;
}
