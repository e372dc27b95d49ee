# SPDX-License-Identifier: GPL-2.0-only

libgpubusy-papi := build/lib/libgpubusy-papi.so
papi-soname := libgpubusy-papi.so.1
papi-objects := $(call objects,$(wildcard userspace/papi/*.c))
programs += $(libgpubusy-papi)

$(papi-objects): ALL_CFLAGS += -fPIC
build/lib/$(papi-soname): private LDLIBS += $(RPATH) -shared -Wl,-soname,$(papi-soname),-z,defs \
					    -Wl,--version-script=userspace/papi/libgpubusy-papi.sym
build/lib/$(papi-soname): $(papi-objects) $(libgpubusy) userspace/papi/libgpubusy-papi.sym
	$(link)

$(libgpubusy-papi): build/lib/$(papi-soname)
	ln -sf $(papi-soname) $@

$(eval $(call installs,build/lib/$(papi-soname),$(LIBDIR)/$(papi-soname),644))
$(eval $(call installs-link,$(papi-soname),$(LIBDIR)/libgpubusy-papi.so))
$(eval $(call installs,userspace/papi/gpubusy-papi.h,$(INCLUDEDIR)/gpubusy-papi.h,644))
