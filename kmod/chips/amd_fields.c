// SPDX-License-Identifier: GPL-2.0-only
/* Where each AMD generation keeps its busy bits, from the headers of radeon and amdgpu. */
#include "amd.h"

#define FROM(generation)	(AMD_GENERATIONS & ~((generation) - 1))
#define UP_TO(generation)	(2 * (generation) - 1)
#define RANGE(first, last)	(FROM(AMD_##first) & UP_TO(AMD_##last))
#define ALL			AMD_GENERATIONS

#define REGISTER(name, ...)	{ AMD_##name, #name, __VA_ARGS__ }

static const struct amd_register registers[] = {
	REGISTER(GRBM_STATUS,		0x8010,	ALL, 0),
	REGISTER(GRBM_STATUS2,		0x8008,	FROM(AMD_SI), 0),
	REGISTER(SRBM_STATUS,		0x0e50,	UP_TO(AMD_VI), 0),
	/* radeon and amdgpu disagree on where SI has this one. */
	REGISTER(SRBM_STATUS2,		0x0e4c,	AMD_CIK | AMD_VI, 0),
	REGISTER(DMA0_STATUS,		0xd034,	UP_TO(AMD_SI), 1),
	REGISTER(DMA0_STATUS,		0x4a14,	FROM(AMD_GFX9), 1),
	REGISTER(DMA1_STATUS,		0xd834,	AMD_CAYMAN | AMD_SI, 1),
	REGISTER(DMA1_STATUS,		0x5214,	AMD_GFX9 | AMD_VEGA10, 1),
	REGISTER(DMA1_STATUS,		0x6214,	FROM(AMD_GFX9) | AMD_LATE_DMA1, 1),
	REGISTER(TA_STATUS,		0x9520,	FROM(AMD_SI) | AMD_UNGATED, 0),
	REGISTER(VGT_CNTL_STATUS,	0x88f0,	RANGE(SI, GFX9) | AMD_UNGATED, 0),
	REGISTER(RLC_GPM_STAT,		0xc400,	AMD_CIK | AMD_UNGATED, 0),
	REGISTER(RLC_GPM_STAT,		0x3b100, RANGE(VI, GFX9) | AMD_UNGATED, 0),
	REGISTER(MC_HUB_MISC_STATUS,	0x20c8,	RANGE(SI, VI) | AMD_UNGATED, 0),
	{ }
};

#define ENGINE(name, reg, ...)	{ name, "", AMD_##reg, __VA_ARGS__ }
#define GRBM(name, ...)		{ name, AMD_PUBLIC_GROUP, AMD_GRBM_STATUS, __VA_ARGS__ }
#define GRBM2(name, ...)	{ name, AMD_PUBLIC_GROUP, AMD_GRBM_STATUS2, __VA_ARGS__ }
#define SRBM(name, ...)		{ name, "SRBM", AMD_SRBM_STATUS, __VA_ARGS__ }
#define VCE(name, ...)		{ name, "VCE", AMD_SRBM_STATUS2, __VA_ARGS__ }
#define SDMA(name, ...)		{ "sdma" name, "SDMA", AMD_SRBM_STATUS2, __VA_ARGS__ }
#define TA(name, bit)		{ "ta_" name, "TA", AMD_TA_STATUS, bit, ALL }
#define VGT(name, ...)		{ "vgt_" name, "VGT", AMD_VGT_CNTL_STATUS, __VA_ARGS__ }
#define POWER(name, ...)	{ "pwr_" name, "GFX PWR", AMD_RLC_GPM_STAT, __VA_ARGS__ }
#define HUB(name, ...)		{ "hub_" name, "MC HUB", AMD_MC_HUB_MISC_STATUS, __VA_ARGS__ }

