# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# Where the VM's scripts, the checkout and the cache are.
vm_dir=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
top=$(readlink -f "$vm_dir/../..")
cache=${GPUBUSY_CACHE:-/var/cache/gpubusy}
tree=$cache/tree
