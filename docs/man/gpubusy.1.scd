gpubusy(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy - say how busy each GPU is, and who is using it

# SYNOPSIS

*gpubusy* [_COMMAND_] [_OPTION_...]

# DESCRIPTION

A GPU's load is the share of time for which its busiest engine had work. It
comes from the gpubusy kernel module, or else from what the GPU's driver offers.
Measuring neither wakes a GPU nor keeps it awake.

With no command, on a terminal, *top* runs.

# COMMANDS

*gpubusy-top*(1)
	Show every GPU and who is using it, live.

*gpubusy-list*(1)
	List the GPUs, and what measures each.

*gpubusy-watch*(1)
	Print the load at intervals, as text, CSV, JSON or for waybar.

*gpubusy-stat*(1)
	Run a command, and sum up what it did on the GPU.

*gpubusy-doctor*(1)
	Say what is missing, and the command that mends it.

*gpubusy-record*(1), *gpubusy-report*(1), *gpubusy-export*(1), *gpubusy-sched*(1)
	Record samples and jobs, and look inside the recording.

*gpubusy-serve*(1), *gpubusy-metrics*(1)
	Give the figures to Prometheus.

*gpubusy-compat*(1)
	Stand in for intel_gpu_top, radeontop or umr.

# OPTIONS

*-d*, *--device* _DEVICE_
	Use only this GPU: a card (card1, /dev/dri/card1), a render node, a link
	to either, a PCI address (0000:03:00.0, 03:00.0), or an index from
	*gpubusy list*. Repeat it, or use commas, for several. The default is all.

*-h*, *--help*
	Show the commands, or after a command its options.

*-V*, *--version*
	Show the version.

# STATES

*active*
	It is being measured.

*suspended*
	It is asleep, so its load is 0.

*unreadable*
	It is in reset, has dropped off the bus, or its driver is unbound.

*unsupported*
	Nothing can measure it.

# SOURCES

*registers*, *driver*, *jobs*, *jobs-upper-bound*
	The module's: sampled status registers, the driver's own counters, or
	the start and end of each job. With the last, a job may have been waiting
	for part of its time. Any user gets the whole load.

*nvml*
	NVIDIA's library.

*pmu*
	i915's perf counters, without the module. Needs CAP_PERFMON. Not used on
	a PREEMPT_RT kernel.

*fdinfo*
	The sum of the processes that you can see, without the module. If some
	are out of sight and none of yours has the GPU open, the load is unknown.
	Most drivers count a long job unevenly, so trust longer intervals more.

*sysfs*
	amdgpu's gpu_busy_percent, without the module or root. It is one glance
	for each interval. It is unknown while a glance could keep the GPU awake.

# PROCESSES

You see your own processes, and root sees all. Root in a container sees none
from outside it, unless it is started as under CONTAINERS. The rest of the load
is the "unattributed" row, so that the rows add up to each engine's load. An
open file counts once, however many descriptors and processes share it.

With the module and access to /dev/gpubusy_N_, every job is charged to the
process that submitted it. Otherwise, and always on i915, time comes from
/proc/_PID_/fdinfo. There a process that ends takes with it what it used since
the last reading, which then counts as unattributed.

Text that others chose, such as a process's name, is shown as UTF-8 with "?" for
each control character or bad byte.

# CONTAINERS

With the module loaded on the host, the load needs only sysfs, which may be
read-only. To see processes as well:

```
docker run --pid host --cap-add SYS_PTRACE --cap-add PERFMON \\
    --device /dev/gpubusy0 ...
```

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, turns colour off.

# EXIT STATUS

0 on success; 1 on failure, such as no GPU or none that matches *-d*; 2 for a
mistake in the command line.
