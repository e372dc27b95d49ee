// SPDX-License-Identifier: GPL-2.0-only
/* Does to the settings what starting top and pressing W does, with no GPU. An argument means umr. */
#include <stdlib.h>

#include "tool.h"
#include "top/settings.h"

int main(int argc, char **argv)
{
	struct settings settings;
	char *path;

	load_settings(&settings, argc > 1);
	if (save_settings(&settings, argc > 1, &path))
		err(1, "%s", path);
	free(path);
	return 0;
}
