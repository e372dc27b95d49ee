// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A GPU's counters change with its source. So that no total falls, each stays with its counter's
 * name, and those of counters that have gone wait behind the present ones.
 */
#include <string.h>

#include "internal.h"

static bool is_same(const struct gpubusy_counter *a, const struct gpubusy_counter *b)
{
	return a->kind == b->kind && !strcmp(a->name, b->name);
}

/*
 * Brings @counter to @place among @names, by a swap, and returns where it was. A new one takes a
 * free place, or else the last, and sets @is_new.
 */
static unsigned int bring_to(struct gpubusy_counter *names, unsigned int room, unsigned int place,
			     const struct gpubusy_counter *counter, bool *is_new)
{
	unsigned int from = place;

	while (from < room - 1 && names[from].name[0] && !is_same(&names[from], counter))
		from++;
	*is_new = !is_same(&names[from], counter);
	names[from] = names[place];
	names[place] = *counter;
	return from;
}

void move_total(uint64_t *totals, unsigned int from, unsigned int to, bool is_new)
{
	uint64_t total = is_new ? 0 : totals[from];

	totals[from] = totals[to];
	totals[to] = total;
}

void align_totals(struct gpubusy_gpu *gpu, unsigned int first)
{
	for (unsigned int i = first; i < gpu->info.counter_count; i++) {
		const struct gpubusy_counter *counter = &gpu->counters[i];
		unsigned int from;
		bool is_new;

		from = bring_to(gpu->total_names, GPUBUSY_MAX_COUNTERS, i, counter, &is_new);
		move_total(gpu->totals, from, i, is_new);
		move_total(gpu->interval_start, from, i, is_new);
		if (i >= gpu->info.engine_count)
			continue;
		from = bring_to(gpu->account_names, GPUBUSY_MAX_ENGINES, i, counter, &is_new);
		move_accounts(gpu, from, i, is_new);
	}
}
