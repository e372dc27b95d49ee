gpubusy-compat(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-compat - stand in for intel_gpu_top, radeontop or umr --top

# SYNOPSIS

*gpubusy compat intel_gpu_top* [*-chJLlmp*] [*-d* _FILTER_] [*-o* _FILE_] [*-s* _MS_]

*gpubusy compat radeontop* [*-chmTv*] [*-b* _BUS_] [*-d* _FILE_] [*-i* _SECONDS_] [*-l* _LINES_] [*-p* _NODE_] [*-t* _HZ_]

*gpubusy compat umr* [*-O* _OPTIONS_] [*-i* _CARD_ | *--pci* _ADDRESS_] *--top*

# DESCRIPTION

These take the flags of the tool that they are named for and give its output, so
that programs which run that tool work unchanged. With the gpubusy module loaded
the load needs no privilege. Any mistake exits with 1.

A link to *gpubusy* with one of the three names does the same. Such links are
installed in _gpubusy/compat_ under the library directory:

```
PATH=/usr/local/lib/gpubusy/compat:$PATH frigate
```

While the GPU is gone or unreadable, intel_gpu_top and radeontop write no record.
After 10 seconds they say so on standard error, and go on waiting; but before the
first record, or under radeontop's *-l*, they exit with 1.

# INTEL_GPU_TOP

*-J*, *-l*, *-c*
	JSON, text or CSV. Without any, a terminal gets *gpubusy-top*(1) and
	anything else gets text.

*-o* _FILE_
	Write there, or to standard output for *-*.

*-s* _MS_
	Between records. The default is 1000, and less than 100 counts as 100.

*-p*
	Each engine, where the default is the mean of each class.

*-d* _FILTER_
	*drm:*_NODE_, *sys:*_PATH_, or one of *pci*, *sriov* and *device*, with a
	colon and any of *vendor=*, *device=* (an ID, *integrated* or *discrete*),
	*card=*, *slot=*, *pf=* and *driver=*. The default is the first Intel GPU.

*-L*
	List the cards, with a filter for each.

*-m*
	Makes no difference.

The output is that of version 1.27: JSON objects with commas between them, and
engines named as "Render/3D/0". With *GPUBUSY_INTEL_GPU_TOP* set to 1.28 or a
later version it is a JSON array, engines are averaged by class, clients have
their resident memory, and a text header is repeated only on a terminal. CSV is
always as from 1.28.

Unlike the real program:

- The first record covers 0.2 seconds, not an instant.
- The xe driver works too. A figure that the driver lacks is left out of JSON,
  is "-" in text and is empty in CSV. The first record fixes the columns.
- A client's memory has only "resident".
- There is no memory controller bandwidth, and no filter by code name.
- With several GTs, the frequency and RC6 are those of the first.
- The default GPU is the first even if a later one is discrete.

# RADEONTOP

*-d*, *--dump* _FILE_
	Append a line at each interval, or print it for *-*. Without this, the
	screen is that of *gpubusy-top*(1).

*-l*, *--limit* _LINES_
	Stop after so many. *SIGINT* and *SIGTERM* stop it too, with status 0.

*-i*, *--dump-interval* _SECONDS_
	Whole seconds. The default is 1.

*-t*, *--ticks* _HZ_
	Samples a second, given *CAP_PERFMON*. Otherwise, and by default, the
	module's *sample_hz* holds.

*-b*, *--bus* _BUS_; *-p*, *--path* _NODE_
	The card, by its PCI bus in hexadecimal or by its DRM node. The default
	is the first AMD GPU.

*-c*, *--color*
	Colour on the screen.

*-m*, *--mem*; *-T*, *--transparency*
	Make no difference.

*-h*, *--help*; *-v*, *--version*
	Print that, and exit with 1.

The lines are those of version 1.4. As there, "ee", "vgt" and "sh" are fixed bits
of the status register, whatever those mean on the chip. Where the registers are
not read, as on chips with GFXOFF or without the module, "gpu" is the load that
the driver gives and the units are left out. So are the clocks while reading them
would keep the GPU awake.

# UMR

*-t*, *--top*
	The screen of umr, with the panels, keys and log that *gpubusy-top*(1)
	describes. The settings are read from and saved to _~/.umrtop_; without it
	GRBM, TA and VGT are on. None of umr's other commands is here.

*-O*, *--option* _OPTIONS_
	With *use_colour* or *use_color*, percentages are blue up to 10, green up to
	20, yellow up to 35 and red above.

*-i*, *--instance* _CARD_; *--pci*, *--by-pci* _ADDRESS_
	The card, by its number or address. The default is the first AMD GPU.

The registers inside the video blocks, the count of waves and the panel for
virtual functions are not read.

# SEE ALSO

*gpubusy*(1), *gpubusy-top*(1)
