/* SPDX-License-Identifier: GPL-2.0-only */
/* Where "record" writes. */
#ifndef TRACE_DESTINATION_H
#define TRACE_DESTINATION_H

#include <stdbool.h>

/*
 * Opens a file, a device or, for "-", standard output. An earlier file is moved aside. Until
 * destination_keep(), an exit puts everything back as it was.
 */
int destination_open(const char *path, bool replace);
void destination_keep(void);
/* With REPLACE, removes the earlier file, if the new one is whole. */
void destination_finish(bool whole);

#endif
