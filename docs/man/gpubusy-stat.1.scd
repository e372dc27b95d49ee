gpubusy-stat(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-stat - run a command, and sum up what it did on the GPU

# SYNOPSIS

*gpubusy stat* [*-d* _DEVICE_] [*--lock-freq* _MHZ_] [*-f* text|json] [*-o* _FILE_] [*--*] _COMMAND_ [_ARG_...]

# DESCRIPTION

When the command has ended, prints for each GPU the load of the whole device,
and the time that the command and its descendants used on each engine. Memory
and temperature are peaks; the other sensors are means.

A process that begins and ends within about 0.1 s may be gone before its parent
is known. Its time is shown apart, as "fleeting". The command's first process is
always known. Where time comes from fdinfo, as on i915, each process's last
25 ms or so count for the device only. Both times grow where the GPU has so many
clients that following them would take over 5% of a CPU.

# OPTIONS

*--lock-freq* _MHZ_
	Hold the core clock of each chosen GPU at the nearest step to _MHZ_ for the
	run. It needs root, and wakes the GPU. See CLOCKS.

*-f*, *--format* text|json
	JSON is an object on a line for each GPU. It has the device's fields of
	*gpubusy-watch*(1), and *elapsed*, *measured*, *exit\_status*, *locked\_mhz* and
	*engine\_seconds*. *command*, *fleeting* and each of *processes* have *busy*,
	*engine\_seconds* and *jobs*.

*-o*, *--output* _FILE_
	Append the summary to _FILE_, or with "-" print it on standard output. The
	default is standard error.

# CLOCKS

On i915 and xe it sets the minimum, maximum and any boost of each GT. On amdgpu it
selects one level of pp_dpm_sclk. Firmware may still throttle, so the summary
gives the measured clock too.

The former settings come back when the run ends. If *gpubusy* is killed, even by
SIGKILL to its whole cgroup, a second process restores them. It is named
clock-keeper, and waits in the root cgroup. To kill both, as the end of their
container does, leaves the clock locked.

It refuses while another run holds the lock, and while amdgpu's performance
level is "manual" or "perf\_determinism", since what was chosen cannot be read
back.

# EXIT STATUS

The command's; 128 plus the signal that killed it; 126 or 127 if it cannot be
run; otherwise as in *gpubusy*(1).

# SEE ALSO

*gpubusy*(1), *gpubusy-record*(1)
