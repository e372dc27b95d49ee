// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <search.h>
#include <sys/stat.h>
#include <unistd.h>

#include "containers.h"
#include "tasks.h"

struct task {
	uint32_t pid;
	char name[16];
	uint64_t cgroup;
};

static int compare_tasks(const void *a, const void *b)
{
	return ORDER(((const struct task *)a)->pid, ((const struct task *)b)->pid);
}

static struct task *find_task(struct tasks *tasks, uint32_t pid)
{
	struct task wanted = { .pid = pid }, *task;
	struct task **found = tfind(&wanted, &tasks->tree, compare_tasks);

	if (found)
		return *found;
	task = new_array(1, sizeof(*task));
	task->pid = pid;
	must(tsearch(task, &tasks->tree, compare_tasks));
	return task;
}

/* Without its last newline; empty if it cannot be read. */
static void read_proc(uint32_t pid, const char *name, char *text, size_t size)
{
	char *path = new_text("/proc/%u/%s", pid, name);
	FILE *file = fopen(path, "re");
	size_t length = file ? fread(text, 1, size, file) : 0;

	text[length ? length - 1 : 0] = '\0';
	if (file)
		fclose(file);
	free(path);
}

void task_named(struct tasks *tasks, uint32_t pid, const char *name)
{
	struct task *task = find_task(tasks, pid);

	/* After a fork or an exec it may be anywhere. */
	task->cgroup = 0;
	memmove(task->name, name, strnlen(name, sizeof(task->name) - 1) + 1);
}

void task_ended(struct tasks *tasks, uint32_t pid)
{
	struct task *task = find_task(tasks, pid);

	tdelete(task, &tasks->tree, compare_tasks);
	free(task);
}

const char *task_name(struct tasks *tasks, uint32_t pid)
{
	struct task *task = find_task(tasks, pid);

	if (!*task->name)
		read_proc(pid, "comm", task->name, sizeof(task->name));
	return task->name;
}

/* A cgroup's ID is the inode number of its directory. */
uint64_t task_cgroup(struct tasks *tasks, uint32_t pid)
{
	struct task *task = find_task(tasks, pid);
	char text[2 * PATH_MAX], *line, *path;
	struct stat status;

	if (task->cgroup)
		return task->cgroup;
	text[0] = '\n';
	read_proc(pid, "cgroup", text + 1, sizeof(text) - 1);
	line = strstr(text, "\n0::");
	if (!line)
		return 0;
	path = new_text("/sys/fs/cgroup%s%s",
			access("/sys/fs/cgroup/cgroup.controllers", F_OK) ? "/unified" : "", line + 4);
	if (!stat(path, &status))
		task->cgroup = status.st_ino;
	free(path);
	return task->cgroup;
}

void tasks_free(struct tasks *tasks)
{
	tdestroy(tasks->tree, free);
}
