/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small files in sysfs and procfs, and the caller's privileges. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define PATH_FORMAT(place) __attribute__((format(printf, place, (place) + 1)))

/* Sets errno and returns -1. */
int fail(int error);

/* Always close-on-exec. */
PATH_FORMAT(2) int open_path(int flags, const char *format, ...);

/* Closes it unless it is negative, makes it -1, and leaves errno alone. */
void close_file(int *fd);

/* The file from its start, as a string without its last newline. Both return the length, or -1. */
ssize_t reread_text(int fd, char *text, size_t size);
PATH_FORMAT(3) ssize_t read_text(char *text, size_t size, const char *format, ...);

/* A decimal or hexadecimal number, or NAN with errno set. */
double reread_number(int fd);
PATH_FORMAT(1) double read_number(const char *format, ...);

/* Its inode number, or 0 if there is no such file. */
PATH_FORMAT(1) ino_t inode_of(const char *format, ...);
PATH_FORMAT(1) ino_t inode_of_link(const char *format, ...);

/* In sysfs, 2 and one for each subdirectory; or 0 if there is no such directory. */
PATH_FORMAT(1) nlink_t links_to(const char *format, ...);

/* N if @name is @prefix and then the number N; else -1. */
int number_after(const char *name, const char *prefix);

/* Whether the caller has this capability over the whole machine, not just over a container. */
bool capable(int capability);
bool is_perfmon_capable(void);
bool in_host_pid_namespace(void);

/* Whether the caller may read every process's descriptors. */
bool sees_all_descriptors(void);

#endif
