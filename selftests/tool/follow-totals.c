// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows one GPU through the library until standard input ends, and fails if a total ever falls.
 * Prints each hotplug event, its source at each update, and last the first engine's totals.
 *
 * usage: follow-totals DEVICE
 */
#include <err.h>
#include <gpubusy.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct total {
	char *name;
	uint64_t ns;
	bool seen;
} totals[64];

static void note(const char *name, uint64_t ns)
{
	struct total *total = totals;

	while (total->name && strcmp(total->name, name) != 0)
		total++;
	if (!total->name)
		total->name = strdup(name);
	if (ns < total->ns)
		errx(1, "%s fell from %" PRIu64 " to %" PRIu64, name, total->ns, ns);
	total->ns = ns;
	total->seen = true;
}

static void note_all(struct gpubusy_gpu *gpu)
{
	const struct gpubusy_usage *cgroup;

	note("device", gpubusy_gpu_reading(gpu)->totals[0]);
	note("unattributed", gpubusy_gpu_unattributed(gpu)->engine_ns[0]);
	for (unsigned int i = 0; (cgroup = gpubusy_gpu_cgroup(gpu, i)); i++)
		note(cgroup->name, cgroup->engine_ns[0]);
	for (struct total *total = totals; total->name; total++) {
		if (!total->seen)
			errx(1, "%s has vanished", total->name);
		total->seen = false;
	}
}

int main(int argc, char **argv)
{
	struct gpubusy *context = gpubusy_open();
	struct pollfd waits[2] = { { .events = POLLIN }, { .events = POLLIN } };
	const struct gpubusy_info *info;
	struct gpubusy_gpu *gpu;

	if (argc != 2 || !context || gpubusy_select(context, argv[1]) ||
	    gpubusy_start(context, GPUBUSY_READ_USUAL))
		err(2, "usage: follow-totals DEVICE");
	gpu = gpubusy_next_gpu(context, NULL);
	info = gpubusy_gpu_info(gpu);
	waits[1].fd = gpubusy_fd(context);
	setlinebuf(stdout);
	puts("started");
	while (!waits[0].revents) {
		poll(waits, 2, 200);
		if (waits[1].revents && gpubusy_rescan(context) > 0)
			puts("announced");
		if (gpubusy_update(context, GPUBUSY_READ_USUAL))
			err(1, "update");
		note_all(gpu);
		printf("now %s\n", info->present ? info->source : "gone");
	}
	for (const struct total *total = totals; total->name; total++)
		printf("%s=%" PRIu64 "\n", total->name, total->ns / 1000000);
	gpubusy_close(context);
	return 0;
}
