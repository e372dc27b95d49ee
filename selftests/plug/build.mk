# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/papi-contract build/guest/papi-times build/nvml/libnvidia-ml.so.1
plug-cflags = -Iuserspace/papi -Iuserspace/lib -isystem $(GPUBUSY_CACHE)/linux/tools/testing/selftests
clang-tidy: tidy-flags += $(plug-cflags)

build/obj/selftests/plug/%.o: ALL_CFLAGS += $(plug-cflags) -fPIC
build/guest/papi-%: build/obj/selftests/plug/papi-%.o build/lib/libgpubusy-papi.so
	$(link)

build/nvml/libnvidia-ml.so.1: private LDLIBS += -shared
build/nvml/libnvidia-ml.so.1: build/obj/selftests/plug/nvml-stand-in.o
	$(link)
