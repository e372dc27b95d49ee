# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# How the cache gets things from Debian.
# shellcheck source=selftests/vm/cache.sh
. "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/cache.sh"
export DEBIAN_FRONTEND=noninteractive

in_tree() {
	"$vm_dir/in-tree" "$@"
}

# Prints the packages that PACKAGE depends on and whose names match PATTERN.
depends() {
	in_tree apt-cache depends "$1" | sed -n "s/^ *Depends: \($2[^ ]*\)$/\1/p"
}

# unpack DIRECTORY PACKAGE...: runs none of the packages' scripts.
unpack() {
	local directory=$1 deb

	shift
	mkdir -p "$tree/var/tmp/debs" "$directory"
	in_tree env -C /var/tmp/debs apt-get -o APT::Sandbox::User=root download "$@"
	for deb in "$tree"/var/tmp/debs/*.deb; do
		dpkg --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$directory"
	done
	rm -r "$tree/var/tmp/debs"
}

# add_kernel NAME FLAVOUR/SUITE ROOT: the headers go in the tree, and the modules under ROOT.
add_kernel() {
	local headers release modules

	headers=$(depends "linux-headers-$2" 'linux-headers-[0-9]')
	release=${headers#linux-headers-}
	modules=$3/usr/lib/modules/$release
	in_tree apt-get install -y "$headers/${2#*/}"
	# Newer kernels split the image package in two.
	# shellcheck disable=SC2046
	unpack "$3" "linux-image-$release" \
		$(depends "linux-image-$release" 'linux-\(binary\|modules\|base\)-')
	rm -rf "$modules"/kernel/{sound,drivers/{net,infiniband,scsi,staging,iio}}
	find "$modules/kernel/drivers/gpu" -name '*.xz' -exec xz -df {} +
	# Setting up ftrace for these takes the emulated CPU 20 s a boot; their code is unchanged.
	find "$modules" \( -name amdgpu.ko -o -name i915.ko -o -name radeon.ko -o -name xe.ko \) \
		-exec objcopy -R __mcount_loc {} \;
	depmod -b "$3/usr" "$release"

	mkdir -p "$cache/kernels/$1"
	echo "$release" >"$cache/kernels/$1/release"
	cp "$(find "$3/boot/vmlinuz-$release" "$modules/vmlinuz" -type f 2>/dev/null |
		head -n 1)" "$cache/kernels/$1/vmlinuz"
}

# once STEP [KEY]: runs a step unless it has already finished with this key.
once() {
	local stamp=$cache/stamps/$1${2:+.$2}

	[ ! -e "$stamp" ] || return 0
	echo "setup: $1" >&2
	"$1" >&2
	mkdir -p "$cache/stamps"
	touch "$stamp"
}
