# SPDX-License-Identifier: GPL-2.0-only

module-sources := Kbuild dkms.conf uapi/gpubusy_uapi.h \
		  $(sort $(shell find kmod -name '*.[ch]' ! -name '*.mod.c' -o -name probe))

# Built in a copy, since kernels before 6.13 can only leave their objects beside the sources.
.PHONY: module
module:
	@test -d '$(KDIR)' || { echo "No kernel headers in $(KDIR): install them, set KDIR, or" \
		"run 'make programs' for the programs alone." >&2; exit 1; }
	@mkdir -p build/module
	cp -pu --parents $(module-sources) build/module
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)/build/module' modules

# DKMS looks only in /usr/src, whatever the prefix.
$(foreach file,$(module-sources),$(eval $(call installs,$(file),/usr/src/gpubusy-$(VERSION)/$(file),644)))
$(eval $(call installs,$(uapi),$(INCLUDEDIR)/linux/gpubusy.h,644))
$(eval $(call installs,kmod/70-gpubusy.rules,$(PREFIX)/lib/udev/rules.d/70-gpubusy.rules,644))
