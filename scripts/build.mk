# SPDX-License-Identifier: GPL-2.0-only
# "make lint FILES='a.c b'" checks only those files, and leaves out sparse.

lint-files = $(or $(FILES),$(shell git ls-files --cached --others --exclude-standard))
lint-c = $(filter %.c %.h,$(lint-files))
lint-user-c = $(filter-out kmod/% selftests/modules/%,$(filter %.c,$(lint-files)))
first-lines-match = $(shell awk 'FNR < 3 && /$(1)/ { print FILENAME; nextfile }' $(lint-files))
lint-shell = $(call first-lines-match,^\#!.*sh$$|^\# shellcheck shell)
lint-python = $(call first-lines-match,^\#!.*python)

.PHONY: lint checkpatch shellcheck clang-tidy mypy sparse
lint: setup
	$(MAKE) $(JOBS) -k -O checkpatch shellcheck clang-tidy mypy $(if $(FILES),,sparse)

checkpatch:
	$(if $(lint-c),$(GPUBUSY_CACHE)/linux/scripts/checkpatch.pl -f $(lint-c))

shellcheck:
	$(if $(lint-shell),shellcheck -x $(lint-shell))

clang-tidy: test-programs
	printf '%s\n' $(lint-user-c) | xargs -r -P $$(nproc) -I {} \
		clang-tidy --quiet {} -- $(ALL_CFLAGS) $(tidy-flags)

mypy:
	$(if $(lint-python),mypy --strict --scripts-are-modules --cache-dir=build/mypy $(lint-python))

sparse: build/kernels/6.12/gpubusy.ko
	$(call kbuild,6.12,build/kernels/6.12) C=2 CF=-Wsparse-error modules 2>&1 | \
		awk '{ print } END { exit NR > 0 }'
