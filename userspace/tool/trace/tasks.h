/* SPDX-License-Identifier: GPL-2.0-only */
/* The names and cgroups of living processes. What was not told comes from /proc, once. */
#ifndef TRACE_TASKS_H
#define TRACE_TASKS_H

#include <stdint.h>

struct tasks {
	void *tree;
};

void task_named(struct tasks *tasks, uint32_t pid, const char *name);
void task_ended(struct tasks *tasks, uint32_t pid);

/* Empty, or 0, if the process had gone before it was asked about. */
const char *task_name(struct tasks *tasks, uint32_t pid);
uint64_t task_cgroup(struct tasks *tasks, uint32_t pid);

void tasks_free(struct tasks *tasks);

#endif
