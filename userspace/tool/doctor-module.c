// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy doctor: the gpubusy module, and the GPUs' own drivers. */
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "doctor.h"

#define MODULE		"gpubusy"
#define SOURCE		"/usr/src/" MODULE "-" GPUBUSY_VERSION
#define LOAD_AT_BOOT	"echo %s | sudo tee /etc/modules-load.d/%s.conf"

#define for_each_entry(entry, list) \
	for ((entry) = (list); entry; (entry) = KMOD(list_next)(list, entry))

struct module_info {
	char vermagic[128], signer[128], version[32];
};

static void read_info(const struct kmod_module *module, struct module_info *info)
{
	struct kmod_list *list = NULL, *entry;

	*info = (struct module_info){};
	KMOD(module_get_info)(module, &list);
	for_each_entry(entry, list) {
		const char *key = KMOD(module_info_get_key)(entry);
		const char *value = KMOD(module_info_get_value)(entry);

		if (!strcmp(key, "vermagic"))
			snprintf(info->vermagic, sizeof(info->vermagic), "%.*s", (int)strcspn(value, " "), value);
		else if (!strcmp(key, "signer"))
			snprintf(info->signer, sizeof(info->signer), "%s", value);
		else if (!strcmp(key, "version"))
			snprintf(info->version, sizeof(info->version), "%s", value);
	}
	KMOD(module_info_free_list)(list);
}

static bool is_blacklisted(struct kmod_ctx *kmod, const char *name)
{
	struct kmod_config_iter *entry = KMOD(config_get_blacklists)(kmod);
	bool found = false;

	while (entry && KMOD(config_iter_next)(entry))
		found |= !strcmp(KMOD(config_iter_get_key)(entry), name);
	KMOD(config_iter_free_iter)(entry);
	return found;
}

static void mend_blacklist(const char *name)
{
	mend_for_good("sudo sed -i '/^\\s*blacklist\\s\\+%s\\s*$/d' /etc/modprobe.d/*.conf, and take it out of any modprobe.blacklist= at boot",
		      name);
}

static void mend_build(const char *release, const char *flags)
{
	char headers[PATH_MAX];

	snprintf(headers, sizeof(headers), "/lib/modules/%s/build", release);
	if (access(headers, F_OK))
		mend_now("sudo apt install linux-headers-%s (elsewhere, kernel-devel or linux-headers)", release);
	if (access(SOURCE, F_OK))
		mend_now("sudo apt install gpubusy-dkms (or, in the source tree, sudo make install)");
	mend_now("sudo dkms install %s" MODULE "/" GPUBUSY_VERSION " -k %s && sudo modprobe " MODULE, flags,
		 release);
	mend_for_good("sudo apt install linux-headers-$(dpkg --print-architecture), so that DKMS can build it for each new kernel");
}

static void check_signature(const struct module_info *info, const char *release, bool loaded)
{
	const char *lockdown = first_line("/sys/kernel/security/lockdown");
	bool enforced = *lockdown && !strstr(lockdown, "[none]");

	enforced |= *first_line("/sys/module/module/parameters/sig_enforce") == 'Y';
	if (*info->signer && (loaded || !enforced)) {
		finding(FINE, "it is signed by '%s'", info->signer);
	} else if (!enforced) {
		finding(FINE, "it is not signed, and this kernel does not ask that");
	} else if (*info->signer) {
		finding(LIMITED, "it is signed by '%s', and loads only if this kernel trusts that key",
			info->signer);
		mend_for_good("sudo mokutil --import /var/lib/dkms/mok.pub, then confirm at the next boot");
	} else {
		finding(BROKEN, "it is not signed, and this kernel loads only signed modules");
		mend_now("sudo dkms build --force " MODULE "/" GPUBUSY_VERSION " -k %s && sudo dkms install --force "
			 MODULE "/" GPUBUSY_VERSION " -k %s", release, release);
		mend_for_good("sudo mokutil --import /var/lib/dkms/mok.pub, then confirm at the next boot");
	}
}

