/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which processes hold which DRM nodes open. */
#ifndef DESCRIPTORS_H
#define DESCRIPTORS_H

#include "internal.h"

struct descriptor {
	int number;		/* in its process */
	unsigned int minor;
	ino_t inode;
	int info_fd;		/* its fdinfo file, or -1 */
};

struct holder {
	uint64_t pid;
	uint64_t visited_step, searched_step;
	uint64_t born_ns, searched_ns;
	off_t counted_files;	/* the size of its fd directory: 0 before Linux 6.2 */
	unsigned int file_count;
	bool denied;
	bool stale;		/* a descriptor is no longer what it was */
	bool late;		/* what was last found may have been open before the last step */
	unsigned int count;
	struct descriptor *descriptors;
};

/* Each brings holders up to date, at most once in a step. */
void visit_process(struct gpubusy_gpu *gpu, pid_t pid);
void visit_known_holders(struct gpubusy_gpu *gpu);
void visit_all_processes(struct gpubusy *context);

void forget_unvisited_holders(struct gpubusy *context);
void forget_all_holders(struct gpubusy *context);

bool is_node_of(const struct gpubusy_gpu *gpu, unsigned int minor);

/* Returns the length, or -1. */
ssize_t read_fdinfo(struct gpubusy *context, const struct holder *holder,
		    struct descriptor *descriptor, char *text, size_t size);

#endif
