// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>

#include "map.h"

static uint64_t key_at(const struct map *map, size_t place)
{
	return *(const uint64_t *)map->items[place];
}

static size_t place_of(const struct map *map, uint64_t key)
{
	size_t low = 0, high = map->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (key_at(map, middle) < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void *map_find(const struct map *map, uint64_t key)
{
	size_t place = place_of(map, key);

	return place < map->count && key_at(map, place) == key ? map->items[place] : NULL;
}

void *map_get(struct map *map, uint64_t key, size_t size)
{
	size_t place = place_of(map, key);
	uint64_t *item;

	if (place < map->count && key_at(map, place) == key)
		return map->items[place];
	if (map->count == map->room) {
		void **items = reallocarray(map->items, 2 * map->room + 8, sizeof(*items));

		if (!items)
			return NULL;
		map->items = items;
		map->room = 2 * map->room + 8;
	}
	item = calloc(1, size);
	if (!item)
		return NULL;
	*item = key;
	memmove(map->items + place + 1, map->items + place, (map->count++ - place) * sizeof(void *));
	map->items[place] = item;
	return item;
}

void map_prune(struct map *map, bool (*drop)(void *item, void *argument), void *argument)
{
	size_t kept = 0;

	for (size_t i = 0; i < map->count; i++) {
		if (drop(map->items[i], argument))
			free(map->items[i]);
		else
			map->items[kept++] = map->items[i];
	}
	map->count = kept;
}

void map_clear(struct map *map, void (*release)(void *item))
{
	for (size_t i = 0; i < map->count; i++) {
		if (release)
			release(map->items[i]);
		free(map->items[i]);
	}
	free(map->items);
	*map = (struct map){};
}
