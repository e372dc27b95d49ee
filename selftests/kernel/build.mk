# SPDX-License-Identifier: GPL-2.0-only

kselftests := $(patsubst selftests/kernel/%.c,build/kselftests/%,$(wildcard selftests/kernel/*_test.c))
test-programs += $(kselftests) build/kselftests/stream_test32 build/guest/use-gpu
tidy-flags += $(kselftest-flags)

build/obj/selftests/kernel/%.o: ALL_CFLAGS += $(kselftest-flags) -fno-strict-aliasing
# The harness's fixtures have no prototypes.
$(call objects,$(addprefix selftests/kernel/,privilege_test.c crowd_test.c)): \
	ALL_CFLAGS += -Wno-missing-prototypes
$(kselftests): LDLIBS += -lkmod
$(kselftests): build/%: $(call objects,selftests/kernel/device.c selftests/kernel/module.c)
	$(link)
$(foreach test,$(kselftests),$(eval $(test): build/obj/selftests/kernel/$(notdir $(test)).o))

build/guest/use-gpu: $(call objects,selftests/kernel/use-gpu.c selftests/kernel/device.c)
	$(link)

# There is no 32-bit libkmod at hand, so this one needs the module to be loaded already.
build/kselftests/stream_test32: selftests/kernel/stream_test.c selftests/kernel/device.c \
				selftests/kernel/device.h $(uapi)
	@mkdir -p $(@D)
	$(CC) -m32 $(ALL_CFLAGS) $(kselftest-flags) -fno-strict-aliasing -o $@ $(filter %.c,$^)
