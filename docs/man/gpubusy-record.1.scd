gpubusy-record(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-record - record a GPU's samples and jobs

# SYNOPSIS

*gpubusy record* [_OPTION_...] [*--* _COMMAND_ [_ARG_...]]

# DESCRIPTION

Records every GPU until _COMMAND_ ends, or until SIGINT, SIGTERM or SIGHUP. The
recording has all processes' work, not only the command's:

- samples of engines and units, where the GPU can be sampled;
- every 100 ms, the totals of what is not sampled, such as Intel's clocks;
- on other GPUs, the driver's core and memory clocks, about as often;
- each job's submit, start and end, with its process and cgroup;
- changes of state and of sampling rate, and counts of anything lost.

It needs the gpubusy module, and CAP_PERFMON unless the sysctl
*dev.gpubusy.stream_paranoid* is 0. On a terminal it shows its progress, and it
ends by saying what it kept and lost. A recording that is cut off by SIGKILL or
a full disk still opens, short of at most its last second.

When a GPU goes, *record* says so and carries on, even with none left. It takes
up a GPU that returns, and without *-d* a new one.

Only the file's owner may read it, even if the shell made it: fine timing tells
what people draw and type, and it holds every user's process names and the
command line. Under *sudo*(8) a file that *record* makes belongs to the user who
ran it. An earlier file is moved to the first free name of _FILE_*.old*,
_FILE_*.old.2* and so on.

# OPTIONS

*-s*, *--sample-hz* _HZ_
	Mean samples a second, from 1 to 100000. The default is 10000. The
	module slows down if it would exceed its CPU budget, and the recording
	says so.

*-a*, *--all-units*
	Also sample the units that always need CAP_PERFMON, such as AMD's TA,
	VGT and memory hub and Intel's INSTDONE. Each sample then reads more
	registers.

*-o*, *--output* _FILE_
	The default is *gpubusy.data*. With *-*, the recording goes to standard
	output and the command's output to standard error.

*-f*, *--force*
	Remove the earlier file once the new one is whole. If _FILE_ is a link
	to a file that is not empty, replace that file instead of refusing.

*-q*, *--quiet*
	Leave out the progress, and the closing count unless something was lost.

*-d*, *--device* _DEVICE_[,...]
	Only these GPUs: a card, render node, PCI address or index.

# JOBS ON I915

A stock kernel does not say when an i915 job starts. The recording has the time
from its submit until its fence is signalled, which every view calls
*submit-to-finish*. That includes its wait, and is longer still if nothing waits
for the fence, since the driver may then signal late. A job on a load-balanced
engine is listed under its class, such as *vcs*.

These times come from the tracepoints *i915_request_queue* and
*dma_fence_signaled*, through perf events, and need no module. Tracefs must be
mounted and readable, which usually takes root. Nothing in it is changed. While
they are in use, i915 can be unloaded only after its GPUs are unbound.

A CPU that comes online, as after a system sleep, is followed within half a
second. What it may have missed counts as one lost record.

# LIMITS

A job is recorded when it ends. One that is still running 120 ms after the
recording stops is left out, though samples show its load.

The driver's clocks are read only while that cannot wake the GPU or keep it
awake. Other time has no figure and is left out of their means. To know when
that is, *record* also watches the GPU's load as *gpubusy watch* does.

# EXIT STATUS

That of _COMMAND_, or 0 without one. 1 if no GPU can be recorded or the file
cannot be written; the command is left to finish.

# EXAMPLES

```
sudo gpubusy record -- vkcube --c 600
gpubusy report
sudo gpubusy sched record -o - -- sleep 5 | gpubusy sched latency
```

# SEE ALSO

*gpubusy-report*(1), *gpubusy-sched*(1), *gpubusy-export*(1), and
docs/recording-format.md in the source.
