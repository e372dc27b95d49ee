/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Items in order of a 64-bit key, which is the first member of each. */
#ifndef MAP_H
#define MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map {
	void **items;
	size_t count, room;
};

void *map_find(const struct map *map, uint64_t key);

/* The item with this key, or else a new and zeroed one of @size. NULL if memory has run out. */
void *map_get(struct map *map, uint64_t key, size_t size);

/* Frees each item for which @drop, having released what the item holds, returns true. */
void map_prune(struct map *map, bool (*drop)(void *item, void *argument), void *argument);

/* Frees every item, after calling @release on it if that is not NULL. */
void map_clear(struct map *map, void (*release)(void *item));

#endif
