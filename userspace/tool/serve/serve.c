// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy serve */
#include <unistd.h>

#include "exporter.h"
#include "http.h"
#include "page.h"

#define DEFAULT_ADDRESS "127.0.0.1:9847"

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
	while (!asks_to_stop(take_signal())) {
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

COMMAND(serve, .name = "serve", .summary = "serve metrics to Prometheus", .options = options,
	.run = run_serve);
