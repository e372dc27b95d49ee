// SPDX-License-Identifier: GPL-2.0-only
/* A source may build on the engines of those before it. */
#include "source.h"

const struct gpubusy_source_ops *const gpubusy_sources[] = {
	&gpubusy_amd_reset_source,
	&gpubusy_amd_registers_source,
#if defined(CONFIG_PCI) && defined(CONFIG_PERF_EVENTS)
	&gpubusy_i915_source,
	&gpubusy_xe_source,
	&gpubusy_intel_registers_source,
#endif
	&gpubusy_sched_source,
	&gpubusy_amd_firmware_source,
	&gpubusy_virtio_source,
	NULL
};
