/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every text with a structure that the library reads. These touch no file. */
#ifndef PARSE_H
#define PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_CLASSES		12
#define MAX_CLOCK_LEVELS	32

/* A class of engines gives either nanoseconds, or cycles out of a total. */
struct class_use {
	char name[24];
	bool timed;
	uint64_t ns, cycles, total_cycles, capacity;
};

struct classes {
	unsigned int count;
	struct class_use uses[MAX_CLASSES];
};

struct fdinfo {
	uint64_t inode, client_id;
	bool has_client_id;
	double vram_bytes, system_bytes, visible_vram_bytes;	/* or NAN */
	struct classes classes;					/* only those that are timed */
};

/* See the kernel's Documentation/gpu/drm-usage-stats.rst. Cuts @text up. */
void parse_fdinfo(struct fdinfo *info, char *text);

/* The class of this name, which is added if need be. NULL for a bad name, or with no room. */
struct class_use *use_of(struct classes *classes, const char *name);

/* The cgroup v2 path in /proc/PID/cgroup without its last newline, or NULL. */
const char *parse_cgroup(const char *text);

/* Counts the levels in amdgpu's pp_dpm_*, which are chosen by their place in @mhz. */
int parse_clock_levels(const char *text, unsigned int mhz[MAX_CLOCK_LEVELS]);

/* A device's name within pci.ids, and its length; or NULL. */
const char *parse_pci_name(const char *ids, size_t size, uint16_t vendor, uint16_t device,
			   size_t *length);

#endif
