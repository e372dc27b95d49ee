// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds the GPUs, follows their coming and going, and selects among them. */
#include <dirent.h>
#include <errno.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "descriptors.h"
#include "internal.h"

/* Containers and sandboxes may hear no events. */
#define RESCAN_PERIOD_NS	(10 * NS_PER_S)
#define RESCAN_ABSENT_NS	NS_PER_S
#define KERNEL_UEVENTS		1

const char *gpubusy_version(void)
{
	return GPUBUSY_VERSION;
}

static struct gpubusy_gpu *gpu_at(struct gpubusy *context, const char *address)
{
	struct gpubusy_gpu **link = &context->first_gpu;
	unsigned int index = 0;

	for (; *link; link = &(*link)->next, index++)
		if (!strcmp((*link)->address, address))
			return *link;
	*link = new_gpu(context, address, index);
	return *link;
}

void add_gpu(struct gpubusy *context, const char *address)
{
	struct gpubusy_gpu *gpu = gpu_at(context, address);

	if (gpu && !gpu->found.seen)
		gpu->found = (struct sighting){ .seen = true, .card = -1 };
}

static ino_t binding_of(int card)
{
	return inode_of_link(DRM_CLASS "/card%d/device/driver", card);
}

static void add_card(struct gpubusy *context, int card)
{
	struct sighting found = {
		.seen = true, .card = card, .card_inode = inode_of(DRM_CLASS "/card%d", card),
		.binding = binding_of(card),
	};
	char link[64], path[PATH_MAX];
	struct gpubusy_gpu *gpu;

	snprintf(link, sizeof(link), DRM_CLASS "/card%d/device", card);
	/* radeon leaves its card behind when it is unbound, and gets a newer one if it returns. */
	if (!realpath(link, path) || (!found.binding && inode_of("%s/config", path)))
		return;
	gpu = gpu_at(context, basename(path));
	if (!gpu || gpu->found.card_inode > found.card_inode)
		return;
	found.module_inode = inode_of(MODULE_CLASS "/gpubusy%d/totals", card);
	if (found.module_inode == gpu->dead_module_inode)
		found.module_inode = 0;
	found.parts = links_to(DRM_CLASS "/card%d/engine", card) + links_to("%s/hwmon", path);
	gpu->found = found;
}

static int is_card(const struct dirent *entry)
{
	return number_after(entry->d_name, "card") >= 0;
}

static bool same_sighting(const struct sighting *a, const struct sighting *b)
{
	return a->seen == b->seen && a->card == b->card && a->card_inode == b->card_inode &&
	       a->module_inode == b->module_inode && a->binding == b->binding && a->parts == b->parts;
}

/* One that has gone must not answer to the nodes that another now has. */
static void yield_nodes(struct gpubusy_gpu *gone)
{
	for (const struct gpubusy_gpu *gpu = gone->context->first_gpu; gpu; gpu = gpu->next) {
		if (gpu->info.present && gpu->info.card == gone->info.card) {
			gone->info.card = -1;
			stpcpy(gone->label, gone->address);
		}
		if (gpu->info.present && gpu->info.render == gone->info.render)
			gone->info.render = -1;
	}
}

static int rescan(struct gpubusy *context)
{
	uint64_t period = RESCAN_PERIOD_NS;
	struct dirent **cards = NULL;
	int count, changed = 0;

	count = scandir(DRM_CLASS, &cards, is_card, versionsort);
	if (count < 0 && (errno == ENOMEM || errno == EMFILE || errno == ENFILE))
		return -1;
	for (struct gpubusy_gpu *gpu = context->first_gpu; gpu; gpu = gpu->next)
		gpu->found = (struct sighting){};
	for (int i = 0; i < count; i++) {
		add_card(context, number_after(cards[i]->d_name, "card"));
		free(cards[i]);
	}
	free(cards);
	discover_gpus(context);

	for (struct gpubusy_gpu *gpu = context->first_gpu; gpu; gpu = gpu->next) {
		if (same_sighting(&gpu->found, &gpu->attached))
			continue;
		detach_gpu(gpu);
		if (gpu->found.seen)
			attach_gpu(gpu);
		changed = 1;
	}
	for (struct gpubusy_gpu *gpu = context->first_gpu; gpu; gpu = gpu->next) {
		if (!gpu->info.present) {
			yield_nodes(gpu);
			period = RESCAN_ABSENT_NS;
		}
	}
	context->rescan_ns = now_ns() + period;
	return changed;
}

