// SPDX-License-Identifier: GPL-2.0-only
/* Scheduler names are those that each driver passes to drm_sched_init(). */
#include "sched.h"

#define ROUTES(...)		.routes = (const struct sched_route[]){ __VA_ARGS__, { } }
#define TO(name, to, ...)	{ .prefix = name, .engine = to, __VA_ARGS__ }
#define IF_SAMPLED(name, to)	TO(name, to, .only_with = to)
#define AMD_VIDEO(name)		TO(name, "video", .only_without = "uvd")

const struct sched_driver gpubusy_sched_drivers[] = {
	{
		.name = "amdgpu",
		.hardware = "AMD chips with GFXOFF (Vega 12, Raven and later APUs, RDNA), and newer",
		.flags = SCHED_NUMBERED_OWNERS,
		/* Compute rings run on the graphics block, whose busy bit counts them too. */
		ROUTES(TO("gfx", "gfx"), TO("comp_", "gfx"),
		       IF_SAMPLED("sdma0", "sdma0"), IF_SAMPLED("page0", "sdma0"),
		       IF_SAMPLED("sdma1", "sdma1"), IF_SAMPLED("page1", "sdma1"),
		       TO("sdma", "sdma", .only_without = "sdma0"),
		       TO("page", "sdma", .only_without = "sdma0"),
		       IF_SAMPLED("uvd", "uvd"), TO("vce", "vce", .only_with = "uvd"),
		       AMD_VIDEO("uvd"), AMD_VIDEO("vce"), AMD_VIDEO("vcn"), AMD_VIDEO("jpeg"),
		       AMD_VIDEO("vpe")),
	}, {
		.name = "etnaviv",
		.hardware = "Vivante",
		.flags = SCHED_PARENT_IS_NOT_GPU,
		.core_driver = "etnaviv-gpu",
		ROUTES(TO("", "gpu")),
	}, {
		.name = "lima",
		.hardware = "Arm Mali Utgard",
		ROUTES(TO("gp", "gp"), TO("pp", "pp")),
	}, {
		.name = "msm",
		.hardware = "Qualcomm Adreno",
		.flags = SCHED_PARENT_IS_NOT_GPU,
		ROUTES(TO("ring", "gpu")),
	}, {
		.name = "nouveau",
		.hardware = "NVIDIA, for clients that use its VM_BIND interface",
		.flags = SCHED_UPPER_BOUND,
		ROUTES(TO("nouveau_sched", "gpu")),
	}, {
		.name = "panfrost",
		.hardware = "Arm Mali Midgard, Bifrost, early Valhall",
		/* Its job slots have had one name and several. */
		ROUTES(TO("", "gpu")),
	}, {
		.name = "panthor",
		.hardware = "Arm Mali with a command stream front end",
		.flags = SCHED_UPPER_BOUND,
		ROUTES(TO("panthor-queue", "gpu")),
	}, {
		.name = "powervr",
		.hardware = "Imagination PowerVR",
		.flags = SCHED_UPPER_BOUND,
		ROUTES(TO("pvr-queue", "gpu")),
	}, {
		.name = "v3d",
		.hardware = "Broadcom V3D",
		ROUTES(TO("v3d_bin", "bin"), TO("v3d_render", "render"), TO("v3d_tfu", "tfu"),
		       TO("v3d_csd", "csd"), TO("v3d_cache_clean", "cache_clean")),
	},
	{ }
};
