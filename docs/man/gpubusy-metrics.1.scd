gpubusy-metrics(1)

# NAME

gpubusy-metrics - print GPU metrics for Prometheus, or keep them in a text file

# SYNOPSIS

*gpubusy metrics* [*-d* _DEVICE_] [*-o* _FILE_ [*-i* _SECONDS_]]

# DESCRIPTION

Measures for about 200 ms and prints the result in Prometheus's text format.
With *-i* it keeps running, and writes what *gpubusy-serve*(1) would serve.

A single run gives only the counters that the kernel module keeps from run to
run, and gives the load of engines and cgroups as ratios too. The module counts
for 10 s after each run, so divide the growth of a counter by that of
gpubusy_measured_seconds_total.

The metrics are described in _prometheus.md_ in the gpubusy manual.

# OPTIONS

*-d*, *--device* _DEVICE_
	Only this card, render node, PCI address or index. May be repeated.

*-o*, *--output* _FILE_
	Replace this regular file by a rename, so that a reader never sees part of
	it. The file keeps its permissions.

*-i*, *--interval* _SECONDS_
	Replace the file this often, from 0.1 to 86400, until interrupted.

# EXAMPLE

For the textfile collector of Debian's node_exporter:

	gpubusy metrics -i 15 -o /var/lib/prometheus/node-exporter/gpubusy.prom

# SEE ALSO

*gpubusy*(1), *gpubusy-serve*(1)
