gpubusy-watch(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-watch - print each GPU's load at intervals, for people or scripts

# SYNOPSIS

*gpubusy watch* [*-d* _DEVICE_] [*-i* _SECONDS_] [*-n* _COUNT_] [*--format* text|csv|json|waybar]

# DESCRIPTION

Prints a record for each GPU at the end of each interval. The first covers a
whole interval like any other. GPUs may come and go meanwhile; one that has gone
is unreadable. What the figures lack, and how to grant it, is said once on
standard error.

# OPTIONS

*-i*, *--interval* _SECONDS_
	From 0.1 to 86400; the default is 1.

*-n*, *--count* _COUNT_
	Stop after so many intervals.

*-f*, *--format* text|csv|json|waybar
	See FORMATS.

*--no-processes*
	Leave out *processes* and *cgroups*.

*--no-sensors*
	Leave out memory, clocks, power, temperature, fan and voltage.

# FIELDS

A figure that is not known is null in JSON, empty in CSV, and "-" or left out in
text. Fields may be added, so find them by name.

*time*
	The end of the interval, in seconds since 1970.

*interval*
	The seconds for which the load is known. The module's figures move in
	steps of 0.1 s.

*card*, *address*, *name*, *driver*
	Such as "card0", "0000:03:00.0", "AMD Radeon HD 7790" and "amdgpu". For a
	GPU with no DRM card, or one that has gone and whose card is now another's,
	*card* is its address.

*source*, *state*
	As in *gpubusy*(1).

*busy*
	The busiest engine, in percent.

*vram\_used\_bytes*, *vram\_total\_bytes*
	The GPU's own memory.

*visible\_vram\_used\_bytes*, *visible\_vram\_total\_bytes*
	The part of it that the CPU can reach.

*gtt\_used\_bytes*, *gtt\_total\_bytes*
	System memory that the GPU uses.

*core\_clock\_mhz*, *core\_clock\_max\_mhz*, *memory\_clock\_mhz*, *memory\_clock\_max\_mhz*,
*power\_watts*, *power\_limit\_watts*, *temperature\_celsius*, *fan\_rpm*, *voltage\_mv*
	As at the end of the interval. A read of most of these would keep the GPU
	awake, so they are unknown while it is idle and free to sleep. On Intel,
	power is the mean over the interval.

*engines*, *units*
	Percent busy by name, for engines and for the blocks inside the GPU.

*counters*
	Other means over the interval, by names that end in their unit, such as
	actual\_mhz, rc6\_percent and interrupts\_per\_second.

*processes*
	A list, busiest first. Each has *pid*, *uid*, *name*, *cgroup*, *busy* (its
	largest share of any engine), *engines*, *vram\_bytes* and *system\_bytes*. The
	last, with a null *pid*, is "unattributed".

*cgroups*
	Likewise, without *pid* and *uid*. A cgroup counts its own processes, not
	those of cgroups below it.

# FORMATS

*text*
	For people, and free to change. It leaves out idle units, and cgroups
	where each has one process.

*json*
	An object on one line for each record.

*csv*
	A header, and a row for each record. A field that is a list or an object
	holds its JSON. Each engine that is there at the start also has a column of
	its own, such as engine\_gfx.

*waybar*
	One line for all GPUs, the first after at most a second. *text* and
	*percentage* are those of the busiest, *class* and *alt* the state, and
	*tooltip* the text format.

# EXAMPLES

The load alone:

```
gpubusy watch -d card1 -n 1 --format json | jq .busy
```

In waybar's configuration:

```
"custom/gpu": {
    "exec": "gpubusy watch -i 2 --format waybar",
    "return-type": "json",
    "format": "GPU {}"
}
```

# SEE ALSO

*gpubusy*(1), *gpubusy-top*(1)
