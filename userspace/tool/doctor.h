/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of "gpubusy doctor". */
#ifndef DOCTOR_H
#define DOCTOR_H

#include <libkmod.h>

#include "lazy.h"
#include "tool.h"

#define KMOD(name) LAZY("libkmod.so.2", kmod_##name)

enum verdict {
	FINE,
	LIMITED,	/* the load can be read, but not everything */
	BROKEN,
};

__attribute__((format(printf, 2, 3))) void finding(enum verdict verdict, const char *format, ...);

/* A command that mends the last finding, and one that makes that last over a reboot. */
__attribute__((format(printf, 1, 2))) void mend_now(const char *format, ...);
__attribute__((format(printf, 1, 2))) void mend_for_good(const char *format, ...);

/* The first line of a file, or "" if it cannot be read. Valid until the next call. */
__attribute__((format(printf, 1, 2))) const char *first_line(const char *format, ...);

bool in_container(void);

/* doctor-module.c */
void check_module(struct kmod_ctx *kmod);
void check_drivers(struct kmod_ctx *kmod, struct gpubusy *context);

/* doctor-check.c. These are the exit statuses. */
enum check_result { CHECK_AGREED = 0, CHECK_DISAGREED = 1, CHECK_UNDECIDED = 3 };

enum check_result check_figures(struct gpubusy *context, uint64_t span_ns);

#endif
