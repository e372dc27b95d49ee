// SPDX-License-Identifier: GPL-2.0-only
/* The command line of "umr --top". */
#include <limits.h>
#include <string.h>

#include "compat.h"

static const char usage[] =
	"usage: umr [-O OPTION[,OPTION...]] [-i CARD | --pci ADDRESS] --top\n\n"
	"  -t, --top               the live view; umr's other commands are not here\n"
	"  -O, --option OPTION     use_colour or use_color\n"
	"  -i, --instance CARD     the number of the DRM card (default: the first AMD GPU)\n"
	"      --pci, --by-pci ADDRESS\n"
	"  -h, --help\n";

/* These choose how umr reaches the chip or what its other commands print. */
static const char *const idle_options[] = {
	"bits", "bitsfull", "empty_log", "no_kernel", "quiet", "use_pci", "verbose",
};

static bool is_idle_option(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(idle_options); i++)
		if (!strcmp(name, idle_options[i]))
			return true;
	return false;
}

static void take_options(char *list, struct top_options *top)
{
	for (const char *name; (name = strsep(&list, ","));) {
		if (!strcmp(name, "use_colour") || !strcmp(name, "use_color"))
			top->no_colour = false;
		else if (!is_idle_option(name))
			errx(1, "-O %s has no meaning for --top", SAFE(name));
	}
}

static bool is_either(const char *word, const char *one, const char *other)
{
	return !strcmp(word, one) || !strcmp(word, other);
}

static char *value_after(char ***word)
{
	if (!(*word)[1])
		errx(1, "%s needs a value", **word);
	return *++*word;
}

static int run_umr(int argc, char **argv)
{
	struct top_options top = { .as_umr = true, .no_colour = true };
	struct session session = { .interval_ns = NS_PER_S };
	char card[16], *device = NULL;
	bool has_top = false;

	for (char **word = argv + 1; *word; word++) {
		if (is_either(*word, "-h", "--help")) {
			fputs(usage, stdout);
			return 0;
		}
		if (is_either(*word, "-t", "--top")) {
			has_top = true;
		} else if (is_either(*word, "-O", "--option")) {
			take_options(value_after(&word), &top);
		} else if (is_either(*word, "-i", "--instance")) {
			sprintf(card, "card%u", parse_count('i', value_after(&word), 10, 0, INT_MAX));
			device = card;
		} else if (is_either(*word, "--pci", "--by-pci")) {
			device = value_after(&word);
		} else {
			errx(1, "'%s' needs the real umr: this stands in only for --top", SAFE(*word));
		}
	}
	if (!has_top) {
		fputs(usage, stderr);
		return 1;
	}
	session.context = open_context();
	if (!select_first(session.context, VENDOR_AMD, is_device, device))
		errx(1, "no AMD GPU %s%s", device ? "matches " : "found", device ? SAFE(device) : "");
	return run_live(&session, &top);
}

COMMAND(umr, .name = "compat umr", .summary = "umr --top: its screen, keys, settings and log",
	.details = usage, .by_link = true, .run = run_umr);
