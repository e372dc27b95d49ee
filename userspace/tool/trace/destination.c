// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "containers.h"
#include "destination.h"

static const char *created;
static char *earlier;
static bool replacing, kept;

static void undo(void)
{
	if (!kept && earlier)
		rename(earlier, created);
	else if (!kept)
		unlink(created);
}

static int open_new(const char *path)
{
	return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* Takes the name first, so that two recorders cannot both choose it. */
static void move_aside(const char *path)
{
	int fd;

	earlier = new_text("%s.old", path);
	for (unsigned int i = 2; (fd = open_new(earlier)) < 0; i++) {
		if (errno != EEXIST)
			err(1, "cannot move the earlier %s aside", SAFE(path));
		free(earlier);
		earlier = new_text("%s.old.%u", path, i);
	}
	close(fd);
	if (rename(path, earlier)) {
		warn("cannot move the earlier %s aside", SAFE(path));
		unlink(earlier);
		exit(1);
	}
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
	fd = open_new(path);
	created = path;
	/* Otherwise what is there now is another recorder's. */
	if (fd >= 0 || (exists && errno != EEXIST))
		atexit(undo);
	if (fd < 0)
		err(1, "%s", SAFE(path));
	give_to_sudo_user(fd);
	return fd;
}

/* A pipe, a device, or whatever a link leads to. */
static int open_existing(const char *path)
{
	int fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	static char *target;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		err(1, "%s", SAFE(path));
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return fd;
	if (!replacing)
		errx(1, "%s is a link to a file that is not empty: --force replaces that", SAFE(path));
	target = realpath(path, NULL);
	if (!target)
		err(1, "%s", SAFE(path));
	close(fd);
	return create(target, true);
}

/* Fine timing is a side channel, so it is for its owner alone, even in a file that the shell made. */
static void make_private(int fd)
{
	struct stat status;

	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_mode & 077 &&
	    fchmod(fd, status.st_mode & 0700))
		warn("others may read the recording");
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
	make_private(fd);
	/* What the command prints must stay out of the recording. */
	if (is_standard_output(fd))
		dup2(STDERR_FILENO, STDOUT_FILENO);
	return fd;
}

static void tell_of_earlier(void)
{
	warnx("the earlier %s is now %s", SAFE(created), SAFE(earlier));
}

void destination_keep(void)
{
	if (earlier && !replacing)
		tell_of_earlier();
	kept = true;
}

void destination_finish(bool whole)
{
	if (earlier && replacing && (!whole || unlink(earlier)))
		tell_of_earlier();
}
