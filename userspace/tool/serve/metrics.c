// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy metrics */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "exporter.h"
#include "page.h"

typedef void (*write_fn)(FILE *file, struct gpubusy *context);

/* node_exporter reads "*.prom", so it never sees the unfinished file. */
static void replace_file(const char *path, write_fn write_to, struct gpubusy *context)
{
	mode_t mask = umask(0);
	struct stat old;
	char *temporary;
	FILE *file;
	int fd;

	umask(mask);
	if (lstat(path, &old))
		old.st_mode = S_IFREG | (0666 & ~mask);
	if (!S_ISREG(old.st_mode))
		errx(1, "cannot replace '%s': not a regular file", SAFE(path));
	if (asprintf(&temporary, "%s.XXXXXX", path) < 0)
		must(NULL);
	fd = mkstemp(temporary);
	if (fd < 0)
		err(1, "cannot create a file beside '%s'", SAFE(path));
	file = must(fdopen(fd, "w"));
	write_to(file, context);
	if (fchmod(fd, old.st_mode & 0666) || ferror(file) || fclose(file) || rename(temporary, path)) {
		int error = errno;

		unlink(temporary);
		errno = error;
		err(1, "cannot write '%s'", SAFE(path));
	}
	free(temporary);
}

static void keep_replacing(struct exporter *exporter, const char *path, uint64_t interval_ns)
{
	for (;;) {
		uint64_t next_ns = now_ns() + interval_ns;

		replace_file(path, write_page, exporter->context);
		do {
			if (asks_to_stop(sleep_until(MIN(next_ns, exporter->due_ns))))
				return;
			exporter_keep_alive(exporter);
		} while (now_ns() < next_ns);
		exporter_update(exporter);
	}
}

static int run_metrics(int argc, char **argv)
{
	struct exporter exporter;
	uint64_t interval_ns = 0;
	const char *path = NULL;
	bool chosen = false;

	for (int key; (key = next_option(argc, argv)) != -1;) {
		if (key == 'd') {
			choose_device(optarg);
			chosen = true;
		} else if (key == 'i') {
			interval_ns = parse_decimal("-i", optarg, 0.1, 86400) * NS_PER_S;
		} else {
			path = optarg;
		}
	}
	refuse_operands(argc, argv);
	if (interval_ns && !path)
		usage_error("-i needs -o FILE");

	if (path)
		catch_signals();
	exporter_start(&exporter, chosen);
	if (interval_ns)
		keep_replacing(&exporter, path, interval_ns);
	else if (path)
		replace_file(path, write_single_page, exporter.context);
	else
		write_single_page(stdout, exporter.context);
	gpubusy_close(exporter.context);
	return 0;
}

static const struct command_option options[] = {
	DEVICE_OPTION,
	{ 'o', "output", "FILE", "replace this file, for node_exporter's textfile collector" },
	{ 'i', "interval", "SECONDS", "keep measuring, and replace the file this often" },
	{}
};

COMMAND(metrics, .name = "metrics", .summary = "Print Prometheus metrics once, or to a text file",
	.options = options, .run = run_metrics);
