# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/cpu-busy build/guest/hold-clients build/tests/resave-settings

build/guest/cpu-busy build/guest/hold-clients: build/guest/%: build/obj/selftests/top/%.o
	$(link)

build/obj/selftests/top/resave-settings.o: private ALL_CFLAGS += -Iuserspace/tool
build/tests/resave-settings: private LDLIBS += -linih -ljson-c -lm
build/tests/resave-settings: $(call objects,selftests/top/resave-settings.c \
		userspace/tool/top/settings.c userspace/tool/text.c)
	$(link)
