# SPDX-License-Identifier: GPL-2.0-only
# The module's chip tables are plain data, so they can be checked and printed on the host.

chip-objects := $(call objects,$(wildcard kmod/chips/*.c))
test-programs += build/chips/amd_test build/chips/support-table
tidy-flags += -Ikmod

$(chip-objects): ALL_CFLAGS += -include stddef.h -include stdbool.h -Wno-missing-field-initializers
build/obj/selftests/chips/%.o: ALL_CFLAGS += -Ikmod $(kselftest-flags)
build/chips/%: build/obj/selftests/chips/%.o $(chip-objects)
	$(link)

.PHONY: support-table
support-table: build/chips/support-table
	$< >docs/support.md
