# SPDX-License-Identifier: GPL-2.0-only

# Leaves the packages in build/deb. They are built in a copy, since dpkg-buildpackage cleans the
# tree and writes beside it, and without this make's variables, which would override the packages'.
.PHONY: deb
deb:
	rm -rf build/deb
	mkdir -p build/deb/source
	cp -a $(filter-out build,$(wildcard *)) build/deb/source
	cd build/deb/source && env -u MAKEFLAGS -u MAKELEVEL \
		DEB_BUILD_OPTIONS='noautodbgsym $(DEB_BUILD_OPTIONS)' dpkg-buildpackage --build=binary --no-sign
	rm -r build/deb/source
