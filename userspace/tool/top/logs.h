/* SPDX-License-Identifier: GPL-2.0-only */
/* What top writes other than its screen. */
#ifndef TOP_LOGS_H
#define TOP_LOGS_H

#include "session.h"

/* csv-log.c: umr's logger. These fail with -1 and errno set, and the log is then off. */

struct csv_log {
	FILE *file;
	char *path, *header;
	bool precise;
};

int csv_log_open(struct csv_log *log);
int csv_log_write(struct csv_log *log, const struct session *session);
void csv_log_close(struct csv_log *log);

/* ring-log.c: the tab-separated log of the old intel_gpu_top */

void ring_log_header(FILE *file);
void ring_log_row(FILE *file, const struct session *session);

/* plain.c: a report for a pipe or a terminal that cannot move its cursor */

void print_plain(const struct session *session);

#endif
