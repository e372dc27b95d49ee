# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/make-recording

build/obj/selftests/trace/make-recording.o: private ALL_CFLAGS += -Iuserspace/tool
build/guest/make-recording: private LDLIBS += -lzstd
build/guest/make-recording: $(call objects,selftests/trace/make-recording.c userspace/tool/trace/writer.c)
	$(link)
