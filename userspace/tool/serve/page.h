/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SERVE_PAGE_H
#define SERVE_PAGE_H

#include "tool.h"

/* Writes the last update in Prometheus's text format, for a program that keeps measuring. */
void write_page(FILE *file, struct gpubusy *context);

/*
 * The same for a single look. Counters that would begin again at each run are left out, and the
 * load is given as ratios too.
 */
void write_single_page(FILE *file, struct gpubusy *context);

#endif
