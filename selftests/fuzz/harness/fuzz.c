// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

/* The linker sends calls of exit(), err() and errx() here. */
__attribute__((noreturn)) void __real_exit(int status);
__attribute__((noreturn)) void __wrap_exit(int status);
__attribute__((noreturn, format(printf, 2, 3))) void __wrap_err(int status, const char *format, ...);
__attribute__((noreturn, format(printf, 2, 3))) void __wrap_errx(int status, const char *format, ...);

static jmp_buf refusal;
static bool catching;

void __wrap_exit(int status)
{
	if (catching)
		longjmp(refusal, 1);
	__real_exit(status);
}

void __wrap_err(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vwarn(format, arguments);
	va_end(arguments);
	__wrap_exit(status);
}

void __wrap_errx(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vwarnx(format, arguments);
	va_end(arguments);
	__wrap_exit(status);
}

const char *fuzz_file(const void *data, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	if (ftruncate(fd, size) || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return path;
}

static bool returns(void (*function)(void *), void *argument)
{
	int first_free = dup(STDIN_FILENO);

	close(first_free);
	if (setjmp(refusal)) {
		catching = false;
		closefrom(first_free);
		return false;
	}
	catching = true;
	function(argument);
	catching = false;
	return true;
}

bool fuzz_accepts(void (*function)(void *), void *argument)
{
	bool accepted;

	__lsan_disable();
	accepted = returns(function, argument);
	__lsan_enable();
	return accepted && returns(function, argument);
}
