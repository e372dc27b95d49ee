// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "containers.h"
#include "histogram.h"

/* A value keeps this many bits after its highest. */
#define KEPT_BITS	7
#define COUNT_BITS	48

static uint64_t bucket_of(uint64_t value)
{
	unsigned int shift = 63 - KEPT_BITS - __builtin_clzll(value | 1 << KEPT_BITS);

	return ((uint64_t)shift << KEPT_BITS) + (value >> shift);
}

static uint64_t middle_of(uint64_t bucket)
{
	unsigned int shift = MAX(bucket >> KEPT_BITS, 1) - 1;

	return ((bucket - ((uint64_t)shift << KEPT_BITS)) << shift) + (UINT64_C(1) << shift) / 2;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
	uint64_t empty = bucket_of(value) << COUNT_BITS, *buckets = histogram->buckets;
	unsigned int count = histogram->bucket_count, at = 0;

	histogram->least = histogram->count++ ? MIN(histogram->least, value) : value;
	histogram->most = MAX(histogram->most, value);
	for (unsigned int left = count; left > 1; left -= left / 2)
		at += buckets[at + left / 2 - 1] < empty ? left / 2 : 0;
	at += count && buckets[at] < empty;
	if (at == count || (buckets[at] ^ empty) >> COUNT_BITS) {
		buckets = grow(buckets, histogram->bucket_count++, sizeof(*buckets));
		memmove(buckets + at + 1, buckets + at, (count - at) * sizeof(*buckets));
		buckets[at] = empty;
		histogram->buckets = buckets;
	}
	buckets[at]++;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	uint64_t rank = (histogram->count * percent + 99) / 100, seen = 0, value;
	const uint64_t *bucket = histogram->buckets;

	if (rank == histogram->count)
		return histogram->most;
	while ((seen += *bucket % (UINT64_C(1) << COUNT_BITS)) < rank)
		bucket++;
	value = middle_of(*bucket >> COUNT_BITS);
	return MAX(histogram->least, MIN(value, histogram->most));
}

void histogram_free(struct histogram *histogram)
{
	free(histogram->buckets);
}
