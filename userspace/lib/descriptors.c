// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Searching a process's descriptors costs a call for each, so the result is kept. A process is
 * searched again when its count of files changes, while it is young, and now and then.
 */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "descriptors.h"

/* However often its files change, a process rests this long for each that it has. */
#define REST_PER_FILE_NS	NS_PER_MS
#define MAX_REST_NS		(60 * NS_PER_S)
#define MAX_UNCOUNTED_REST_NS	(5 * NS_PER_S)

/* Keeping fdinfo open makes it cheaper to read, but the descriptors are the caller's. */
#define MAX_KEPT_DESCRIPTORS	64

bool is_node_of(const struct gpubusy_gpu *gpu, unsigned int minor)
{
	return (int)minor == gpu->info.card || (int)minor == gpu->info.render;
}

static void drop_descriptors(struct gpubusy *context, struct holder *holder)
{
	for (unsigned int i = 0; i < holder->count; i++) {
		context->kept_descriptors -= holder->descriptors[i].info_fd >= 0;
		close_file(&holder->descriptors[i].info_fd);
	}
	free(holder->descriptors);
	holder->descriptors = NULL;
	holder->count = 0;
}

static void add_if_drm(struct holder *holder, int directory, const char *name, int number)
{
	struct descriptor *grown;
	struct statx file;

	/* Without DONT_SYNC, a file on a dead server would hang us. */
	if (statx(directory, name, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &file) ||
	    !S_ISCHR(file.stx_mode) || file.stx_rdev_major != DRM_MAJOR)
		return;
	grown = reallocarray(holder->descriptors, holder->count + 1, sizeof(*grown));
	if (!grown)
		return;
	holder->descriptors = grown;
	grown[holder->count++] = (struct descriptor){ number, file.stx_rdev_minor, file.stx_ino, -1 };
}

static void search(struct gpubusy *context, struct holder *holder, const char *path)
{
	DIR *directory = opendir(path);

	holder->denied = !directory && errno != ENOENT;
	holder->stale = false;
	holder->file_count = 0;
	holder->searched_step = context->step;
	holder->searched_ns = context->step_ns;
	drop_descriptors(context, holder);
	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		int number = number_after(entry->d_name, "");

		if (number >= 0) {
			holder->file_count++;
			add_if_drm(holder, dirfd(directory), entry->d_name, number);
		}
	}
	closedir(directory);
}

static bool is_due(const struct gpubusy *context, const struct holder *holder)
{
	uint64_t longest_ns = holder->counted_files || holder->denied ? MAX_REST_NS :
			      MAX_UNCOUNTED_REST_NS;

	return context->step_ns - holder->searched_ns >=
	       MIN((holder->searched_ns - holder->born_ns) / 2, longest_ns);
}

static void visit(struct gpubusy *context, struct holder *holder, bool expected)
{
	bool is_new = !holder->visited_step, must_search, changed;
	struct stat status = {};
	char path[32];

	if (holder->visited_step == context->step && !expected)
		return;
	holder->visited_step = context->step;
	if (is_new)
		holder->born_ns = context->step > 1 ? context->step_ns : 0;
	else if (holder->searched_step == context->step ||
		 context->step_ns - holder->searched_ns < holder->file_count * REST_PER_FILE_NS)
		return;
	must_search = is_new || expected || holder->stale || is_due(context, holder);
	/* A kernel thread has no count that could change. */
	if (!must_search && (holder->denied || !holder->counted_files))
		return;

	snprintf(path, sizeof(path), "/proc/%d/fd", (pid_t)holder->pid);
	stat(path, &status);
	changed = status.st_size != holder->counted_files || holder->stale;
	if (!must_search && !changed)
		return;
	if (is_new)
		holder->late = !expected && context->sweep_step + 1 != context->step;
	else
		holder->late = !changed && holder->searched_step + 1 < context->step;
	holder->counted_files = status.st_size;
	search(context, holder, path);
}

static bool holds(const struct holder *holder, const struct gpubusy_gpu *gpu)
{
	for (unsigned int i = 0; i < holder->count; i++)
		if (is_node_of(gpu, holder->descriptors[i].minor))
			return true;
	return false;
}

void visit_process(struct gpubusy_gpu *gpu, pid_t pid)
{
	struct holder *holder = map_get(&gpu->context->holders, pid, sizeof(*holder));

	if (holder)
		visit(gpu->context, holder, !holder->denied && !holds(holder, gpu));
}

void visit_known_holders(struct gpubusy_gpu *gpu)
{
	const struct map *holders = &gpu->context->holders;

	for (size_t i = 0; i < holders->count; i++)
		if (holds(holders->items[i], gpu))
			visit(gpu->context, holders->items[i], false);
}

void visit_all_processes(struct gpubusy *context)
{
	DIR *processes;

	if (context->sweep_step == context->step)
		return;
	processes = opendir("/proc");
	if (!processes)
		return;
	for (const struct dirent *entry; (entry = readdir(processes));) {
		int pid = number_after(entry->d_name, "");
		struct holder *holder = pid > 0 ? map_get(&context->holders, pid, sizeof(*holder)) : NULL;

		if (holder)
			visit(context, holder, false);
	}
	closedir(processes);
	context->sweep_step = context->step;
	/* That may have been slow, and fdinfo is read only now. */
	context->step_ns = now_ns();
}

ssize_t read_fdinfo(struct gpubusy *context, const struct holder *holder,
		    struct descriptor *descriptor, char *text, size_t size)
{
	ssize_t length;

	if (descriptor->info_fd >= 0)
		return reread_text(descriptor->info_fd, text, size);
	descriptor->info_fd = open_path(O_RDONLY, "/proc/%d/fdinfo/%d", (pid_t)holder->pid,
					descriptor->number);
	length = reread_text(descriptor->info_fd, text, size);
	if (length >= 0 && context->kept_descriptors < MAX_KEPT_DESCRIPTORS)
		context->kept_descriptors++;
	else
		close_file(&descriptor->info_fd);
	return length;
}

static bool drop_if_unvisited(void *item, void *argument)
{
	struct gpubusy *context = argument;
	struct holder *holder = item;

	if (holder->visited_step == context->step)
		return false;
	drop_descriptors(context, holder);
	return true;
}

void forget_unvisited_holders(struct gpubusy *context)
{
	map_prune(&context->holders, drop_if_unvisited, context);
}

void forget_all_holders(struct gpubusy *context)
{
	context->step++;
	forget_unvisited_holders(context);
	map_clear(&context->holders, NULL);
}
