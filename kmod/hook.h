/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef GPUBUSY_HOOK_H
#define GPUBUSY_HOOK_H

struct gpubusy_gpu;

int gpubusy_hook_init(void);
void gpubusy_hook_exit(void);
struct gpubusy_gpu *gpubusy_hook_get_card(unsigned int card);

#endif
