# SPDX-License-Identifier: GPL-2.0-only

export GPUBUSY_CACHE ?= /var/cache/gpubusy
kselftest-flags := -isystem $(GPUBUSY_CACHE)/linux/tools/testing/selftests
kernels := 6.1 6.12 newest
debug-kernels := kasan kcsan rt
cross-kernels := arm64 i386
kbuild-flags-arm64 := ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-

# $(call kbuild,KERNEL,DIRECTORY) builds against a cached kernel, with that kernel's toolchain.
kbuild = selftests/vm/in-tree make -s $(JOBS) $(kbuild-flags-$(1)) M=/mnt/$(2) W=1 KCFLAGS=-Werror \
	 -C /usr/src/linux-headers-$$(cat $(GPUBUSY_CACHE)/kernels/$(1)/release)

# Each directory under selftests/modules holds a module that only tests load.
test-modules := $(patsubst %/Kbuild,%,$(wildcard selftests/modules/*/Kbuild))

build/kernels/%/gpubusy.ko: $(module-sources) $(GPUBUSY_CACHE)/kernels/%/release
	@mkdir -p $(@D)
	cp -pu --parents $(module-sources) $(@D)
	$(call kbuild,$*,$(@D)) modules
	touch $@

build/kernels/%/test-modules/built: $(wildcard selftests/modules/*/*) kmod/compat.mk \
				    $(GPUBUSY_CACHE)/kernels/%/release
	@mkdir -p $(@D)
	cp -pru $(test-modules) $(@D)
	printf '%s\n' 'obj-m := $(addsuffix /,$(notdir $(test-modules)))' \
		'include /mnt/kmod/compat.mk' 'subdir-ccflags-y := $$(call gpubusy-compat,/mnt)' \
		>$(@D)/Kbuild
	$(call kbuild,$*,$(@D)) modules
	touch $@

vm-targets := $(addprefix vm-,$(kernels) $(debug-kernels))
.PHONY: setup vm test-programs run test bench stress $(vm-targets)
setup:
	scripts/install-deps
	selftests/vm/setup

# "make vm-6.12" is enough for selftests/vm/vm with that kernel.
$(vm-targets): vm-%: test-programs build/kernels/%/gpubusy.ko build/kernels/%/test-modules/built
vm: setup
	$(MAKE) $(JOBS) WERROR=1 test-programs
	$(MAKE) $(addprefix vm-,$(kernels))

.SECONDEXPANSION:
test-programs: $$(programs) $$(test-programs)

run:
	selftests/demo

test: vm
	$(MAKE) $(foreach kernel,$(cross-kernels),build/kernels/$(kernel)/gpubusy.ko)
	selftests/run $(TESTS)

# The debug kernels have no headers in the guest, so the tests of installing stay out.
.PHONY: $(addprefix stress-,$(debug-kernels))
$(addprefix stress-,$(debug-kernels)): stress-%: vm
	selftests/vm/setup-debug $*
	$(MAKE) vm-$*
	selftests/run -d $* $(or $(TESTS),$(filter-out selftests/install/%,$(wildcard selftests/*/*.test)))

stress:
	$(MAKE) -k -j1 $(addprefix stress-,$(debug-kernels)) || failed=1; \
	selftests/run $(wildcard selftests/*/*.long) && exit $${failed:-0}

bench: vm
	for bench in $(or $(BENCHES),$(sort $(wildcard selftests/bench/*.bench))); do \
		$$bench || failed=1; \
	done; exit $${failed:-0}
