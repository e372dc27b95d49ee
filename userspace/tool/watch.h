/* SPDX-License-Identifier: GPL-2.0-only */
/* The formats of "gpubusy watch". Each prints one interval of every GPU. */
#ifndef WATCH_H
#define WATCH_H

#include <time.h>

#include "describe.h"

struct watch {
	struct gpubusy *context;
	unsigned int what;
	struct timespec time;	/* the end of the interval, on the wall clock */
};

void watch_text(const struct watch *watch);
void watch_csv(const struct watch *watch);
void watch_json(const struct watch *watch);
void watch_waybar(const struct watch *watch);

/* An idle cgroup with no client stays in the library for its totals, and is not worth a row. */
static inline bool is_in_use(const struct gpubusy_usage *usage)
{
	return !usage->ended || usage->busy > 0;
}

#endif
