# SPDX-License-Identifier: GPL-2.0-only

tool-packages += libzstd libprotobuf-c libtraceevent
tool-extra-objects += build/obj/build/generated/perfetto.pb-c.o

build/generated/%.pb-c.c build/generated/%.pb-c.h: userspace/tool/trace/%.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

build/obj/userspace/tool/trace/export-perfetto.o: build/generated/perfetto.pb-c.h
build/obj/userspace/tool/trace/export-perfetto.o: private ALL_CFLAGS += -isystem build/generated
build/bin/gpubusy: private LDLIBS += -pthread
tidy-flags += -isystem build/generated
