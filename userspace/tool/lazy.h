/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Calls into a library that is loaded at first use, not linked. It is for those that one command
 * needs and that bring in cryptography, whose start-up every other command would pay for.
 */
#ifndef LAZY_H
#define LAZY_H

#include <dlfcn.h>
#include <err.h>

static inline void *load_symbol(const char *soname, const char *symbol)
{
	void *library = dlopen(soname, RTLD_NOW);
	void *lazy_call = library ? dlsym(library, symbol) : NULL;

	if (!lazy_call)
		errx(1, "this command needs %s: %s", soname, dlerror());
	return lazy_call;
}

#define LAZY(soname, function) ({ \
	static void *lazy_call; \
	lazy_call = lazy_call ?: load_symbol(soname, #function); \
	(typeof(function) *)lazy_call; \
})

#endif
