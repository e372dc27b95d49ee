// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "tracepoints.h"

#ifdef CONFIG_TRACEPOINTS

struct search {
	struct notifier_block notifier;
	struct gpubusy_probes *set;
	const char *module;
};

static void consider(struct tracepoint *tracepoint, void *data)
{
	struct gpubusy_probes *set = data;
	unsigned int i;

	for (i = 0; i < set->nr; i++)
		if (!strcmp(tracepoint->name, set->probes[i].name) ||
		    !strcmp(tracepoint->name, set->probes[i].old_name ?: ""))
			set->tracepoints[i] = tracepoint;
}

static int consider_module(struct notifier_block *notifier, unsigned long event, void *data)
{
	struct search *search = container_of(notifier, struct search, notifier);
	struct module *module = ((struct tp_module *)data)->mod;
	unsigned int i;

	if (event == MODULE_STATE_COMING && !strcmp(module->name, search->module))
		for (i = 0; i < module->num_tracepoints; i++)
			consider(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), search->set);
	return NOTIFY_OK;
}

/*
 * Returns whether the kernel or @module has a tracepoint for each probe. They stay valid while the
 * GPU is attached, provided that its driver is that module or depends on it.
 */
bool gpubusy_probes_find(struct gpubusy_probes *set, const char *module,
			 const struct gpubusy_probe *probes, unsigned int nr)
{
	struct search search = { { .notifier_call = consider_module }, set, module };

	*set = (struct gpubusy_probes){ .probes = probes, .nr = nr };
	for_each_kernel_tracepoint(consider, set);
	/* Registering replays the modules that are loaded. */
	if (!register_tracepoint_module_notifier(&search.notifier))
		unregister_tracepoint_module_notifier(&search.notifier);

	while (nr && set->tracepoints[nr - 1])
		nr--;
	return !nr;
}

static void detach_first(struct gpubusy_probes *set, unsigned int nr, void *data)
{
	while (nr--)
		tracepoint_probe_unregister(set->tracepoints[nr], set->probes[nr].function, data);
	tracepoint_synchronize_unregister();
}

/* Attaches them in order, and detaches them in reverse. */
int gpubusy_probes_attach(struct gpubusy_probes *set, void *data)
{
	unsigned int i;
	int err;

	for (i = 0; i < set->nr; i++) {
		err = tracepoint_probe_register(set->tracepoints[i], set->probes[i].function, data);
		if (err) {
			detach_first(set, i, data);
			return err;
		}
	}
	return 0;
}

/* On return none of them is running. */
void gpubusy_probes_detach(struct gpubusy_probes *set, void *data)
{
	detach_first(set, set->nr, data);
}

#else

bool gpubusy_probes_find(struct gpubusy_probes *set, const char *module,
			 const struct gpubusy_probe *probes, unsigned int nr)
{
	return false;
}

int gpubusy_probes_attach(struct gpubusy_probes *set, void *data)
{
	return -ENODEV;
}

void gpubusy_probes_detach(struct gpubusy_probes *set, void *data)
{
}

#endif
