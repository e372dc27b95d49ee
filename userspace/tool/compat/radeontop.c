// SPDX-License-Identifier: GPL-2.0-only
/* The flags and the dump format of radeontop 1.4. */
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "compat.h"

#define MIB	(1 << 20)
#define ANY_BUS	(-1)

static const char usage[] =
	"\nusage: radeontop [-chmTv] [-b BUS] [-d FILE] [-i SECONDS] [-l LINES] [-p NODE] [-t HZ]\n\n"
	"  -b, --bus BUS                the card on this PCI bus, in hexadecimal\n"
	"  -p, --path NODE              the card with this DRM node\n"
	"  -d, --dump FILE              append lines to a file, or to standard output for '-'\n"
	"  -i, --dump-interval SECONDS  between lines (default: 1)\n"
	"  -l, --limit LINES            stop after so many (default: never)\n"
	"  -t, --ticks HZ               samples a second\n"
	"  -c, --color                  use colour on the screen\n"
	"  -m, --mem, -T, --transparency  accepted, and make no difference\n"
	"  -h, --help, -v, --version\n";

static const struct option options[] = {
	{ "bus", required_argument, NULL, 'b' },
	{ "color", no_argument, NULL, 'c' },
	{ "dump", required_argument, NULL, 'd' },
	{ "dump-interval", required_argument, NULL, 'i' },
	{ "help", no_argument, NULL, 'h' },
	{ "limit", required_argument, NULL, 'l' },
	{ "mem", no_argument, NULL, 'm' },
	{ "path", required_argument, NULL, 'p' },
	{ "ticks", required_argument, NULL, 't' },
	{ "transparency", no_argument, NULL, 'T' },
	{ "version", no_argument, NULL, 'v' },
	{}
};

/*
 * radeontop reads some columns from the same @bits of GRBM_STATUS on every chip, whatever those
 * mean there; a reserved bit is 0. The others are the unit of that name, if the register has one.
 */
static const struct dump_column {
	const char *name;
	uint32_t bits;
} columns[] = {
	{ "ee", 1 << 10 }, { "vgt", 3 << 16 }, { "ta", 0 }, { "tc", 0 }, { "sx", 0 },
	{ "sh", 1 << 21 }, { "spi", 0 }, { "smx", 0 }, { "cr", 0 }, { "sc", 0 }, { "pa", 0 },
	{ "db", 0 }, { "cb", 0 },
};

struct request {
	int bus;
	char *node;
	const char *dump;
	unsigned int limit;
};

static int bus_of(struct gpubusy_gpu *gpu)
{
	const char *after_domain = strchr(gpubusy_gpu_info(gpu)->address, ':');

	return after_domain ? (int)strtol(after_domain + 1, NULL, 16) : 0;
}

static bool is_requested(struct gpubusy_gpu *gpu, void *wanted)
{
	const struct request *request = wanted;

	if (request->node)
		return is_device(gpu, request->node);
	return request->bus == ANY_BUS || request->bus == bus_of(gpu);
}

static double column_value(const struct view *view, const struct dump_column *column, int reg)
{
	double value = column->bits ? 0 : NAN;

	for (unsigned int i = 0; i < view->info->counter_count; i++) {
		const struct gpubusy_counter *unit = &view->info->counters[i];

		if (unit->kind == GPUBUSY_UNIT && unit->reg == reg &&
		    (column->bits ? unit->mask & column->bits : !strcmp(unit->name, column->name)))
			value = fmax(value, view->values[i]);
	}
	return value;
}

/* Where the registers may not be read, there is the driver's load and no unit. */
static void dump_load(FILE *file, const struct view *view)
{
	int gui = gpubusy_gpu_find_counter(view->gpu, GPUBUSY_UNIT, "gui");
	int gfx = gpubusy_gpu_find_counter(view->gpu, GPUBUSY_ENGINE, "gfx");
	double load = counter_value(view, gui);

	if (isnan(load)) {
		load = counter_value(view, gfx);
		fprintf(file, ", gpu %.2f%%", isnan(load) ? view->busy : load);
		return;
	}
	fprintf(file, ", gpu %.2f%%", load);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		double value = column_value(view, &columns[i], view->info->counters[gui].reg);

		if (!isnan(value))
			fprintf(file, ", %s %.2f%%", columns[i].name, value);
	}
}

