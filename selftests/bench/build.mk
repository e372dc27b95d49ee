# SPDX-License-Identifier: GPL-2.0-only

test-programs += $(addprefix build/guest/,cpu-stolen time-reads time-calls count-jobs)
tidy-flags += -Iselftests/kernel

build/obj/selftests/bench/%.o: ALL_CFLAGS += -Iselftests/kernel
$(addprefix build/guest/,time-reads time-calls count-jobs): $(call objects,selftests/kernel/device.c)
build/guest/%: build/obj/selftests/bench/%.o
	$(link)
