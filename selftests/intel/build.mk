# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/count-during build/intel/ids_test

intel-pciids := $(wildcard $(GPUBUSY_CACHE)/tree/usr/src/*/include/drm/intel/pciids.h)
intel-pciids-flags := $(addprefix -isystem ,$(dir $(lastword $(sort $(intel-pciids)))))
tidy-flags += $(intel-pciids-flags)

build/obj/selftests/intel/count-during.o: ALL_CFLAGS += -Iselftests/vm/models
build/guest/count-during: $(call objects,selftests/intel/count-during.c selftests/vm/guest/common.c)
	$(link)

build/obj/selftests/intel/ids_test.o: ALL_CFLAGS += -Ikmod $(kselftest-flags) $(intel-pciids-flags)
build/intel/ids_test: $(call objects,selftests/intel/ids_test.c kmod/chips/intel.c)
	$(link)
