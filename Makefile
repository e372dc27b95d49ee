# SPDX-License-Identifier: GPL-2.0-only
# Each directory's build.mk adds to the lists below. Kbuild describes the module.

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

CFLAGS ?= -O2 -g
ALL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DGPUBUSY_VERSION='"$(VERSION)"' \
	     -Wall -Wextra -Wno-unused-parameter -Wmissing-prototypes -Wshadow -Wformat=2 \
	     $(if $(WERROR),-Werror) -Ibuild/include $(CPPFLAGS) $(CFLAGS)
JOBS := -j$(shell nproc)

programs :=		# what users get
test-programs :=	# what only the tests need
tidy-flags :=		# include paths for clang-tidy
installed :=

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

# $(call objects,SOURCES)
objects = $(patsubst %.c,build/obj/%.o,$(1))

# $(eval $(call installs,SOURCE,PATH,MODE)) makes "install" copy a file and "uninstall" remove it.
define installs
installed += $(2)
.PHONY: install/$(2)
install: install/$(2)
install/$(2): $(1)
	install -D -m $(3) $(1) '$$(DESTDIR)$(2)'
endef

define link
@mkdir -p $(@D)
$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a %.so,$^) $(LDLIBS)
endef

uapi := build/include/linux/gpubusy.h
$(uapi): uapi/gpubusy_uapi.h
	install -D -m 644 $< $@

build/obj/%.o: %.c | $(uapi)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

include $(sort $(shell find kmod userspace selftests scripts -name build.mk))
-include $(shell find build/obj -name '*.d' 2>/dev/null)

.PHONY: all programs install uninstall clean
all: programs module
programs: $(programs)

uninstall:
	rm -f $(addprefix '$(DESTDIR)',$(installed))
	for directory in $(sort $(dir $(installed))); do \
		while case $$directory in *gpubusy*) ;; *) false ;; esac && \
		      rmdir '$(DESTDIR)'$$directory 2>/dev/null; do \
			directory=$$(dirname $$directory); \
		done; \
	done

clean:
	rm -rf build