/* A field also needs its register to apply. Rows of one name never apply together. */
const struct amd_field gpubusy_amd_fields[] = {
	ENGINE("gfx",	GRBM_STATUS,	31, ALL),
	ENGINE("sdma0",	SRBM_STATUS2,	5, ALL),
	ENGINE("sdma0",	DMA0_STATUS,	0, ALL),
	ENGINE("sdma1",	SRBM_STATUS2,	6, ALL | AMD_TWO_DMA),
	ENGINE("sdma1",	DMA1_STATUS,	0, ALL | AMD_TWO_DMA),
	ENGINE("uvd",	SRBM_STATUS,	19, ALL | AMD_UVD),
	ENGINE("vce",	SRBM_STATUS2,	7, ALL | AMD_VCE),

	/* radeon names only bit 31 on R700; its other bits are taken to be Evergreen's. */
	GRBM("ee",		10, UP_TO(AMD_SI)),
	GRBM("vc",		11, AMD_R600),
	GRBM("ta",		14, FROM(AMD_R700)),
	GRBM("gds",		15, FROM(AMD_CAYMAN)),
	GRBM("vgt_no_dma",	16, UP_TO(AMD_CAYMAN)),
	GRBM("wd_no_dma",	16, RANGE(CIK, GFX9)),
	GRBM("ge_no_dma",	16, AMD_GFX10),
	GRBM("vgt",		17, UP_TO(AMD_GFX9)),
	GRBM("ta",		18, AMD_R600),
	GRBM("ia_no_dma",	18, RANGE(CAYMAN, GFX9)),
	GRBM("tc",		19, AMD_R600),
	GRBM("ia",		19, RANGE(CAYMAN, GFX9)),
	GRBM("sx",		20, ALL),
	GRBM("sh",		21, UP_TO(AMD_CAYMAN)),
	GRBM("wd",		21, RANGE(CIK, GFX9)),
	GRBM("ge",		21, AMD_GFX10),
	GRBM("spi",		22, ALL),
	GRBM("smx",		23, AMD_R600),
	GRBM("bci",		23, FROM(AMD_SI)),
	GRBM("sc",		24, ALL),
	GRBM("pa",		25, ALL),
	GRBM("db",		26, ALL),
	GRBM("cr",		27, AMD_R600),
	GRBM("cp_coherency",	28, ALL),
	GRBM("cp",		29, ALL),
	GRBM("cb",		30, ALL),
	GRBM("gui",		31, ALL),

	GRBM2("rlc",		8, AMD_SI),
	GRBM2("tc",		9, AMD_SI),
	GRBM2("utcl2",		15, FROM(AMD_GFX9)),
	GRBM2("ea",		16, FROM(AMD_GFX9)),
	GRBM2("rmi",		17, FROM(AMD_GFX9)),
	GRBM2("rlc",		24, FROM(AMD_CIK)),
	GRBM2("tc",		25, RANGE(CIK, GFX9)),
	GRBM2("tcp",		25, AMD_GFX10),
	GRBM2("cpf",		28, FROM(AMD_CIK)),
	GRBM2("cpc",		29, FROM(AMD_CIK)),
	GRBM2("cpg",		30, FROM(AMD_CIK)),

	/* Not public: bif, the bus interface, is busy with the very read that samples it. */
	SRBM("vmc",		8, ALL),
	SRBM("mcb",		9, ALL),
	SRBM("mcb_non_display",	10, FROM(AMD_EVERGREEN)),
	SRBM("mcc",		11, FROM(AMD_EVERGREEN)),
	SRBM("mcd",		12, FROM(AMD_EVERGREEN)),
	SRBM("bif",		29, ALL),

	TA("in", 24), TA("fg", 25), TA("la", 26), TA("fl", 27), TA("ta", 28), TA("fa", 29),
	TA("al", 30),

	VGT("busy", 0, ALL), VGT("out_indx", 1, ALL), VGT("out", 2, ALL), VGT("pt", 3, ALL),
	VGT("te", 4, ALL), VGT("vr", 5, ALL), VGT("pi", 6, ALL), VGT("gs", 7, ALL),
	VGT("hs", 8, ALL), VGT("te11", 9, ALL), VGT("primgen", 10, AMD_GFX9),

	/* For these, busy means on. */
	POWER("gfx_power", 1, ALL), POWER("gfx_clock", 2, ALL), POWER("gfx_ls", 3, ALL),
	POWER("gfx_pipeline_power", 4, FROM(AMD_VI)),

	/* The video blocks' own registers lose power, so only SRBM's view of them is read. */
	{ "uvd", "UVD", AMD_SRBM_STATUS, 19, ALL | AMD_UVD },
	VCE("vce0", 7, ALL | AMD_VCE), VCE("vce1", 14, AMD_VI | AMD_VCE),

	HUB("read", 0, ALL), HUB("write", 1, ALL),
	HUB("hub_rdreq", 2, UP_TO(AMD_CIK)), HUB("hub_rdreq", 3, AMD_VI),
	HUB("hub_rdret", 3, UP_TO(AMD_CIK)), HUB("hub_rdret", 4, AMD_VI),
	HUB("hub_wrreq", 4, UP_TO(AMD_CIK)), HUB("hub_wrreq", 5, AMD_VI),
	HUB("hub_wrret", 5, UP_TO(AMD_CIK)), HUB("hub_wrret", 6, AMD_VI),
	HUB("rpb_read", 6, UP_TO(AMD_CIK)), HUB("rpb_read", 9, AMD_VI),
	HUB("rpb_write", 7, UP_TO(AMD_CIK)), HUB("rpb_write", 10, AMD_VI),
	HUB("mcd_read", 8, UP_TO(AMD_CIK)), HUB("mcd_read", 12, AMD_VI),
	HUB("mcd_write", 9, UP_TO(AMD_CIK)), HUB("mcd_write", 13, AMD_VI),

	SDMA("0", 5, ALL), SDMA("0_rq_pending", 0, ALL),
	SDMA("1", 6, ALL | AMD_TWO_DMA), SDMA("1_rq_pending", 2, ALL | AMD_TWO_DMA),
	{ }
};

static int applies(const struct amd_chip *chip, __u32 row)
{
	return (row & chip->traits & AMD_GENERATIONS) && !(row & ~chip->traits & ~AMD_GENERATIONS);
}

/* Returns the register in which @chip has @field, or NULL if it has no such field. */
const struct amd_register *gpubusy_amd_locate(const struct amd_chip *chip,
					      const struct amd_field *field)
{
	const struct amd_register *reg;

	if (!applies(chip, field->applies_to))
		return NULL;
	for (reg = registers; reg->name; reg++)
		if (reg->id == field->reg && applies(chip, reg->applies_to))
			return reg;
	return NULL;
}
