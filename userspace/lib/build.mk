# SPDX-License-Identifier: GPL-2.0-only
# A program uses the library by including <gpubusy.h> and depending on $(libgpubusy).

libgpubusy := build/lib/libgpubusy.so
lib-soname := libgpubusy.so.1
lib-objects := $(call objects,$(wildcard userspace/lib/*.c))
programs += $(libgpubusy)

# $(eval $(call installs-link,TARGET,PATH)) is "installs" for a symbolic link.
define installs-link
installed += $(2)
.PHONY: install/$(2)
install: install/$(2)
install/$(2):
	install -d '$$(DESTDIR)$(dir $(2))'
	ln -sfn $(1) '$$(DESTDIR)$(2)'
endef

# Only the public header is on the include path.
$(uapi): | build/include/gpubusy.h
build/include/gpubusy.h:
	@mkdir -p $(@D)
	ln -sf ../../userspace/lib/gpubusy.h $@

$(lib-objects): ALL_CFLAGS += -fPIC -fno-semantic-interposition
build/lib/$(lib-soname): private LDLIBS += -shared -Wl,-soname,$(lib-soname),-z,defs \
					   -Wl,--version-script=userspace/lib/libgpubusy.sym
build/lib/$(lib-soname): $(lib-objects) userspace/lib/libgpubusy.sym
	$(link)

$(libgpubusy): build/lib/$(lib-soname)
	ln -sf $(lib-soname) $@

# Made afresh each time, since it holds the directories of this install.
.PHONY: build/lib/gpubusy.pc
build/lib/gpubusy.pc: userspace/lib/gpubusy.pc.in
	@mkdir -p $(@D)
	sed 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' $< >$@

$(eval $(call installs,build/lib/$(lib-soname),$(LIBDIR)/$(lib-soname),644))
$(eval $(call installs-link,$(lib-soname),$(LIBDIR)/libgpubusy.so))
$(eval $(call installs,userspace/lib/gpubusy.h,$(INCLUDEDIR)/gpubusy.h,644))
$(eval $(call installs,build/lib/gpubusy.pc,$(LIBDIR)/pkgconfig/gpubusy.pc,644))
$(eval $(call installs,userspace/lib/examples/busiest.c,$(DATADIR)/doc/gpubusy/examples/busiest.c,644))

test-programs += build/guest/busiest
build/guest/busiest: build/obj/userspace/lib/examples/busiest.o $(libgpubusy)
	$(link)
