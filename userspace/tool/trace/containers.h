/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocation that exits on failure, a growing array and a priority queue. */
#ifndef TRACE_CONTAINERS_H
#define TRACE_CONTAINERS_H

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Returns an array of COUNT items with room for one more, which is zeroed. */
static inline void *grow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = must(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

static inline void *new_array(size_t count, size_t size)
{
	return must(calloc(count ?: 1, size));
}

__attribute__((format(printf, 1, 2)))
static inline char *new_text(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return must(length < 0 ? NULL : text);
}

/* For tdestroy(), of a tree that does not own its items. */
static inline void keep_item(void *item)
{
}

struct heap_entry {
	uint64_t key, tie;
	void *item;
};

/* The least is entries[0]. */
struct heap {
	struct heap_entry *entries;
	size_t count, room;
};

static inline bool heap_before(const struct heap_entry *a, const struct heap_entry *b)
{
	return a->key != b->key ? a->key < b->key : a->tie < b->tie;
}

static inline void heap_raise(struct heap *heap, size_t at, struct heap_entry entry)
{
	for (; at && heap_before(&entry, &heap->entries[(at - 1) / 2]); at = (at - 1) / 2)
		heap->entries[at] = heap->entries[(at - 1) / 2];
	heap->entries[at] = entry;
}

static inline void heap_push(struct heap *heap, uint64_t key, uint64_t tie, void *item)
{
	if (heap->count == heap->room) {
		heap->room = 2 * heap->room + 16;
		heap->entries = must(reallocarray(heap->entries, heap->room, sizeof(*heap->entries)));
	}
	heap_raise(heap, heap->count++, (struct heap_entry){ key, tie, item });
}

static inline void *heap_pop(struct heap *heap)
{
	struct heap_entry *entries = heap->entries;
	size_t count = --heap->count, at = 0;
	void *least = entries[0].item;

	/* The last entry nearly always belongs at the bottom, so go there without comparing it. */
	for (size_t child = 1; child < count; child = 2 * at + 1) {
		child += heap_before(&entries[child + 1], &entries[child]) && child + 1 < count;
		entries[at] = entries[child];
		at = child;
	}
	heap_raise(heap, at, entries[count]);
	return least;	/* NOLINT(clang-analyzer-unix.Malloc): it cannot see that items leave */
}

/* The least key, or a time that never comes. */
static inline uint64_t heap_key(const struct heap *heap)
{
	return heap->count ? heap->entries[0].key : UINT64_MAX;
}

#endif
