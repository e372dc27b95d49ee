// SPDX-License-Identifier: GPL-2.0-only
/* The AMD tables, against register values that drivers printed on real machines. */
#include <kselftest_harness.h>

#include "chips/amd.h"

#define TONGA		0x6939
#define BARTS		0x6738
#define TAHITI		0x6798

/* Returns the names of the busy fields of one register, in table order, with a space after each. */
static const char *decode(__u16 id, enum amd_register_id which, __u32 value)
{
	const struct amd_chip *chip = gpubusy_amd_find_chip(id);
	static char names[512];
	int length = 0;

	names[0] = '\0';
	for (const struct amd_field *field = gpubusy_amd_fields; field->name; field++) {
		const struct amd_register *reg = gpubusy_amd_locate(chip, field);

		if (reg && reg->id == which && ((value ^ reg->invert) >> field->bit & 1))
			length += snprintf(names + length, sizeof(names) - length, "%s ", field->name);
	}
	return names;
}

/* github.com/GPUOpen-LibrariesAndSDKs/MxGPU-Virtualization/issues/13 */
TEST(a_halted_tonga_is_idle)
{
	EXPECT_STREQ("", decode(TONGA, AMD_GRBM_STATUS, 0x00003028));
	EXPECT_STREQ("", decode(TONGA, AMD_GRBM_STATUS2, 0x00000008));
	EXPECT_STREQ("bif ", decode(TONGA, AMD_SRBM_STATUS, 0x20000040));
	EXPECT_STREQ("", decode(TONGA, AMD_SRBM_STATUS2, 0));
}

/* The value is from the same Tonga, but only other generations are read by this register. */
TEST(a_dma_status_register_sets_a_bit_for_idle)
{
	EXPECT_STREQ("", decode(TAHITI, AMD_DMA0_STATUS, 0x46dee557));
	EXPECT_STREQ("sdma1 ", decode(TAHITI, AMD_DMA1_STATUS, 0x46dee556));
}

/* github.com/freebsd/drm-kmod/issues/239 and github.com/voidlinux/void-packages/issues/14789 */
TEST(hung_evergreens)
{
	EXPECT_STREQ("gfx ee sx sh spi pa cp gui ", decode(BARTS, AMD_GRBM_STATUS, 0xa2701ca0));
	EXPECT_STREQ("gfx ee sx sh spi sc db cp cb gui ", decode(BARTS, AMD_GRBM_STATUS, 0xe5703ca0));
}

/* github.com/NixOS/nixpkgs/issues/31154 */
TEST(a_hung_southern_island)
{
	EXPECT_STREQ("gfx vgt ia_no_dma ia sx spi bci sc pa db cp cb gui ",
		     decode(TAHITI, AMD_GRBM_STATUS, 0xe7de0028));
	EXPECT_STREQ("mcb mcc bif ", decode(TAHITI, AMD_SRBM_STATUS, 0x20000ac0));
}

TEST(chips_with_gfxoff_and_chips_before_r600_are_not_listed)
{
	static const __u16 never[] = {
		0x69a0, 0x69af, 0x15dd, 0x15d8, 0x15e7, 0x1636, 0x1638, 0x164c, 0x731f, 0x73bf,
		0x744c, 0x74a1, 0x7100, 0x791e, 0x0000, 0xffff,
	};

	for (size_t i = 0; i < ARRAY_SIZE(never); i++)
		EXPECT_EQ(NULL, gpubusy_amd_find_chip(never[i]));
}

static const char *repeated_name(const struct amd_chip *chip)
{
	for (const struct amd_field *a = gpubusy_amd_fields; a->name; a++)
		for (const struct amd_field *b = gpubusy_amd_fields; b < a; b++)
			if (gpubusy_amd_locate(chip, a) && gpubusy_amd_locate(chip, b) &&
			    !*a->group == !*b->group && !strcmp(a->name, b->name))
				return a->name;
	return "";
}

TEST(each_chip_is_listed_once_and_has_each_name_once)
{
	for (const struct amd_chip *chip = gpubusy_amd_chips; chip->family; chip++) {
		EXPECT_EQ(1, __builtin_popcount(chip->traits & AMD_GENERATIONS));
		for (const __u16 *id = chip->ids; *id; id++)
			EXPECT_EQ(chip, gpubusy_amd_find_chip(*id));
		EXPECT_STREQ("", repeated_name(chip));
	}
}

TEST_HARNESS_MAIN
