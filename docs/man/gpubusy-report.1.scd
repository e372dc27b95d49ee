gpubusy-report(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-report - sum up a recording

# SYNOPSIS

*gpubusy report* [_OPTION_...]

# DESCRIPTION

Says for each GPU, first in words and then in tables, how busy it was, for
whom, and who had to wait. It needs no module and no privilege. Percentages
leave out the time for which a GPU was gone or unreadable.

*Engine*, *Unit*, *Counter*
	Means from samples or totals, which see all work. Time asleep is idle,
	and the time of lost samples is left out. With neither, an engine's
	load is the time for which it ran a job.

*Process*, *Cgroup*
	The share of each engine, from jobs. Jobs that overlap split the time.
	_NAME_ *[driver]* is the driver's own work for that process, such as
	page tables on amdgpu. *unattributed* is load that no job explains.

*Run*, *Wait*
	Percentiles, to within 0.4%. A job waits from its submit until it
	reaches the engine, and runs until the CPU hears of its end.

*Longest idle gaps*
	Times with no job submitted, each with the process that ended it. The
	GPU is said to have waited for that process if it had submitted before;
	the recording cannot tell whether it was slow or had nothing to do. If
	jobs were lost or do not explain the load, that is not said, and gaps
	come from samples.

A job is counted in the time range in which it ends, so adjacent ranges add up.
Its busy time is cut to the range.

# OPTIONS

*gpubusy sched* and *gpubusy export* take these too.

*-i*, *--input* _FILE_
	The recording, or *-* for standard input. The default is standard input
	if that is a pipe, and else *gpubusy.data*. A pipe is read to its end
	before anything is printed.

*--time* _START_,_STOP_
	Only from _START_ until just before _STOP_; either may be left out. Each
	is seconds of CLOCK_MONOTONIC as the views show them, *+*_SECONDS_ into
	the recording, or _PERCENT_*%* of it.

*-d*, *--device* _DEVICE_[,...]
	Only these GPUs: a card, render node, PCI address or index as they were
	recorded.

*-e*, *--engine* _NAME_[,...]
	Only the jobs on these engines, such as *gfx* or *card0/gfx*.

*-f*, *--force*
	Read a recording with a corrupt frame up to that frame, and one that
	unpacks to over 1,024 times its size.

*-v*, *--verbose*
	Say what made the recording. In the report, also list counters that
	stayed at 0, and processes and cgroups beyond the busiest 20, which
	takes some kilobytes of memory for each.

*-D*, *--dump-raw-trace*
	Print all the records as they are stored, and nothing else.

# ENVIRONMENT

*TMPDIR*
	Holds the copy of a pipe, and the sorting of jobs when very many outlast
	their neighbours. The default is */var/tmp*. Memory grows with the
	number of processes and of changes of state, not with samples or jobs.

# EXIT STATUS

0, also for a recording that is cut off or has losses, of which it warns. 1 for
a file that is empty, foreign, corrupt, of a newer major version, or past a limit
in docs/recording-format.md in the source. 2 for bad usage.

# SEE ALSO

*gpubusy-record*(1), *gpubusy-sched*(1), *gpubusy-export*(1)
