/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns one GPU's samples, totals or jobs into tallies. */
#ifndef PAPI_SOURCE_H
#define PAPI_SOURCE_H

#include "../lib/now.h"
#include "metrics.h"

struct source;

typedef void (*tally_fn)(void *context, const struct tally *tally);

/* Fails with NULL and errno. */
struct source *source_open(const char *address, const struct catalogue *catalogue,
			   uint32_t period_ns, tally_fn take, void *context);
void source_close(struct source *source);

/* Whether this GPU has that metric. */
bool source_measures(const struct source *source, unsigned int index);

/* Passes on what has arrived. Call it several times a second. */
void source_poll(struct source *source);

/* Whether it goes by totals, so that source_catch_up() must wait for the next ones. */
bool source_lags(const struct source *source);

/* Passes on everything up to now. */
void source_catch_up(struct source *source);

#endif
