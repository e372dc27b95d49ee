# SPDX-License-Identifier: GPL-2.0-only

$(eval $(call installs,userspace/tool/serve/gpubusy-serve.service,$(PREFIX)/lib/systemd/system/gpubusy-serve.service,644))
$(foreach file,alerts.yml dashboard.json,$(eval $(call installs,userspace/tool/serve/$(file),$(DATADIR)/gpubusy/$(file),644)))
