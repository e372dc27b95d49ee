# SPDX-License-Identifier: GPL-2.0-only
# Every .c file in this directory or one below it is part of the tool. A build.mk below may say:
#	tool-packages += PKG_CONFIG_NAME...
#	tool-extra-objects += OBJECT...		(of generated sources)
#	$(eval $(call installs-link,TARGET,PATH))

PKG_CONFIG ?= pkg-config
# Lets the tool find its library in build/ and under any prefix. Packagers set it empty.
RPATH ?= -Wl,-rpath,'$$ORIGIN/../lib'

tool-packages += json-c
tool-objects := $(call objects,$(sort $(wildcard userspace/tool/*.c userspace/tool/*/*.c)))
tool-cflags = -Iuserspace/tool $(shell $(PKG_CONFIG) --cflags $(sort $(tool-packages)))
programs += build/bin/gpubusy

$(tool-objects): ALL_CFLAGS += $(tool-cflags)
build/bin/gpubusy: private LDLIBS += $(RPATH) $(shell $(PKG_CONFIG) --libs $(sort $(tool-packages))) -lm
.SECONDEXPANSION:
build/bin/gpubusy: $(tool-objects) $$(tool-extra-objects) $(libgpubusy)
	$(link)

clang-tidy: tidy-flags += $(tool-cflags)
$(eval $(call installs,build/bin/gpubusy,$(BINDIR)/gpubusy,755))

# docs/man/NAME.SECTION.scd
man-pages := $(patsubst docs/man/%.scd,build/man/%,$(wildcard docs/man/*.scd))
programs += $(man-pages)

build/man/%: docs/man/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@

$(foreach page,$(man-pages),$(eval $(call installs,$(page),$(DATADIR)/man/man$(subst .,,$(suffix $(page)))/$(notdir $(page)),644)))
