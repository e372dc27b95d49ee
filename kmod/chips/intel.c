// SPDX-License-Identifier: GPL-2.0-only
#include "intel.h"

static const struct intel_units gen4_instdone = { "INSTDONE", 0x206c, {
	[1] = "CP", "IC1", "IC0", "MA1", "MA0", "MAP_L2", "MAP_FILTER", "CC", "PS", "BYPASS",
	"FILTER", "SAMPLER_CACHE", "TEXTURE_DECOMPRESS", "TEXTURE_FETCH", "QUAD_CACHE", "DG",
	"PROJECTION", "DISPATCHER",
	[21] = "WM", "SE", "SF", "EU13", "EU12", "EU11", "EU10", "EU03", "EU02", "EU01", "EU00",
} };

static const struct intel_units i965_instdone1 = { "INSTDONE1", 0x207c, {
	"VF", "VS0", "GS", "CL", "ISC", "URB", "UC0", "UC1", "EM0", "EM1", "MAW", "MASF", "MASM",
	"SVTW", "SVRR", "SVRW", "SVDR", "SVDW", "SVSM", "GW",
} };

/* SF1 and DG1 are numbered because G4x has an SF and a DG in INSTDONE too. */
static const struct intel_units g4x_instdone1 = { "INSTDONE1", 0x207c, {
	"VF", "VS0", "GS", "CL", "SF1", "URB", "WIZ", "PL", "SO", "SI", "DG1", "FT", "DM", "SC",
	"FL", "QC", "MASM", "SVSM",
	[20] = "MAWB", "DAP", "RC", "MT", "ISC", "SVRR", "SVRW", "SVDR", "SVDW", "MASF", "CS", "BCS",
} };

static const struct intel_units gen5_instdone = { "INSTDONE", 0x206c, {
	[1] = "AM", "AC", "AI", "GW", "TS", "SVTS", "TD", "VFE", "ISC2", "ISC1", "ISC0", "MA2",
	"MA1", "MA0", "VC1", "MATH2", "MATH1", "MATH0", "VCP", "EU23", "EU22", "EU21", "EU20",
	"EU13", "EU12", "EU11", "EU10", "EU03", "EU02", "EU01", "EU00",
} };

static const struct intel_units gen6_instdone = { "INSTDONE", 0x206c, {
	[1] = "AVS", "HIZ", "GW", "TS",
	[6] = "TD", "VFE", "IEF", "VSC", "ISC32", "ISC10", "IC0", "IC1", "IC2", "IC3", "EU00",
	"EU01", "EU02", "MA0", "EU10", "EU11", "EU12", "MA1", "EU20", "EU21", "EU22", "MA2",
	"EU30", "EU31", "EU32", "MA3",
} };

static const struct intel_units gen6_instdone1 = { "INSTDONE1", 0x207c, {
	"VF", "VS0", "GS", "CL", "SF", "VME", "PL", "SO", "SI", "DG", "FT", "DM", "SC", "FL", "QC",
	"SVSM", "WMFE", "IZ", "PSD", "DAP", "RCZ", "VDI", "RCPBE", "RCPFE", "MT", "ISC", "SVG",
	"RCC", "SVRW", "WMBE", "CS", "GAM",
} };

#define GEN8_INSTDONE								\
	[2] = "VS", "HS", "TE", "DS", "GS", "SOL", "CL", "SF",			\
	[13] = "URBM", "SVG", "GAFS", "VFE", [18] = "GAFM", [20] = "RS", "CS", "SDE"

static const struct intel_units gen8_instdone = { "INSTDONE", 0x206c, {
	GEN8_INSTDONE, [1] = "VF", [12] = "TDG", [17] = "TSG", [19] = "GAM", [23] = "FBC",
} };

static const struct intel_units gen11_instdone = { "INSTDONE", 0x206c, {
	GEN8_INSTDONE, [1] = "VF", [11] = "TDG1", "TDG", [17] = "TSG", [19] = "GAM",
	[23] = "FBC", "TSG1",
} };

static const struct intel_units gen12_instdone = { "INSTDONE", 0x206c, {
	GEN8_INSTDONE, [1] = "VFG", [11] = "TDG1", "TDG0", [17] = "TSG0", [19] = "GAFD",
	[23] = "RCCFBC", "TSG1",
} };

static const struct intel_units xehp_instdone = { "INSTDONE", 0x206c, {
	[1] = "VFG", [16] = "VFE", [20] = "RS", "CS", [23] = "RCCFBC",
} };

#define GEN8_SC									\
	"SVL", "WMFE", "WMBE", "HIZ", "STC", "IZ", "SBE",			\
	[8] = "RCZ", "RCC", "RCPBE", "RCPFE", "DAPB", "DAPRBE",			\
	[15] = "SARB", "DC0", "DC1", "DC2", [20] = "GW0", "GW1", "GW2", [24] = "TDC"

static const struct intel_units gen8_sc = { "SC", 0x7100, { GEN8_SC } };

static const struct intel_units gen9_sc = { "SC", 0x7100, {
	GEN8_SC, [19] = "DC3", [23] = "GW3",
} };

static const struct intel_units gen11_sc = { "SC", 0x7100, {
	GEN8_SC, [19] = "DC3", [23] = "GW3", [25] = "SFBE",
} };

#define RCS	0x2000
#define BCS	0x22000
#define VCS0	0x1c0000
#define VCS2	0x1d0000
#define VECS0	0x1c8000
#define VECS1	0x1d8000

