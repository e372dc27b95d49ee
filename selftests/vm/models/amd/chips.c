// SPDX-License-Identifier: GPL-2.0-only
#include <stddef.h>

#include "gcn.h"

struct chip *const chips[] = { &bonaire, &unlisted, &vega12, NULL };
