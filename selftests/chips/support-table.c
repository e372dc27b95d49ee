// SPDX-License-Identifier: GPL-2.0-only
/* Prints docs/support.md from the module's chip tables. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "chips/amd.h"
#include "chips/intel.h"
#include "chips/sched.h"

#define COLUMNS		"| Family | Source | Engines | Units | Tried | On silicon |\n" \
			"|---|---|---|---|---|---|\n"
#define STAND_IN	"stand-in"

/*
 * Owners' results of "gpubusy doctor --check", by the start of a row's name, such as:
 *	{ "Polaris", "1002:67df, amdgpu, 6.12: 41.3 and 40.2" },
 */
static const char *const on_silicon[][2] = {
	{}
};

/* The tests that run each row, likewise. A row that is not here has had none. */
static const char *const tried[][2] = {
	{ "Bonaire", "model, under amdgpu and radeon" },
	{ "Barts", "decoding" },
	{ "Tahiti", "decoding" },
	{ "Tonga", "decoding" },
	{ "Gen6", "model" },
	{ "Gen7", "model" },
	{ "Gen9", "model" },
	{ "Gen12: Tiger", "model" },
	{ "amdgpu", "model of Vega 12" },
	{ "etnaviv", STAND_IN },
	{ "lima", STAND_IN },
	{ "msm", STAND_IN },
	{ "nouveau", STAND_IN },
	{ "panfrost", STAND_IN },
	{ "panthor", STAND_IN },
	{ "powervr", STAND_IN },
	{ "v3d", STAND_IN },
	{ "Any under xe", "model" },
	{ "virtio_gpu", "QEMU's own device, in 2D" },
	{}
};

static char list[1024];

static void add_once(const char *name)
{
	size_t length = strlen(list);
	char item[48];

	snprintf(item, sizeof(item), " `%s`", name);
	if (!strstr(list, item))
		snprintf(list + length, sizeof(list) - length, "%s", item);
}

static void end_cell(void)
{
	printf("%s |", *list ? list : " none");
	*list = '\0';
}

/* Prints every entry for a row, or else @otherwise. */
static void print_entries(const char *const entries[][2], const char *name, const char *otherwise)
{
	bool any = false;

	for (; **entries; entries++) {
		if (!strncmp(name, (*entries)[0], strlen((*entries)[0]))) {
			printf("%s %s", any ? ";" : "", (*entries)[1]);
			any = true;
		}
	}
	printf("%s |", any ? "" : otherwise);
}

static void end_row(const char *name)
{
	print_entries(tried, name, " source only");
	print_entries(on_silicon, name, "");
	putchar('\n');
}

static void print_amd(const struct amd_chip *chip)
{
	const struct amd_field *field;

	printf("| %s%s | `registers` |", chip->family, chip->traits & AMD_MAY_BE_VF ? " (1)" : "");
	for (field = gpubusy_amd_fields; field->name; field++)
		if (!*field->group && gpubusy_amd_locate(chip, field))
			add_once(field->name);
	end_cell();
	for (field = gpubusy_amd_fields; field->name; field++)
		if (*field->group && gpubusy_amd_locate(chip, field))
			add_once(field->group);
	end_cell();
	end_row(chip->family);
}

static void print_intel(const struct intel_family *family)
{
	printf("| %s | `driver`%s |", family->name, !family->rings[INTEL_RENDER][0] ? "; no samples" :
	       family->privileged ? "; privileged samples" : "");
	for (int class = 0; class < INTEL_NR_CLASSES; class++)
		if (family->rings[class][0])
			add_once(gpubusy_intel_classes[class]);
	if (*list)
		end_cell();
	else
		printf(" the driver's |");
	for (int i = 0; i < INTEL_MAX_UNIT_GROUPS && family->units[i]; i++)
		add_once(family->units[i]->group);
	end_cell();
	end_row(family->name);
}

static void print_sched(const struct sched_driver *driver)
{
	printf("| %s: %s | %s |", driver->name, driver->hardware,
	       driver->flags & SCHED_UPPER_BOUND ? "`jobs-upper-bound`" :
	       strcmp(driver->name, "amdgpu") ? "`jobs`" : "`driver` (2)");
	for (const struct sched_route *route = driver->routes; route->prefix; route++)
		if (!route->only_with)
			add_once(route->engine);
	end_cell();
	end_cell();
	end_row(driver->name);
}

int main(void)
{
	puts("# Supported GPUs\n\n"
	     "`make support-table` writes this page from the tables in `kmod/chips/`.\n"
	     "[How it measures](measuring.md) explains the sources. Any other device is `unsupported`,\n"
	     "and is never touched.\n\n"
	     "**Nothing here has run on silicon.** The column Tried says what was done in its place:\n\n"
	     "| Tried | Meaning |\n|---|---|\n"
	     "| model | The stock driver ran jobs on a model of a chip in that row, under QEMU. |\n"
	     "| stand-in | A test driver ran jobs on the real scheduler, under that driver's names. |\n"
	     "| decoding | The table decodes values that were printed on real machines. |\n"
	     "| source only | The row was read from the driver's source. |\n\n"
	     "The last column is for owners' results. Run `sudo gpubusy doctor --check` while a load\n"
	     "keeps the GPU partly busy, and post what it prints. An entry gives the chip, the driver,\n"
	     "the kernel, our figure and the driver's. To add one, put a line in `on_silicon` in\n"
	     "`" __FILE__ "`, and run `make support-table`.\n\n"
	     "## AMD, by registers\n\n"
	     "`GRBM` units are public; the other groups are in the stream only. Under amdgpu, a chip\n"
	     "with no `uvd` engine has `video`, from jobs. R500 and older are unsupported.\n");
	fputs(COLUMNS, stdout);
	for (const struct amd_chip *chip = gpubusy_amd_chips; chip->family; chip++)
		print_amd(chip);
	puts("\n(1) In a virtual machine, by jobs unless the module has `passthrough=1`.\n\n"
	     "## Intel\n\nThe first rows are under i915. See also [Intel GPUs](intel.md).\n");
	fputs(COLUMNS, stdout);
	for (const struct intel_family *family = gpubusy_intel_families; family->name; family++)
		print_intel(family);
	fputs("| Any under xe, from Linux 6.15 | `driver`; no samples | the driver's | none |", stdout);
	end_row("Any under xe");
	puts("\n## By jobs\n");
	fputs(COLUMNS, stdout);
	for (const struct sched_driver *driver = gpubusy_sched_drivers; driver->name; driver++)
		print_sched(driver);
	fputs("| virtio_gpu | `jobs-upper-bound` | `gpu` | none |", stdout);
	end_row("virtio_gpu");
	puts("\n(2) Jobs, and the firmware's load for work that bypasses them. `jobs` where amdgpu has no\n"
	     "`gpu_busy_percent`.\n\nnouveau needs Linux 6.6 or later.\n\n"
	     "## NVIDIA's own driver\n\n"
	     "It gives the module nothing to read, so there is no `gpu_busy`. The library and the tool\n"
	     "use NVML where it is installed. This is untried on a GPU.");
	return 0;
}
