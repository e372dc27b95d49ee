// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gpubusy.h"

const char *gpubusy_version(void)
{
	return GPUBUSY_VERSION;
}
