# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/cpu-stolen build/guest/time-reads build/guest/count-jobs
tidy-flags += -Iselftests/kernel

build/obj/selftests/bench/%.o: ALL_CFLAGS += -Iselftests/kernel
build/guest/time-reads build/guest/count-jobs: $(call objects,selftests/kernel/device.c)
build/guest/%: build/obj/selftests/bench/%.o
	$(link)
