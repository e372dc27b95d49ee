# SPDX-License-Identifier: GPL-2.0-only

module-sources := Kbuild dkms.conf uapi/gpubusy_uapi.h \
		  $(sort $(shell find kmod -name '*.[ch]' ! -name '*.mod.c' -o -name compat.mk))

# Built in a copy, since kernels before 6.13 can only leave their objects beside the sources.
.PHONY: module
module:
	@test -d '$(KDIR)' || { echo "No kernel headers in $(KDIR): install them, set KDIR, or" \
		"run 'make programs' for the programs alone." >&2; exit 1; }
	@mkdir -p build/module
	cp -pu --parents $(module-sources) build/module
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)/build/module' modules

# DKMS looks only in /usr/src, whatever the prefix.
dkms-source := /usr/src/gpubusy-$(VERSION)
$(foreach file,$(module-sources),$(eval $(call installs,$(file),$(dkms-source)/$(file),644)))
$(eval $(call installs,$(uapi),$(INCLUDEDIR)/linux/gpubusy.h,644))
udev-rule := $(PREFIX)/lib/udev/rules.d/70-gpubusy.rules
$(eval $(call installs,kmod/70-gpubusy.rules,$(udev-rule),644))

# The part of "install" that builds nothing, and so needs none of the programs' libraries.
.PHONY: install-module
install-module: $(addprefix install/$(dkms-source)/,$(module-sources)) install/$(udev-rule)
