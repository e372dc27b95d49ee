gpubusy-sched(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-sched - see how GPU jobs were scheduled

# SYNOPSIS

*gpubusy sched record* [_OPTION_...] [*--* _COMMAND_ [_ARG_...]]++
*gpubusy sched* [_OPTION_...] *latency*|*map*|*script*|*replay* [_OPTION_...]

# DESCRIPTION

What *perf-sched*(1) does for tasks on CPUs, this does for jobs on GPU engines.
The views read any recording, and take the options of *gpubusy-report*(1),
before or after their names: *-i*, *--time*, *-d*, *-e*, *-f*, *-v* and *-D*.

Times are seconds of CLOCK_MONOTONIC, so they match those of *perf record -k
mono*. On i915 there are no starts, and times are submit-to-finish.

# RECORD

As *gpubusy-record*(1), without samples, *-s* or *-a*.

# LATENCY

A row for each process: the run time and number of its jobs, their average and
worst wait, and when the worst began and ended. A job that was cancelled, or
began before it was watched, is counted but has no wait.

*-s*, *--sort* _KEY_[,...]
	By *runtime*, *count* (or *switch*), *avg*, *max*, *pid* or *name*. The
	default is *avg,max,count,runtime*.

*-m*, *--merge*
	One row for all the processes of a name, as perf has by default.

*-p*, *--pids*
	One row for each process. This is the default.

# MAP

A column for each engine and a line for each switch. A code stands for a
process, and is explained where it first appears, or with *-v* on every line.
A dot is an idle engine, and a star marks the engine that switched. Where jobs
overlap on an engine, the latest to start is shown. There may be at most 1,024
columns.

```
#  card0/gfx
#  |   card0/sdma0
  *A0  .      500.001000 secs A0 => game:10
   A0 *B0     500.002000 secs B0 => video:20
   A0 *.      500.003000 secs
  *B0  .      500.004000 secs
```

*--compact*
	Leave out the engines that had no job.

# SCRIPT

Every event in time order: the process, its PID, the GPU and engine, the time,
the event and its fields.

*submit*, *start*, *end*
	A job, named by *context* and *seqno*. A start has *ring* and *wait_ns*.
	An end has *run_ns* or *submit_to_finish_ns*, and any *flags*. With *-v*
	a submit has the *cgroup*.

*sample*
	Its *weight_ns*, and the name of everything that was busy. With *-v*,
	its raw *words*.

*totals*, *level*, *state*, *rate*, *lost*
	As in docs/recording-format.md in the source.

*--ns*
	Show times to the nanosecond.

# REPLAY

*No GPU commands are replayed*: a recording holds none, and no GPU is touched.
Mock-up threads act out the timing, one for each process and one for each ring;
beyond 128 of either, they share threads.

Each submit, start and end is a step. It waits for its recorded time and for
what it depends on: a start for its submit, and a submit for the last of its
process's jobs that had ended before it. Dependencies between processes are not
recorded. Each run prints its length, how far that is from the recorded length,
the running average, and how late the steps were. That measures this machine's
CPU scheduling under the workload's rhythm, not its GPU. A run may last at most
24 hours.

*-r*, *--repeat* _COUNT_
	The number of runs. The default is 10, and 0 is for ever.

# SEE ALSO

*gpubusy-record*(1), *gpubusy-report*(1), *gpubusy-export*(1), *perf-sched*(1)
