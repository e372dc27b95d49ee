gpubusy-list(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-list - list the GPUs, and what measures each

# SYNOPSIS

*gpubusy list* [*-d* _DEVICE_] [*--format* text|json]

# DESCRIPTION

Prints a line for each GPU. The module takes up to 0.3 s to tell their states. If
a GPU's load cannot be had in full, standard error says why.

# OPTIONS

*-f*, *--format* text|json
	JSON is an object on a line for each GPU, with *index*, *card*, *address*,
	*name*, *driver*, *source*, *state*, *render*, *pci\_id*, *engines* (a list of
	names) and *missing* (null, or what keeps the load from being complete).

# SEE ALSO

*gpubusy*(1) for states and sources, *gpubusy-doctor*(1)
