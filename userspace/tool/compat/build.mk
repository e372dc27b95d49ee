# SPDX-License-Identifier: GPL-2.0-only

# Off the PATH, so that they hide the real programs only from those who ask.
$(foreach name,intel_gpu_top radeontop umr, \
	$(eval $(call installs-link,$(BINDIR)/gpubusy,$(LIBDIR)/gpubusy/compat/$(name))))
