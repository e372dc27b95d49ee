/* SPDX-License-Identifier: GPL-2.0-only */
/* Prometheus's text format. A line is begin_series(), any put_label(), and one end_*(). */
#ifndef SERVE_FORMAT_H
#define SERVE_FORMAT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A metric. Its name gets the prefix "gpubusy_", and makes it a counter if it ends in "_total". */
struct family {
	FILE *file;
	const char *name, *help;
	bool introduced;
};

void begin_series(struct family *family, const char *label, const char *value);
void put_label(struct family *family, const char *label, const char *value);
void end_with_seconds(struct family *family, uint64_t ns);
void end_with_number(struct family *family, double value);

#endif
