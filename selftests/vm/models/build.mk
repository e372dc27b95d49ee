# SPDX-License-Identifier: GPL-2.0-only

model-families := amd intel
model-common := $(call objects,$(wildcard selftests/vm/models/*.c))
test-programs += $(addprefix build/models/,$(model-families)) build/firmware
tidy-flags += -Iselftests/vm/models

build/obj/selftests/vm/%.o: ALL_CFLAGS += -Iselftests/vm/models -fno-strict-aliasing -Wno-missing-field-initializers

$(foreach family,$(model-families),$(eval build/models/$(family): \
	$(call objects,$(wildcard selftests/vm/models/$(family)/*.c))))
build/models/%: $(model-common)
	$(link)

build/firmware: selftests/vm/models/amd/blobs
	$< $@
	touch $@
