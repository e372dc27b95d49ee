gpubusy-top(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-top - show every GPU and who is using it, live

# SYNOPSIS

*gpubusy* [*top*] [*-d* _DEVICE_] [*-i* _SECONDS_] [*-s* _HZ_] [*-o* _FILE_] [*-e* _COMMAND_]

# DESCRIPTION

For each GPU the screen has a graph of the busiest engine, in that engine's
colour; a bar and a history for each engine; memory, clocks, power and
temperature; and the panels that are on. A figure that cannot be read is "-".
GPUs and the module may come and go meanwhile. The title gives the slowest sample
rate behind the figures. At most 1024 columns and 512 lines are used.

Below is a table of the processes, with an "unattributed" row for the rest of
each GPU's load. BUSY is the largest share of any engine, and ENGINE is that
engine. TIME is the time on all engines since *top* began. VRAM, VISIBLE and
SYSTEM are what is held now in the GPU's memory, in the part of it that the CPU
can reach, and in system memory. CGROUP appears from 100 columns on.

When standard output is not a terminal, or *TERM* is unset, unknown or cannot
move the cursor, each report is printed as plain text instead. Scripts should
use *gpubusy-watch*(1), whose fields are fixed.

# OPTIONS

*-d*, *--device* _DEVICE_
	A card, render node, PCI address or index. The default is all GPUs.

*-i*, *--interval* _SECONDS_
	Between reports: 0.1 to 3600. The default is 1.

*-s*, *--sample-hz* _HZ_
	Take engines and units from 100 to 100000 samples of the registers a
	second. This needs *CAP_PERFMON*. A GPU that cannot be sampled says why,
	and keeps its usual source.

*-o*, *--output* _FILE_
	Also write the tab-separated log. With *-*, write only that, to standard
	output.

*-e*, *--execute* _COMMAND_
	Run a shell command, and stop at the first report after it has ended.
	While the screen is up the command gets no keys, and what it writes for
	the terminal is held back until the end. It gets *SIGTERM* if you
	quit or the terminal goes.

# PANELS

Units are listed busiest first, without the idle ones. A panel that a GPU cannot
give says why. Those with a star are sampled only while they are on, and need
*CAP_PERFMON*. The module cannot be unloaded while *top* is sampling.

```
Key  Setting     Panel      Shows
s    grbm        GRBM       the main units
G    gfxpwr      GFX PWR *  power and clock gating of the graphics block
n    sensors     Sensors    clocks, voltages, firmware load, heat, power
t    ta          TA *       the stages of one texture addresser
g    vgt         VGT *      the stages of one vertex grouper
u    uvd         UVD *      the video decoder
c    vce         VCE *      the video encoders
m    memory_hub  MC HUB *   requests outstanding in the memory hub
d    sdma        SDMA *     the copy engines
r    drm         DRM        bytes moved, evictions and fences
v    vram        VRAM       memory totals, and the VISIBLE column
b    srbm        SRBM *     the memory controller and the bus interface
```

On Intel, GRBM is named Units, and from Gen6 on needs *1*, *a* or *-s*. WAVES in DRM
is never read, since that takes a register write.

# KEYS

```
Key             Setting         Action
a               all             all panels
1               high_precision  1000 samples a second, not 100; tenths
2               high_frequency  ten reports a second
w               wide            four columns in a panel, not two
i               idle_units      idle units too, in a fixed order
p               cgroups         list cgroups in place of processes
< > Left Right  sort            sort by the next column
R               reverse         reverse the sort
Up Down Esc                     select a process, or none
k                               send it SIGTERM, after asking
PgUp PgDn Home End              scroll
Tab                             one GPU after another, then all
l                               start or stop the CSV log
W                               save the settings
h ? F1                          help
q F10                           leave the help, or quit
```

# LOGS

The log of *-o* is that of intel_gpu_top up to 1.22, for the first Intel GPU, or
else the first GPU. Every field ends in a tab. After a header that begins
"# time", each row has:

- the seconds since the start;
- for the render, old video (Gen4 and Gen5), video and blitter rings, the percent
  busy and the mean bytes queued, which needs *CAP_PERFMON*;
- nine pipeline statistics, which are never read.

What is absent is -1. With *-e* the first line is "# Profiling: _COMMAND_" and
the last is "# _COMMAND_ exited with status _N_", a raw wait status.

The log of *l* is that of umr: CSV, appended to _umr.log_, with every line ending
in a comma. It has each item of the panels that are on, VRAM aside, idle or not.
The header begins "Time (seconds)", names each column as _PANEL_._ITEM_, or with
several GPUs as _CARD_._PANEL_._ITEM_, and comes again whenever the columns or
their units change. A row has the seconds of *CLOCK_MONOTONIC*, then whole
numbers: percent (tenths with *1*), MHz, mV, degrees Celsius, centiwatts or bytes.
What is absent is empty.

# FILES

_$XDG_CONFIG_HOME/gpubusy/top.ini_, or _~/.config/gpubusy/top.ini_
	Lines of "_setting_ = 0" or 1, and "sort = _COLUMN_". A line that begins
	with # or ; is a comment. *W* writes the file afresh, without comments.

_~/.umrtop_
	The settings of umr, used while the file above does not exist.

Each is UTF-8 with any line endings, and at most 64 KiB. A mistake in one is
reported, and *top* does not start.

# ENVIRONMENT

*NO_COLOR*
	If not empty, no colour.

*UMR_LOGGER*
	The directory of _umr.log_. The default is the home directory.

# EXIT STATUS

0, whatever the command of *-e* returned; 1 for a failure; 2 for bad usage.

# SEE ALSO

*gpubusy*(1), *gpubusy-compat*(1)
