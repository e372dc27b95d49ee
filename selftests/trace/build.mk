# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/make-recording

build/obj/selftests/trace/make-recording.o: private ALL_CFLAGS += -Iuserspace/tool
build/guest/make-recording: private LDLIBS += -lzstd
build/guest/make-recording: $(call objects,selftests/trace/make-recording.c userspace/tool/trace/writer.c)
	$(link)

# Not from an archive, where nothing would refer to a command. The target includes main.c and input.c.
fuzz-left-out := capture% destination gpu-clocks i915-jobs input perf-rings record tasks writer
build/fuzz/recording: $(call fuzz-objects,$(addprefix userspace/tool/,options.c text.c) \
	$(filter-out $(fuzz-left-out:%=userspace/tool/trace/%.c),$(wildcard userspace/tool/trace/*.c)))
