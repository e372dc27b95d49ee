// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy serve */
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "exporter.h"
#include "http.h"
#include "page.h"

#define DEFAULT_ADDRESS "127.0.0.1:9847"

/* However hard clients try, they get a quarter of a CPU, after a burst of a quarter of a second. */
#define CPU_SHARES	4
#define BURST_NS	NS_PER_S

struct budget {
	uint64_t cpu_ns;	/* used so far */
	uint64_t paid_ns;	/* when that will have been earned */
};

/* Rests if too much CPU was used, but never beyond @latest_ns. Returns a signal, or 0. */
static int keep_to_budget(struct budget *budget, uint64_t latest_ns)
{
	struct timespec used;
	uint64_t cpu_ns;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	cpu_ns = used.tv_sec * NS_PER_S + used.tv_nsec;
	budget->paid_ns = MAX(budget->paid_ns, now_ns() - BURST_NS) +
			  CPU_SHARES * (cpu_ns - budget->cpu_ns);
	budget->paid_ns = MIN(budget->paid_ns, latest_ns);
	budget->cpu_ns = cpu_ns;
	return budget->paid_ns > now_ns() ? sleep_until(budget->paid_ns) : take_signal();
}

static char *render(void *context, size_t *size)
{
	struct exporter *exporter = context;
	char *page = NULL;
	FILE *file = must(open_memstream(&page, size));

	exporter_update(exporter);
	write_page(file, exporter->context);
	if (ferror(file) || fclose(file))
		must(NULL);
	return page;
}

static int run_serve(int argc, char **argv)
{
	const char *address = DEFAULT_ADDRESS;
	struct budget budget = {};
	struct exporter exporter;
	bool chosen = false;
	struct http *http;
	int signals;

	for (int key; (key = next_option(argc, argv)) != -1;) {
		if (key == 'd') {
			choose_device(optarg);
			chosen = true;
		} else {
			address = optarg;
		}
	}
	refuse_operands(argc, argv);

	signals = catch_signals();
	exporter_start(&exporter, chosen);
	http = http_start(address, render, &exporter);
	while (!asks_to_stop(keep_to_budget(&budget, exporter.due_ns))) {
		int64_t left_ns = exporter.due_ns - now_ns();

		http_run(http, signals, left_ns > 0 ? left_ns / NS_PER_MS + 1 : 0);
		exporter_keep_alive(&exporter);
	}
	http_stop(http);
	gpubusy_close(exporter.context);
	return 0;
}

static const struct command_option options[] = {
	DEVICE_OPTION,
	{ 'l', "listen", "ADDRESS:PORT", "where to listen (default: " DEFAULT_ADDRESS ")" },
	{}
};

COMMAND(serve, .name = "serve", .summary = "Serve metrics to Prometheus", .options = options,
	.run = run_serve);
