// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "destination.h"
#include "tool.h"

static const char *created;
static char earlier[PATH_MAX];
static bool replacing;

static void undo(void)
{
	if (created && *earlier)
		rename(earlier, created);
	else if (created)
		unlink(created);
}

static void move_aside(const char *path)
{
	struct stat status;

	snprintf(earlier, sizeof(earlier), "%s.old", path);
	for (unsigned int i = 2; !lstat(earlier, &status); i++)
		snprintf(earlier, sizeof(earlier), "%s.old.%u", path, i);
	if (errno != ENOENT || rename(path, earlier))
		err(1, "cannot move the earlier %s aside", SAFE(path));
}

/* So that whoever ran "sudo gpubusy record" can read it without sudo. */
static void give_to_sudo_user(int fd)
{
	const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");

	if (!geteuid() && user && group &&
	    fchown(fd, strtoul(user, NULL, 10), strtoul(group, NULL, 10)))
		warn("the recording stays root's");
}

static int create(const char *path, bool exists)
{
	int fd;

	if (exists)
		move_aside(path);
	/* Fine timing is a side channel, so it is for its owner alone. */
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0 || exists)
		created = path;
	atexit(undo);
	if (fd < 0)
		err(1, "%s", SAFE(path));
	give_to_sudo_user(fd);
	return fd;
}

/* A pipe, a device, or whatever a link leads to. */
static int open_existing(const char *path)
{
	int fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC | (replacing ? O_TRUNC : 0));
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		err(1, "%s", SAFE(path));
	if (S_ISREG(status.st_mode) && status.st_size)
		errx(1, "%s is a link to a file that is not empty: --force writes over it",
		     SAFE(path));
	return fd;
}

static bool is_standard_output(int fd)
{
	struct stat ours, standard;

	return !fstat(fd, &ours) && !fstat(STDOUT_FILENO, &standard) && !S_ISCHR(ours.st_mode) &&
	       ours.st_dev == standard.st_dev && ours.st_ino == standard.st_ino;
}

int destination_open(const char *path, bool replace)
{
	struct stat status;
	int fd;

	replacing = replace;
	if (!strcmp(path, "-"))
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	else if (lstat(path, &status))
		fd = create(path, false);
	else
		fd = S_ISREG(status.st_mode) ? create(path, true) : open_existing(path);
	if (fd < 0)
		err(1, "standard output");
	if (isatty(fd))
		usage_error("a recording is binary: send it to a file or a pipe");
	/* What the command prints must stay out of the recording. */
	if (is_standard_output(fd))
		dup2(STDERR_FILENO, STDOUT_FILENO);
	return fd;
}

void destination_keep(void)
{
	if (*earlier && replacing)
		unlink(earlier);
	else if (*earlier)
		warnx("the earlier %s is now %s", SAFE(created), SAFE(earlier));
	created = NULL;
}
