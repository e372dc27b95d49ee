/* SPDX-License-Identifier: GPL-2.0-only */
/* What gpu-load needs for each DRM driver. Everything exits on failure. */
#ifndef LOAD_H
#define LOAD_H

#include <stdbool.h>

#include "truth.h"

#define MAX_IN_FLIGHT 32

struct driver {
	const char *name;
	const char *const *engines;	/* ends with NULL */
	void (*prepare)(int engine);
	/* A slot, below MAX_IN_FLIGHT, is waited for before it is used again. */
	void (*submit)(int slot, uint64_t us);
	void (*wait)(int slot);
	void (*allocate_vram)(uint64_t bytes);	/* optional */
};

extern const struct driver amdgpu_driver, i915_driver, radeon_driver, xe_driver;

void call_named(const char *name, unsigned long request, void *argument);
#define call(request, ...) call_named(#request, request, __VA_ARGS__)

#endif
