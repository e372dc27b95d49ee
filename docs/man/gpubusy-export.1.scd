gpubusy-export(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-export - turn a recording into a Perfetto trace, CSV or SVG

# SYNOPSIS

*gpubusy export* [*--format* perfetto|csv|svg] [*-o* _FILE_] [_OPTION_...]

# OPTIONS

Those of *gpubusy-report*(1), and:

*--format* perfetto|csv|svg
	The default is *csv* or *svg* if _FILE_ ends so, and else *perfetto*.

*-o*, *--output* _FILE_
	The default is standard output. It will not write over a recording. A
	new file is as private as the recording, or from a pipe for its owner
	alone.

*--step* _MICROSECONDS_
	Average counters over steps this long; 0 keeps every sample. That is the
	default, except that a long Perfetto trace gets 100,000 steps, shared
	among the sampled GPUs, and says so.

# PERFETTO

A protobuf trace for Perfetto's viewer and trace processor. Each GPU has a track
of jobs for each engine, a counter for each engine, unit and clock, and a
*state* track that also marks losses and changes of rate. A counter keeps its
last value through time that was not measured; for a clock from the driver, a
track named *unknown* marks that time. Each process has *GPU submits*
and *GPU jobs*, and an arrow leads from each submit to the job on its engine.

Times are CLOCK_BOOTTIME, as in Perfetto's own CPU traces, and the trace holds
its offsets from CLOCK_MONOTONIC and CLOCK_REALTIME. A trace is a plain series
of packets, so *cat* joins it to a CPU trace of the same boot:

```
gpubusy export | cat - cpu.pftrace >both.pftrace
```

The output has been checked against Perfetto's published schema and the source
of its importer, but has not been loaded into Perfetto itself.

# CSV

One table in UTF-8. Times are nanoseconds of CLOCK_MONOTONIC. Each row has a
*type*, a *card* and a *name*:

*job*
	*name* is the engine. It has *submit_ns*, *start_ns*, *end_ns*, *pid*,
	*process*, *cgroup*, *ring*, *context*, *seqno* and *flags*. *start_ns*
	is empty if it is not known, or the job never ran.

*engine*, *unit*, *wait*, *semaphore*, *queued*, *frequency*, *residency*, *events*
	The counter *name* had this *value*, in this *unit*, from *start_ns* to
	*end_ns*. Time that was not measured has no row.

*state*, *rate*, *lost*
	At *start_ns* the state became *name*, the sampling rate became *value*,
	or *value* of *name* were lost.

Jobs come first, in the order of their ends. Each counter's rows are in time
order. A name that a spreadsheet would take for a formula gets a leading
apostrophe.

# SVG

A timeline 1,000 pixels long, whatever the length of the recording; zoom in with
*--time*. It has a row of jobs for each engine, coloured by process; a row for
each counter that was ever above 0, with its mean; and a row for each of the
seven busiest processes and one for the rest, showing when they ran and waited.

Up to 1,000 jobs are drawn one by one, each with a tooltip. With more, the
height in each pixel is the share of its time.

# SEE ALSO

*gpubusy-record*(1), *gpubusy-report*(1), *gpubusy-sched*(1)
