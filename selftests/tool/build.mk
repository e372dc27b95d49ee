# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/follow-totals build/guest/share-files build/tests/text-properties

build/guest/follow-totals: build/obj/selftests/tool/follow-totals.o build/lib/libgpubusy.so
	$(link)

build/guest/share-files: build/obj/selftests/tool/share-files.o
	$(link)

build/obj/selftests/tool/text-properties.o: ALL_CFLAGS += $(tool-cflags)
build/tests/text-properties: private LDLIBS += -ljson-c -lm
build/tests/text-properties: $(call objects,selftests/tool/text-properties.c userspace/tool/text.c)
	$(link)
