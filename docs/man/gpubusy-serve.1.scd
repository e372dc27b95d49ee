gpubusy-serve(1)

# NAME

gpubusy-serve - serve GPU metrics to Prometheus

# SYNOPSIS

*gpubusy serve* [*-d* _DEVICE_] [*--listen* _ADDRESS_:_PORT_]

# DESCRIPTION

Answers HTTP requests for _/metrics_, and keeps measuring between them, until
it gets SIGINT, SIGTERM or SIGHUP. It needs no privilege, but without
CAP_PERFMON it sees the cgroups of its own user only.

Without *-d* it also starts where there is no GPU, and follows GPUs as they
come and go.

It holds at most 64 connections. A new one takes the place of the one that has
gone longest without a request, and a silent one is closed after 2 minutes.

It makes a new page at most every 100 ms; requests in between get the last one.
A client is cut off once 64 MiB of newer pages have been made since its last
request. A flood of requests is held to a quarter of a CPU.

The metrics are described in _prometheus.md_ in the gpubusy manual.

# OPTIONS

*-d*, *--device* _DEVICE_
	Only this card, render node, PCI address or index. May be repeated.

*-l*, *--listen* _ADDRESS_:_PORT_
	Where to listen; 127.0.0.1:9847 by default. Put an IPv6 address in
	brackets. Port 0 takes a free one. There is no authentication or TLS:
	whoever can connect can read each cgroup's name and GPU time.

# SEE ALSO

*gpubusy*(1), *gpubusy-metrics*(1)
