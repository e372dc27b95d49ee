// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <errno.h>
#include <libkmod.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "module.h"

void require_vm(void)
{
	if (!getenv("GPUBUSY_VM"))
		errx(1, "this would load a module or disturb a GPU, so it runs only in the VM");
}

static int change(int (*how)(struct kmod_module *module))
{
	struct kmod_module *module;
	struct kmod_ctx *kmod;
	char path[PATH_MAX];
	int error;

	require_vm();
	snprintf(path, sizeof(path), "%s/gpubusy.ko", getenv("MODULES"));
	kmod = kmod_new(NULL, NULL);
	if (!kmod)
		return -ENOMEM;
	error = kmod_module_new_from_path(kmod, path, &module);
	if (!error) {
		error = how(module);
		kmod_module_unref(module);
	}
	kmod_unref(kmod);
	return error;
}

static int insert(struct kmod_module *module)
{
	return kmod_module_insert_module(module, 0, "");
}

static int take_out(struct kmod_module *module)
{
	return kmod_module_remove_module(module, 0);
}

int module_load(void)
{
	return change(insert);
}

int module_unload(void)
{
	return change(take_out);
}

__attribute__((constructor)) static void load_if_absent(void)
{
	if (!access("/sys/module/gpubusy", F_OK))
		return;
	errno = -module_load();
	if (errno)
		err(1, "cannot load gpubusy");
}
