# SPDX-License-Identifier: GPL-2.0-only
# build/fuzz/NAME from NAME.c, for fuzz.test, which says what a target holds.

fuzz-flags := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
fuzz-targets := $(patsubst selftests/fuzz/%.c,%,$(wildcard selftests/fuzz/*.c))
fuzz-objects = $(patsubst %.c,build/obj/fuzz/%.o,$(1))
fuzz-sources = $(wildcard $(shell sed -n 's|^// sources: ||p' selftests/fuzz/$(1).c))
tidy-flags += -iquote userspace

build/obj/fuzz/%.o: %.c | $(uapi) build/generated/perfetto.pb-c.h
	@mkdir -p $(@D)
	clang $(filter-out -W%,$(ALL_CFLAGS)) $(tool-cflags) -iquote userspace -isystem build/generated \
		-Dmain=product_main $(fuzz-flags) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

# An archive, so that a target may include a source file to reach its static functions.
.SECONDEXPANSION:
$(fuzz-targets:%=build/fuzz/%.a): build/fuzz/%.a: selftests/fuzz/%.c \
		$$(call fuzz-objects,$$(call fuzz-sources,$$*))
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcsT $@ $(filter %.o,$^)

# Clang 14's ASan crashes now and then in a position-independent program.
$(fuzz-targets:%=build/fuzz/%): build/fuzz/%: build/obj/fuzz/selftests/fuzz/%.o build/fuzz/%.a \
		$(call fuzz-objects,selftests/fuzz/harness/fuzz.c) $$(tool-extra-objects) $$(libgpubusy)
	clang $(fuzz-flags) -fsanitize=fuzzer -no-pie -o $@ $^ $(RPATH) -lm \
		-Wl,--wrap=exit,--wrap=err,--wrap=errx \
		$(shell $(PKG_CONFIG) --libs $(sort $(tool-packages)))
