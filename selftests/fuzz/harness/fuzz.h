/* SPDX-License-Identifier: GPL-2.0-only */
/* What fuzz targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file that holds just these bytes, until the next call. */
const char *fuzz_file(const void *data, size_t size);

/*
 * For code that refuses bad input by exit(), err() or errx(): returns false if it did, with its
 * descriptors closed. What it had allocated then is no leak, so the first call is not checked for
 * leaks. If that returns, @function is called again, checked.
 */
bool fuzz_accepts(void (*function)(void *), void *argument);

#endif