static void dump_share(FILE *file, const struct view *view, const char *name,
		       enum gpubusy_sensor part_sensor, enum gpubusy_sensor whole_sensor)
{
	bool is_clock = part_sensor == GPUBUSY_CORE_CLOCK || part_sensor == GPUBUSY_MEMORY_CLOCK;
	double part = gpubusy_gpu_sensor(view->gpu, part_sensor);
	double whole = gpubusy_gpu_sensor(view->gpu, whole_sensor);

	if (isnan(part) || !(whole > 0))
		return;
	fprintf(file, is_clock ? ", %s %.2f%% %.3fghz" : ", %s %.2f%% %.2fmb", name,
		100 * part / whole, part / (is_clock ? 1000 : MIB));
}

static void dump_line(FILE *file, const struct view *view)
{
	struct timeval now;

	gettimeofday(&now, NULL);
	fprintf(file, "%lld.%06ld: bus %02x", (long long)now.tv_sec, (long)now.tv_usec,
		bus_of(view->gpu));
	dump_load(file, view);
	dump_share(file, view, "vram", GPUBUSY_VRAM_USED, GPUBUSY_VRAM_TOTAL);
	dump_share(file, view, "gtt", GPUBUSY_GTT_USED, GPUBUSY_GTT_TOTAL);
	dump_share(file, view, "mclk", GPUBUSY_MEMORY_CLOCK, GPUBUSY_MEMORY_CLOCK_MAX);
	dump_share(file, view, "sclk", GPUBUSY_CORE_CLOCK, GPUBUSY_CORE_CLOCK_MAX);
	fputc('\n', file);
	flush_or_exit(file);
}

/* Readers search all of standard output for "gpu" and "vram", so nothing else may go there. */
static int dump(struct session *session, const struct request *request)
{
	FILE *file = *request->dump == '-' ? stdout : fopen(request->dump, "ae");

	if (!file)
		err(1, "%s", SAFE(request->dump));
	if (request->limit)
		printf("Dumping to %s, line limit %u.\n", SAFE(request->dump), request->limit);
	else
		printf("Dumping to %s, until termination.\n", SAFE(request->dump));

	session->what = GPUBUSY_READ_SENSORS;
	session->settings.on[PANEL_GRBM] = true;
	session->steady = true;
	session_start(session);
	flush_or_exit(stdout);
	/* Whoever asks for so many lines is waiting for the end. */
	for (unsigned long lines = 0; !request->limit || lines < request->limit; lines++) {
		if (!next_report(session, lines && !request->limit))
			break;
		dump_line(file, session->views);
	}
	session_end(session);
	if (file != stdout && fclose(file))
		err(1, "%s", SAFE(request->dump));
	return 0;
}

static int run_radeontop(int argc, char **argv)
{
	struct session session = { .interval_ns = NS_PER_S };
	struct top_options top = { .no_colour = true };
	struct request request = { .bus = ANY_BUS };

	for (int key; (key = getopt_long(argc, argv, "b:cd:hi:l:mp:Tt:v", options, NULL)) != -1;) {
		switch (key) {
		case 'b':
			request.bus = parse_count(key, optarg, 16, 0, UINT8_MAX);
			break;
		case 'c':
			top.no_colour = false;
			break;
		case 'd':
			request.dump = optarg;
			break;
		case 'i':
			session.interval_ns = (parse_count(key, optarg, 10, 0, INT_MAX) ?: 1) * NS_PER_S;
			break;
		case 'l':
			request.limit = parse_count(key, optarg, 10, 0, INT_MAX);
			break;
		case 'p':
			request.node = optarg;
			break;
		case 't':
			session.sample_hz = parse_count(key, optarg, 10, 1, GPUBUSY_MAX_SAMPLE_HZ);
			break;
		case 'm':
		case 'T':
			break;
		case 'v':
			puts("RadeonTop 1.4 (gpubusy " GPUBUSY_VERSION ")");
			return 1;
		default:
			fputs(usage, stdout);
			return 1;
		}
	}
	session.context = open_context();
	if (!select_first(session.context, VENDOR_AMD, is_requested, &request)) {
		fputs("Can't find Radeon cards\n", stderr);
		gpubusy_close(session.context);
		return 1;
	}
	return request.dump ? dump(&session, &request) : run_live(&session, &top);
}

COMMAND(radeontop, .name = "compat radeontop", .summary = "radeontop's flags and dump format",
	.details = usage, .by_link = true, .run = run_radeontop);
