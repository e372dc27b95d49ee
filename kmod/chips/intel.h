/* SPDX-License-Identifier: GPL-2.0-only */
/* Which registers of Intel chips may be read. Plain data, which tests compile too. */
#ifndef GPUBUSY_CHIPS_INTEL_H
#define GPUBUSY_CHIPS_INTEL_H

#include <linux/stddef.h>
#include <linux/types.h>

/* Both drivers number them so in their interfaces. */
enum intel_class {
	INTEL_RENDER,
	INTEL_COPY,
	INTEL_VIDEO,
	INTEL_ENHANCE,
	INTEL_COMPUTE,
	INTEL_NR_CLASSES
};

#define INTEL_MAX_RINGS		4	/* of one class */
#define INTEL_MAX_UNIT_GROUPS	2

/**
 * struct intel_units - a register in which a render unit's bit is set once it is done
 * @group: the register's name
 * @offset: in BAR 0
 * @names: by bit
 */
struct intel_units {
	const char *group;
	__u32 offset;
	const char *names[32];
};

struct intel_ids {
	__u16 first, last;
};

/**
 * struct intel_family - chips with the same registers
 * @name: for people
 * @ids: ranges of PCI device IDs; ends with an empty one
 * @privileged: registers are read only for a reader with CAP_PERFMON
 * @any_may_be_fused: a chip with fewer engines of a class may lack any of them, not just the last
 * @rings: by class, the base of each engine's registers in BAR 0
 * @units: those that it has
 */
struct intel_family {
	const char *name;
	const struct intel_ids *ids;
	__u8 privileged;
	__u8 any_may_be_fused;
	__u32 rings[INTEL_NR_CLASSES][INTEL_MAX_RINGS];
	const struct intel_units *units[INTEL_MAX_UNIT_GROUPS];
};

/* Ends with a row that has no name. */
extern const struct intel_family gpubusy_intel_families[];
extern const char *const gpubusy_intel_classes[INTEL_NR_CLASSES];

const struct intel_family *gpubusy_intel_find_family(__u16 id);

#endif