/* Returns whether there is a module that this kernel could load. */
static bool check_installed(struct kmod_ctx *kmod, bool loaded)
{
	struct kmod_module *module = NULL;
	struct module_info info = {};
	const char *path = NULL;
	struct utsname system;
	bool usable = false;

	uname(&system);
	if (!KMOD(module_new_from_name)(kmod, MODULE, &module))
		path = KMOD(module_get_path)(module);
	if (path)
		read_info(module, &info);
	if (!*info.vermagic) {
		finding(loaded ? LIMITED : BROKEN, "the module is not installed for Linux %s%s",
			system.release, loaded ? ", so a reboot will lose it" : "");
		mend_build(system.release, "");
	} else if (strcmp(info.vermagic, system.release) != 0) {
		finding(BROKEN, "%s was built for Linux %s, not %s", path, info.vermagic, system.release);
		mend_build(system.release, "--force ");
	} else {
		finding(FINE, "the module is built for this kernel: %s", path);
		check_signature(&info, system.release, loaded);
		usable = true;
	}
	if (usable && loaded && strcmp(info.version, first_line("/sys/module/" MODULE "/version")) != 0) {
		finding(LIMITED, "version %s is installed, but another is loaded", info.version);
		mend_now("sudo modprobe -r " MODULE " && sudo modprobe " MODULE);
	}
	KMOD(module_unref)(module);
	return usable;
}

void check_module(struct kmod_ctx *kmod)
{
	bool loaded = !access("/sys/class/" MODULE, F_OK), installed;

	/* The host's module files cannot be seen from here. */
	if (in_container()) {
		finding(loaded ? FINE : BROKEN, "the module is %sloaded", loaded ? "" : "not ");
		if (!loaded)
			mend_now("run 'gpubusy doctor' on the host, not in this container");
		return;
	}
	installed = check_installed(kmod, loaded);
	if (loaded) {
		finding(FINE, "the module is loaded");
	} else if (installed) {
		finding(BROKEN, "the module is not loaded");
		mend_now("sudo modprobe " MODULE);
		mend_for_good(LOAD_AT_BOOT, MODULE, MODULE);
	}
	if (is_blacklisted(kmod, MODULE)) {
		finding(LIMITED, "the module is blacklisted, so it does not load at boot");
		mend_blacklist(MODULE);
	}
}

static void mend_unbound(struct kmod_ctx *kmod, const char *device)
{
	struct kmod_list *modules = NULL, *entry;
	bool found = false;

	KMOD(module_new_from_lookup)(kmod, first_line("%s/modalias", device), &modules);
	for_each_entry(entry, modules) {
		struct kmod_module *module = KMOD(module_get_module)(entry);
		const char *name = KMOD(module_get_name)(module);

		if (strcmp(name, MODULE) != 0) {
			found = true;
			if (KMOD(module_get_initstate)(module) < 0)
				mend_now("sudo modprobe %s", name);
			else
				mend_now("echo %s | sudo tee /sys/bus/pci/drivers/%s/bind", basename(device), name);
			if (is_blacklisted(kmod, name))
				mend_blacklist(name);
			else if (KMOD(module_get_initstate)(module) < 0)
				mend_for_good(LOAD_AT_BOOT, name, name);
		}
		KMOD(module_unref)(module);
	}
	KMOD(module_unref_list)(modules);
	if (!found)
		mend_for_good("install a kernel that has its driver");
	else if (strstr(first_line("/proc/cmdline"), "nomodeset"))
		mend_for_good("take nomodeset out of the kernel's command line");
}

static bool is_listed(struct gpubusy *context, const char *address)
{
	gpubusy_for_each_gpu(gpu, context)
		if (gpubusy_gpu_matches(gpu, address))
			return true;
	return false;
}

static void check_unlisted(struct kmod_ctx *kmod, const char *device, enum verdict verdict)
{
	char link[PATH_MAX], driver[PATH_MAX] = "";

	snprintf(link, sizeof(link), "%s/driver", device);
	if (readlink(link, driver, sizeof(driver) - 1) > 0) {
		finding(verdict, "the GPU at %s is bound to %s, which gives it no DRM card", basename(device),
			basename(driver));
		return;
	}
	finding(verdict, "the GPU at %s has no driver bound", basename(device));
	if (in_container())
		mend_now("run 'gpubusy doctor' on the host, not in this container");
	else
		mend_unbound(kmod, device);
}

void check_drivers(struct kmod_ctx *kmod, struct gpubusy *context)
{
	bool any = gpubusy_next_gpu(context, NULL);
	glob_t devices = {};

	if (access("/sys/class", F_OK)) {
		finding(BROKEN, "sysfs is not mounted, so no GPU can be found");
		mend_now("sudo mount -t sysfs -o ro sysfs /sys");
		return;
	}
	glob("/sys/bus/pci/devices/*", 0, NULL, &devices);
	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *device = devices.gl_pathv[i];

		/* Class 3 is display controllers. */
		if (!strncmp(first_line("%s/class", device), "0x03", 4) &&
		    !is_listed(context, basename(device))) {
			check_unlisted(kmod, device, gpubusy_next_gpu(context, NULL) ? LIMITED : BROKEN);
			any = true;
		}
	}
	globfree(&devices);
	if (!any)
		finding(BROKEN, "this machine shows no DRM card, and no display controller on PCI");
}