#define GEN8_RINGS							\
	.privileged = 1,						\
	.rings = { { RCS }, { BCS }, { 0x12000, 0x1c000 }, { 0x1a000 } }

#define GEN11_RINGS(...)						\
	.privileged = 1,						\
	.any_may_be_fused = 1,						\
	.rings = { { RCS }, { BCS }, __VA_ARGS__ }

#define IDS(...) .ids = (const struct intel_ids[]){ __VA_ARGS__, { } }

const struct intel_family gpubusy_intel_families[] = {
	{
		.name = "Gen3",
		IDS({ 0x2582, 0x2592 }, { 0x2772, 0x27ae }, { 0x29b2, 0x29d2 }, { 0xa001, 0xa011 }),
		.rings = { { RCS } },
	}, {
		.name = "Gen4: i965",
		IDS({ 0x2972, 0x29a2 }, { 0x2a02, 0x2a12 }),
		.rings = { { RCS } },
		.units = { &gen4_instdone, &i965_instdone1 },
	}, {
		.name = "Gen4: G45",
		IDS({ 0x2a42, 0x2a42 }, { 0x2e02, 0x2e92 }),
		.rings = { { RCS }, [INTEL_VIDEO] = { 0x4000 } },
		.units = { &gen4_instdone, &g4x_instdone1 },
	}, {
		.name = "Gen5: Ironlake",
		IDS({ 0x0042, 0x0046 }),
		.rings = { { RCS }, [INTEL_VIDEO] = { 0x4000 } },
		.units = { &gen5_instdone, &g4x_instdone1 },
	}, {
		.name = "Gen6: Sandy Bridge",
		IDS({ 0x0102, 0x0126 }),
		.rings = { { RCS }, { BCS }, { 0x12000 } },
		.units = { &gen6_instdone, &gen6_instdone1 },
	}, {
		/*
		 * Never give this row a register. These chips can hang the machine when two CPUs
		 * touch one cache line of them, and the lock with which i915 prevents it is private.
		 */
		.name = "Gen7: Ivy Bridge, Haswell, Bay Trail",
		IDS({ 0x0152, 0x016a }, { 0x0402, 0x042e }, { 0x0a02, 0x0a2e }, { 0x0c02, 0x0c2e },
		    { 0x0d02, 0x0d2e }, { 0x0f30, 0x0f33 }),
	}, {
		.name = "Gen8: Broadwell, Cherry View",
		IDS({ 0x1602, 0x163e }, { 0x22b0, 0x22b3 }),
		GEN8_RINGS,
		.units = { &gen8_instdone, &gen8_sc },
	}, {
		.name = "Gen9: Skylake to Comet Lake, Broxton, Gemini Lake",
		IDS({ 0x1902, 0x193d }, { 0x5902, 0x593b }, { 0x87c0, 0x87ca }, { 0x3e90, 0x3ea9 },
		    { 0x9b21, 0x9bf6 }, { 0x0a84, 0x0a84 }, { 0x1a84, 0x1a85 }, { 0x5a84, 0x5a85 },
		    { 0x3184, 0x3185 }),
		GEN8_RINGS,
		.units = { &gen8_instdone, &gen9_sc },
	}, {
		.name = "Gen11: Ice Lake",
		IDS({ 0x8a50, 0x8a71 }),
		GEN11_RINGS({ VCS0, VCS2 }, { VECS0 }),
		.units = { &gen11_instdone, &gen11_sc },
	}, {
		.name = "Gen11: Elkhart Lake, Jasper Lake",
		IDS({ 0x4541, 0x4571 }, { 0x4e51, 0x4e71 }),
		GEN11_RINGS({ VCS0 }, { VECS0 }),
		.units = { &gen11_instdone, &gen11_sc },
	}, {
		.name = "Gen12: Tiger Lake, DG1, Alder Lake, Raptor Lake",
		IDS({ 0x9a40, 0x9af8 }, { 0x4905, 0x4909 }, { 0x4626, 0x46d4 }, { 0xa720, 0xa7ad }),
		GEN11_RINGS({ VCS0, VCS2 }, { VECS0 }),
		.units = { &gen12_instdone, &gen11_sc },
	}, {
		.name = "Gen12: Rocket Lake",
		IDS({ 0x4c80, 0x4c9a }),
		GEN11_RINGS({ VCS0 }, { VECS0 }),
		.units = { &gen12_instdone, &gen11_sc },
	}, {
		.name = "Gen12: DG2",
		IDS({ 0x5690, 0x56c2 }),
		GEN11_RINGS({ VCS0, VCS2 }, { VECS0, VECS1 }, { 0x1a000, 0x1c000, 0x1e000, 0x26000 }),
		.units = { &xehp_instdone },
	}, {
		.name = "Gen12: Meteor Lake, Arrow Lake",
		IDS({ 0x7d40, 0x7dd5 }, { 0xb640, 0xb640 }),
		GEN11_RINGS({ VCS0, VCS2 }, { VECS0 }, { 0x1a000 }),
		.units = { &xehp_instdone },
	},
	{ }
};

const char *const gpubusy_intel_classes[INTEL_NR_CLASSES] = { "rcs", "bcs", "vcs", "vecs", "ccs" };

/* NULL for a PCI device that is not listed, whose registers must be left alone. */
const struct intel_family *gpubusy_intel_find_family(__u16 id)
{
	const struct intel_family *family;
	const struct intel_ids *ids;

	for (family = gpubusy_intel_families; family->name; family++)
		for (ids = family->ids; ids->last; ids++)
			if (id >= ids->first && id <= ids->last)
				return family;
	return NULL;
}
