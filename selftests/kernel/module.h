/* SPDX-License-Identifier: GPL-2.0-only */
/* Loading the module, which only the VM allows. A test that links this finds it loaded. */
#ifndef MODULE_H
#define MODULE_H

void require_vm(void);
int module_load(void);
int module_unload(void);

#endif
