# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/count-during

build/obj/selftests/intel/%.o: ALL_CFLAGS += -Iselftests/vm/models
build/guest/count-during: $(call objects,selftests/intel/count-during.c selftests/vm/guest/common.c)
	$(link)
