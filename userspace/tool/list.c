// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy list */
#include <getopt.h>

#include "describe.h"

#define FORMATS "text|json"

static void print_json(struct gpubusy_gpu *gpu)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	const char *missing = gpubusy_gpu_missing(gpu, GPUBUSY_FEATURE_LOAD);
	struct json_object *record = new_record(), *engines = must(json_object_new_array());
	char render[32], id[16];

	snprintf(render, sizeof(render), "renderD%d", info->render);
	snprintf(id, sizeof(id), "%04x:%04x", info->vendor_id, info->device_id);
	for (unsigned int i = 0; i < info->engine_count; i++)
		json_object_array_add(engines, json_text(info->counters[i].name));
	add_member(record, "index", json_number(info->index, 0));
	add_identity(record, gpu, gpubusy_gpu_state(gpu));
	add_member(record, "render", info->render < 0 ? NULL : json_text(render));
	add_member(record, "pci_id", info->vendor_id ? json_text(id) : NULL);
	add_member(record, "engines", engines);
	add_member(record, "missing", missing ? json_text(missing) : NULL);
	put_record(stdout, record);
}

#define ROW "%-5s  %-6s  %-10s  %-12s  %-10s  %-11s  %-9s  %s\n"

static void print_row(struct gpubusy_gpu *gpu)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	char index[16], render[32] = "-";

	snprintf(index, sizeof(index), "%u", info->index);
	if (info->render >= 0)
		snprintf(render, sizeof(render), "renderD%d", info->render);
	printf(ROW, index, info->card < 0 ? "-" : info->label, render, info->address, info->driver,
	       gpubusy_state_name(gpubusy_gpu_state(gpu)), info->source, SAFE(gpubusy_gpu_name(gpu)));
}

/* The module must measure a GPU to tell its state. This way one wait serves for all. */
static void start_watches(struct gpubusy *context)
{
	gpubusy_for_each_gpu(gpu, context) {
		if (gpubusy_gpu_info(gpu)->has_module) {
			gpubusy_start(context, 0);
			return;
		}
	}
}

static int run_list(int argc, char **argv)
{
	struct gpubusy *context;
	bool json = false;

	for (int key; (key = next_option(argc, argv)) != -1;) {
		if (key == 'd')
			choose_device(optarg);
		else
			json = parse_choice("--format", optarg, FORMATS);
	}
	refuse_operands(argc, argv);
	context = open_gpus();
	start_watches(context);
	if (!json)
		printf(ROW, "INDEX", "CARD", "RENDER", "ADDRESS", "DRIVER", "STATE", "SOURCE", "NAME");
	gpubusy_for_each_gpu(gpu, context)
		(json ? print_json : print_row)(gpu);
	if (!json && !fflush(stdout))
		warn_of_missing(context, false);
	gpubusy_close(context);
	return 0;
}

static const struct command_option options[] = {
	DEVICE_OPTION,
	{ 'f', "format", FORMATS, "json is a line for each GPU" },
	{}
};

COMMAND(list, .name = "list", .summary = "List the GPUs, and what measures each",
	.options = options, .run = run_list);
