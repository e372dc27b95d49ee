/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The clock of the module's records, for the library and the programs in this tree. */
#ifndef NOW_H
#define NOW_H

#include <stdint.h>
#include <time.h>

#define NS_PER_MS	1000000ULL
#define NS_PER_S	1000000000ULL

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

#endif
