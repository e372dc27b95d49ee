# SPDX-License-Identifier: GPL-2.0-only

model-families := amd intel
model-common := $(call objects,$(wildcard selftests/vm/models/*.c))
test-programs += $(addprefix build/models/,$(model-families)) build/firmware
tidy-flags += -Iselftests/vm/models -Wno-missing-field-initializers

build/obj/selftests/vm/%.o: ALL_CFLAGS += -Iselftests/vm/models -fno-strict-aliasing -Wno-missing-field-initializers

$(foreach family,$(model-families),$(eval build/models/$(family): \
	$(call objects,$(wildcard selftests/vm/models/$(family)/*.c))))
build/models/amd: LDLIBS += -lm
build/models/%: $(model-common)
	$(link)

# Each driver puts the chip in D3 by itself under one kind of ATPX only.
build/firmware: selftests/vm/models/amd/blobs selftests/vm/models/amd/atpx.asl
	$< $@
	iasl -vr -p $@/atpx-amdgpu $(filter %.asl,$^) >/dev/null
	iasl -vr -D HYBRID -p $@/atpx-radeon $(filter %.asl,$^) >/dev/null
	touch $@
