// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "system.h"

/* Fixed by the kernel, in proc_ns.h. */
#define HOST_PID_NAMESPACE	0xeffffffc
#define HOST_USER_NAMESPACE	0xeffffffd

#define FORMAT_PATH(path, format) do { \
	va_list arguments; \
	va_start(arguments, format); \
	vsnprintf(path, PATH_MAX, format, arguments); \
	va_end(arguments); \
} while (0)

int fail(int error)
{
	errno = error;
	return -1;
}

int open_path(int flags, const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	return open(path, flags | O_CLOEXEC);
}

void close_file(int *fd)
{
	int error = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = error;
}

ssize_t reread_text(int fd, char *text, size_t size)
{
	ssize_t length = fd < 0 ? -1 : pread(fd, text, size - 1, 0);

	if (length > 0 && text[length - 1] == '\n')
		length--;
	text[length > 0 ? length : 0] = '\0';
	return length;
}

ssize_t read_text(char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	ssize_t length;
	int fd;

	FORMAT_PATH(path, format);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	length = reread_text(fd, text, size);
	close_file(&fd);
	return length;
}

double reread_number(int fd)
{
	char text[32], *end;
	long long value;

	if (reread_text(fd, text, sizeof(text)) < 0)
		return NAN;
	value = strtoll(text, &end, 0);
	if (end != text)
		return value;
	errno = ENODATA;
	return NAN;
}

double read_number(const char *format, ...)
{
	char path[PATH_MAX];
	double value;
	int fd;

	FORMAT_PATH(path, format);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	value = reread_number(fd);
	close_file(&fd);
	return value;
}

ino_t inode_of(const char *format, ...)
{
	char path[PATH_MAX];
	struct stat status;

	FORMAT_PATH(path, format);
	return stat(path, &status) ? 0 : status.st_ino;
}

ino_t inode_of_link(const char *format, ...)
{
	char path[PATH_MAX];
	struct stat status;

	FORMAT_PATH(path, format);
	return lstat(path, &status) ? 0 : status.st_ino;
}

nlink_t links_to(const char *format, ...)
{
	char path[PATH_MAX];
	struct stat status;

	FORMAT_PATH(path, format);
	return stat(path, &status) ? 0 : status.st_nlink;
}

int number_after(const char *name, const char *prefix)
{
	size_t length = strlen(prefix), digits;

	if (strncmp(name, prefix, length) != 0)
		return -1;
	name += length;
	digits = strspn(name, "0123456789");
	return digits && digits < 10 && !name[digits] ? (int)strtol(name, NULL, 10) : -1;
}

static bool in_namespace(const char *kind, ino_t wanted)
{
	ino_t inode = inode_of("/proc/self/ns/%s", kind);

	return !inode || inode == wanted;
}

bool in_host_pid_namespace(void)
{
	return in_namespace("pid", HOST_PID_NAMESPACE);
}

bool capable(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability) &&
	       in_namespace("user", HOST_USER_NAMESPACE);
}

bool is_perfmon_capable(void)
{
	return capable(CAP_PERFMON) || capable(CAP_SYS_ADMIN);
}

bool sees_all_descriptors(void)
{
	return in_host_pid_namespace() && capable(CAP_SYS_PTRACE) &&
	       (capable(CAP_DAC_READ_SEARCH) || capable(CAP_DAC_OVERRIDE));
}
