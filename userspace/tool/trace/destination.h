/* SPDX-License-Identifier: GPL-2.0-only */
/* Where "record" writes. */
#ifndef TRACE_DESTINATION_H
#define TRACE_DESTINATION_H

#include <stdbool.h>

/*
 * Opens a file, a device or, for "-", standard output. An earlier file is moved aside, or with
 * REPLACE removed. Until destination_keep(), an exit puts everything back as it was.
 */
int destination_open(const char *path, bool replace);
void destination_keep(void);

#endif
