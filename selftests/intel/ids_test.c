// SPDX-License-Identifier: GPL-2.0-only
/* The Intel table, against the PCI IDs in the newest kernel's headers. */
#include <kselftest_harness.h>
#include <pciids.h>

#include "chips/intel.h"

#define ID(id, ...)		id
#define IDS(platform)		((const __u16[]){ INTEL_##platform##_IDS(ID), 0 })
#define IS(platform, family)	{ #platform, IDS(platform), family }
#define UNLISTED		"none"

static const struct {
	const char *name;
	const __u16 *ids;
	const char *family;	/* how its row's name begins */
} platforms[] = {
	IS(I830, UNLISTED), IS(I845G, UNLISTED), IS(I85X, UNLISTED), IS(I865G, UNLISTED),
	IS(I915G, "Gen3"), IS(I915GM, "Gen3"), IS(I945G, "Gen3"), IS(I945GM, "Gen3"),
	IS(G33, "Gen3"), IS(PNV, "Gen3"),
	IS(I965G, "Gen4: i965"), IS(I965GM, "Gen4: i965"),
	IS(G45, "Gen4: G45"), IS(GM45, "Gen4: G45"),
	IS(ILK, "Gen5"),
	IS(SNB, "Gen6"),
	IS(IVB, "Gen7"), IS(HSW, "Gen7"), IS(VLV, "Gen7"),
	IS(BDW, "Gen8"), IS(CHV, "Gen8"),
	IS(SKL, "Gen9"), IS(BXT, "Gen9"), IS(GLK, "Gen9"), IS(KBL, "Gen9"), IS(CFL, "Gen9"),
	IS(WHL, "Gen9"), IS(CML, "Gen9"),
	IS(CNL, UNLISTED),
	IS(ICL, "Gen11: Ice"),
	IS(EHL, "Gen11: Elkhart"), IS(JSL, "Gen11: Elkhart"),
	IS(TGL, "Gen12: Tiger"), IS(DG1, "Gen12: Tiger"), IS(ADLS, "Gen12: Tiger"),
	IS(ADLP, "Gen12: Tiger"), IS(ADLN, "Gen12: Tiger"), IS(RPLS, "Gen12: Tiger"),
	IS(RPLU, "Gen12: Tiger"), IS(RPLP, "Gen12: Tiger"),
	IS(RKL, "Gen12: Rocket"),
	IS(DG2, "Gen12: DG2"), IS(ATS_M, "Gen12: DG2"),
	IS(MTL, "Gen12: Meteor"), IS(ARL, "Gen12: Meteor"),
	IS(PVC, UNLISTED), IS(LNL, UNLISTED), IS(BMG, UNLISTED), IS(PTL, UNLISTED),
};

TEST(each_id_is_in_the_row_of_its_platform)
{
	for (size_t i = 0; i < ARRAY_SIZE(platforms); i++) {
		const char *wanted = platforms[i].family;

		for (const __u16 *id = platforms[i].ids; *id; id++) {
			const struct intel_family *family = gpubusy_intel_find_family(*id);
			const char *name = family ? family->name : UNLISTED;

			EXPECT_EQ(0, strncmp(name, wanted, strlen(wanted)))
				TH_LOG("%s %#06x is in %s", platforms[i].name, *id, name);
		}
	}
}

TEST(no_register_of_gen7_is_listed)
{
	const struct intel_family *family = gpubusy_intel_find_family(IDS(HSW)[0]);

	for (int class = 0; class < INTEL_NR_CLASSES; class++)
		EXPECT_EQ(0, family->rings[class][0]);
}

TEST_HARNESS_MAIN
