/* SPDX-License-Identifier: GPL-2.0-only */
/* AMD chips whose status registers can be read at any time. Plain data, which tests compile too. */
#ifndef GPUBUSY_CHIPS_AMD_H
#define GPUBUSY_CHIPS_AMD_H

#include <linux/stddef.h>
#include <linux/types.h>

/* A row applies to a chip if it has the chip's generation and the chip has all its features. */
#define AMD_R600		(1 << 0)
#define AMD_R700		(1 << 1)
#define AMD_EVERGREEN		(1 << 2)
#define AMD_CAYMAN		(1 << 3)
#define AMD_SI			(1 << 4)
#define AMD_CIK			(1 << 5)
#define AMD_VI			(1 << 6)
#define AMD_GFX9		(1 << 7)
#define AMD_GFX10		(1 << 8)
#define AMD_GENERATIONS		0xfff

#define AMD_UVD			(1 << 12)
#define AMD_VCE			(1 << 13)
#define AMD_TWO_DMA		(1 << 14)
#define AMD_UNGATED		(1 << 15)	/* blocks that no ioctl reads never lose power */
#define AMD_VEGA10		(1 << 16)	/* where the second DMA engine is */
#define AMD_LATE_DMA1		(1 << 17)	/* likewise */
#define AMD_MAY_BE_VF		(1 << 18)	/* in a guest, a virtual function looks the same */

enum amd_register_id {
	AMD_GRBM_STATUS,
	AMD_GRBM_STATUS2,
	AMD_SRBM_STATUS,
	AMD_SRBM_STATUS2,
	AMD_DMA0_STATUS,
	AMD_DMA1_STATUS,
	/* The driver lets any user read those above, by ioctl, and nobody those below. */
	AMD_TA_STATUS,
	AMD_VGT_CNTL_STATUS,
	AMD_RLC_GPM_STAT,
	AMD_MC_HUB_MISC_STATUS,
	AMD_NR_REGISTERS,
	AMD_FIRST_PRIVILEGED = AMD_TA_STATUS
};

struct amd_register {
	enum amd_register_id id;
	const char *name;
	__u32 offset;		/* in bytes */
	__u32 applies_to;
	__u32 invert;		/* bits that mean idle */
};

struct amd_field {
	const char *name;
	const char *group;	/* empty for an engine */
	enum amd_register_id reg;
	__u8 bit;
	__u32 applies_to;
};

struct amd_chip {
	const char *family;
	__u32 traits;		/* one generation, and features */
	const __u16 *ids;	/* ends with 0 */
};

/* The group whose units are public. */
#define AMD_PUBLIC_GROUP	"GRBM"

/* Each ends with a row that has no name. */
extern const struct amd_chip gpubusy_amd_chips[];
extern const struct amd_field gpubusy_amd_fields[];

const struct amd_chip *gpubusy_amd_find_chip(__u16 id);
const struct amd_register *gpubusy_amd_locate(const struct amd_chip *chip,
					      const struct amd_field *field);

#endif
