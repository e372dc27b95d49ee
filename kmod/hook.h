/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef GPUBUSY_HOOK_H
#define GPUBUSY_HOOK_H

int gpubusy_hook_init(void);
void gpubusy_hook_exit(void);

#endif
