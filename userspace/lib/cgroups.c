// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The paths of cgroups. An ID's lower half is that of its directory's inode number. A 32-bit kernel
 * shows no more of it, so only that half is used.
 */
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "internal.h"

#define MAX_REMEMBERED	65536
#define WALK_REST_NS	(100 * NS_PER_MS)

struct cgroup_path {
	uint64_t id;
	char path[];		/* empty for one that was looked for in vain */
};

static const char *mount_point(void)
{
	return inode_of("/sys/fs/cgroup/unified") && !inode_of("/sys/fs/cgroup/cgroup.controllers") ?
	       "/sys/fs/cgroup/unified" : "/sys/fs/cgroup";
}

bool cgroup_exists(const char *path)
{
	return *path && inode_of("%s%s", mount_point(), path);
}

bool read_process_cgroup(pid_t pid, char *path, size_t size)
{
	static const char deleted[] = " (deleted)";
	char text[2 * PATH_MAX], *end;
	const char *found;

	read_text(text, sizeof(text), "/proc/%d/cgroup", pid);
	found = parse_cgroup(text);
	if (!found || strlen(found) >= size)
		return false;
	end = stpcpy(path, found);
	/* A zombie can outlive its cgroup. */
	if (end - path > (ssize_t)strlen(deleted) && !strcmp(end - strlen(deleted), deleted) &&
	    !cgroup_exists(path))
		*(end - strlen(deleted)) = '\0';
	return true;
}

static struct cgroup_path *remember(struct gpubusy *context, uint32_t id, const char *path)
{
	struct cgroup_path *known = map_find(&context->cgroup_paths, id);

	if (known)
		return known;
	known = map_get(&context->cgroup_paths, id, sizeof(*known) + strlen(path) + 1);
	if (known)
		stpcpy(known->path, path);
	return known;
}

static void remember_all(struct gpubusy *context, const char *root)
{
	FTS *tree = fts_open((char *[]){ (char *)root, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
	FTSENT *entry;

	while (tree && (entry = fts_read(tree)))
		if (entry->fts_info == FTS_D)
			remember(context, entry->fts_ino,
				 entry->fts_level ? entry->fts_path + strlen(root) : "/");
	if (tree)
		fts_close(tree);
}

static struct cgroup_path *look_up(struct gpubusy *context, uint32_t id, pid_t pid)
{
	const char *root = mount_point();
	char path[PATH_MAX];

	if (context->cgroup_paths.count >= MAX_REMEMBERED)
		clear_cgroup_paths(context);
	if (pid && read_process_cgroup(pid, path, sizeof(path))) {
		ino_t inode = inode_of("%s%s", root, path);

		/* If the directory is out of reach, trust that the process has not moved. */
		if ((uint32_t)inode == id || !inode)
			return remember(context, id, path);
	}
	if (now_ns() < context->cgroup_walk_ns + WALK_REST_NS)
		return NULL;
	remember_all(context, root);
	context->cgroup_walk_ns = now_ns();
	return remember(context, id, "");
}

const char *gpubusy_cgroup_path(struct gpubusy *context, uint64_t id, pid_t pid)
{
	const struct cgroup_path *known = map_find(&context->cgroup_paths, (uint32_t)id) ?:
					  look_up(context, id, pid);

	if (known && known->path[0])
		return known->path;
	errno = ENOENT;
	return NULL;
}

void clear_cgroup_paths(struct gpubusy *context)
{
	map_clear(&context->cgroup_paths, NULL);
}
