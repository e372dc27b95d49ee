# SPDX-License-Identifier: GPL-2.0-only

library-users := $(addprefix build/guest/,follow-totals follow-ticks time-library)
test-programs += $(library-users) build/guest/share-files build/tests/text-properties \
		 build/tests/parse-text

$(library-users): build/guest/%: build/obj/selftests/tool/%.o build/lib/libgpubusy.so
	$(link)

build/tests/parse-text: $(call objects,selftests/tool/parse-text.c userspace/lib/parse.c)
	$(link)

build/guest/share-files: build/obj/selftests/tool/share-files.o
	$(link)

build/obj/selftests/tool/text-properties.o: ALL_CFLAGS += $(tool-cflags)
build/tests/text-properties: private LDLIBS += -ljson-c -lm
build/tests/text-properties: $(call objects,selftests/tool/text-properties.c userspace/tool/text.c)
	$(link)
