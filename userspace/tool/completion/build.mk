# SPDX-License-Identifier: GPL-2.0-only

completion := userspace/tool/completion/gpubusy
$(eval $(call installs,$(completion).bash,$(DATADIR)/bash-completion/completions/gpubusy,644))
$(eval $(call installs,$(completion).zsh,$(DATADIR)/zsh/vendor-completions/_gpubusy,644))
$(eval $(call installs,$(completion).fish,$(DATADIR)/fish/vendor_completions.d/gpubusy.fish,644))
