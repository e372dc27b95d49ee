// SPDX-License-Identifier: GPL-2.0-only
/* Loads one engine of a chip model through the stock driver's own submit ioctl. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <libdrm/drm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "../common.h"
#include "load.h"

static const char usage[] = "usage: gpu-load [OPTION...] ENGINE JOB_US PERIOD_US SECONDS [NODE]\n"
	"Starts a job each period, or back to back if that is 0.\n"
	"  -n COUNT  run exactly this many jobs, whatever SECONDS says\n"
	"  -q DEPTH  allow this many jobs in flight (default 1)\n"
	"  -m MIB    hold this much video memory";

struct load {
	uint64_t job_us, period_ns, duration_ns;
	uint64_t count;		/* 0: until the time is up */
	unsigned int depth;
};

static int node;

/* A reset makes radeon ask for a retry, and its waits give up after 30 s. */
void call_named(const char *name, unsigned long request, void *argument)
{
	while (ioctl(node, request, argument))
		if (errno != EINTR && errno != EAGAIN && errno != EBUSY)
			err(1, "%s", name);
}

static const struct driver *open_node(const char *path)
{
	static const struct driver *const drivers[] = {
		&amdgpu_driver, &i915_driver, &radeon_driver, &xe_driver, NULL,
	};
	char name[32] = "";

	/* A laptop's GPU refuses with EINVAL while it is being switched on or off. */
	for (int tries = 500; (node = open(path, O_RDWR)) < 0 && errno == EINVAL && tries; tries--)
		usleep(10000);
	if (node < 0)
		err(1, "%s", path);
	call(DRM_IOCTL_VERSION, &(struct drm_version){ .name = name, .name_len = sizeof(name) - 1 });
	for (int i = 0; drivers[i]; i++)
		if (!strcmp(name, drivers[i]->name))
			return drivers[i];
	errx(1, "%s: cannot submit jobs to %s", path, name);
}

static int find_engine(const struct driver *driver, const char *name)
{
	for (int i = 0; driver->engines[i]; i++)
		if (!strcmp(name, driver->engines[i]))
			return i;
	errx(2, "%s has no engine '%s'", driver->name, name);
}

static uint64_t now_ns(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000000000ull + t.tv_nsec;
}

static void sleep_until(uint64_t ns)
{
	struct timespec t = { ns / 1000000000, ns % 1000000000 };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, NULL);
}

static void run(const struct driver *driver, const struct load *load)
{
	uint64_t start = now_ns(), submitted = 0, ended = 0;

	while (load->count ? submitted < load->count : now_ns() - start < load->duration_ns) {
		driver->submit(submitted++ % load->depth, load->job_us);
		if (submitted - ended == load->depth)
			driver->wait(ended++ % load->depth);
		if (load->period_ns)
			sleep_until(start + submitted * load->period_ns);
	}
	while (ended < submitted)
		driver->wait(ended++ % load->depth);
}

int main(int argc, char **argv)
{
	struct load load = { .depth = 1 };
	const struct driver *driver;
	uint64_t vram = 0;
	int option;

	while ((option = getopt(argc, argv, "n:q:m:")) != -1) {
		if (option == 'n')
			load.count = parse_number(optarg, UINT32_MAX);
		else if (option == 'q')
			load.depth = parse_number(optarg, MAX_IN_FLIGHT);
		else if (option == 'm')
			vram = parse_number(optarg, UINT32_MAX) * MB;
		else
			errx(2, "%s", usage);
	}
	argv += optind;
	argc -= optind;
	if (argc < 4 || argc > 5 || !load.depth)
		errx(2, "%s", usage);
	load.job_us = parse_number(argv[1], JOB_MAX_US);
	load.period_ns = parse_number(argv[2], UINT32_MAX) * 1e3;
	load.duration_ns = parse_number(argv[3], UINT32_MAX) * 1e9;
	if (!load.count && load.period_ns)
		load.count = load.duration_ns / load.period_ns;

	driver = open_node(argv[4] ?: "/dev/dri/renderD128");
	driver->prepare(find_engine(driver, argv[0]));
	if (vram) {
		if (!driver->allocate_vram)
			errx(2, "%s has no video memory", driver->name);
		driver->allocate_vram(vram);
	}
	run(driver, &load);
	return 0;
}
