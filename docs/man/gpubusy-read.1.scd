gpubusy-read(1)

# NAME

gpubusy-read - read a GPU's raw samples

# SYNOPSIS

*gpubusy-read* [*-r*] _DEVICE_ _HZ_ _SECONDS_

# DESCRIPTION

Samples every engine of the GPU behind _DEVICE_, such as /dev/gpubusy0, about
_HZ_ times a second (1 to 100000), for _SECONDS_. Each second it prints a line:

	busy=30.4 samples=1000 lost=0

*busy* is the busiest engine, in percent. It is *unknown* if the GPU was
unreadable, or did work that samples cannot see. A sleeping GPU gives 0.0 and
no samples. There are fewer samples than were asked for if the module's CPU
budget does not allow the rate. *lost* counts those that found no room.

It needs CAP_PERFMON, unless the sysctl dev.gpubusy.stream_paranoid is 0.

# OPTIONS

*-r*
	Print each record instead. A line has *time_ns*, on CLOCK_MONOTONIC, and
	then *weight_ns* and *engines* (a bit for each busy one) for a sample,
	*state* for a change of state, *lost* for a gap, or *sample_hz* for a
	change of rate.

# EXIT STATUS

0 when the time is up, 1 on an error or when the GPU goes away, 2 for bad usage.

# SEE ALSO

*gpubusy*(1)