static int open_hotplug_socket(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;
	close_file(&fd);
	/* A sandbox forbids it: give the caller something that never becomes readable. */
	return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

/* An event is only a hint to look in sysfs again, so its sender does not matter. */
static bool heard_of_gpus(struct gpubusy *context)
{
	bool heard = false;
	char event[1024];

	for (;;) {
		ssize_t length = read(context->hotplug_fd, event, sizeof(event) - 1);

		if (length < 0 && errno == ENOBUFS) {
			heard = true;
			continue;
		}
		if (length <= 0)
			return heard;
		/* It begins with "ACTION@PATH". */
		event[length] = '\0';
		heard |= strstr(event, "/drm/") || strstr(event, "/gpubusy") ||
			 strstr(event, "bind@");
	}
}

/* The module says when its GPU has gone. Other sources may only fall silent, and so look idle. */
static bool lost_a_driver(struct gpubusy *context)
{
	gpubusy_for_each_gpu(gpu, context)
		if (gpu->backend && !gpu->info.has_module && gpu->info.card >= 0 &&
		    binding_of(gpu->info.card) != gpu->attached.binding)
			return true;
	return false;
}

int rescan_if_due(struct gpubusy *context)
{
	return heard_of_gpus(context) || now_ns() >= context->rescan_ns || lost_a_driver(context) ?
	       rescan(context) : 0;
}

int gpubusy_rescan(struct gpubusy *context)
{
	heard_of_gpus(context);
	return rescan(context);
}

int gpubusy_fd(struct gpubusy *context)
{
	return context->hotplug_fd;
}

static struct gpubusy *open_context(bool witness)
{
	struct gpubusy *context = calloc(1, sizeof(*context));

	if (!context)
		return NULL;
	context->witness = witness;
	context->keep_cgroups_ns = UINT64_MAX;
	context->hotplug_fd = open_hotplug_socket();
	if (context->hotplug_fd < 0 || rescan(context) < 0) {
		gpubusy_close(context);
		return NULL;
	}
	return context;
}

struct gpubusy *gpubusy_open(void)
{
	return open_context(false);
}

struct gpubusy *gpubusy_open_witness(void)
{
	return open_context(true);
}

void gpubusy_close(struct gpubusy *context)
{
	if (!context)
		return;
	while (context->first_gpu) {
		struct gpubusy_gpu *gpu = context->first_gpu;

		context->first_gpu = gpu->next;
		detach_gpu(gpu);
		free_accounts(gpu);
		free(gpu);
	}
	forget_all_holders(context);
	clear_cgroup_paths(context);
	close_file(&context->hotplug_fd);
	free(context);
}

struct gpubusy_gpu *gpubusy_next_gpu(struct gpubusy *context, struct gpubusy_gpu *previous)
{
	struct gpubusy_gpu *gpu = previous ? previous->next : context->first_gpu;

	while (gpu && context->narrowed && !gpu->selected)
		gpu = gpu->next;
	return gpu;
}

static bool is_numbered(const char *name, const char *prefix, int number)
{
	return number >= 0 && number_after(name, prefix) == number;
}

bool gpubusy_gpu_matches(struct gpubusy_gpu *gpu, const char *device)
{
	const char *name = basename(device);
	struct stat node;

	/* A container may know a node by another name. */
	if (name != device && !stat(device, &node) && S_ISCHR(node.st_mode) &&
	    major(node.st_rdev) == DRM_MAJOR)
		return is_node_of(gpu, minor(node.st_rdev));
	return is_numbered(device, "", gpu->info.index) ||
	       is_numbered(name, "card", gpu->info.card) ||
	       is_numbered(name, "gpubusy", gpu->info.card) ||
	       is_numbered(name, "renderD", gpu->info.render) ||
	       !strcasecmp(name, gpu->address) ||
	       (!strncmp(gpu->address, "0000:", 5) && !strcasecmp(name, gpu->address + 5));
}

int gpubusy_select(struct gpubusy *context, const char *device)
{
	for (struct gpubusy_gpu *gpu = context->first_gpu; gpu; gpu = gpu->next) {
		if (gpu->info.present && gpubusy_gpu_matches(gpu, device)) {
			gpu->selected = true;
			context->narrowed = true;
			return 0;
		}
	}
	return fail(ENODEV);
}
