gpubusy-doctor(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-doctor - say what is missing, and the command that mends it

# SYNOPSIS

*gpubusy doctor* [*-d* _DEVICE_]

*gpubusy doctor --check* [*-d* _DEVICE_] [*-t* _SECONDS_]

# DESCRIPTION

Run it as the user whose figures are missing. It changes nothing. It checks:

- that the module is installed, built for the running kernel, signed where the
  kernel asks that, loaded, and not blacklisted;
- that each display controller on PCI has a driver;
- each GPU's state and source;
- whether you may open /dev/gpubusy_N_, record from it, see every process and
  count perf events.

Each finding is *ok*, *limited* (some figures are missing) or a *PROBLEM*. Below
it, "now" is the command that mends it, and "for good" makes that last over a
reboot. In a container it gives the container's options instead.

# OPTIONS

*-d*, *--device* _DEVICE_
	Only this card, render node, PCI address or index. May be repeated.

*--check*
	Compare the module's figure with the driver's own instead; see below.

*-t*, *--time* _SECONDS_
	How long *--check* watches each GPU: 5 to 3600, and 10 by default.

# CHECKING THE FIGURES

Start a load that keeps the GPU partly busy, such as a game with its frame rate
capped, and run *sudo gpubusy doctor --check*. For each GPU in turn it prints
the load of the first engine, which is the graphics engine, by the module and by
a figure of the driver that the module does not use:

[[ *GPU*
:[ *The driver's figure*
|  amdgpu, source *registers*
:  gpu_busy_percent; failing that, fdinfo as root, or else the ioctl
|  amdgpu otherwise; radeon
:  The status register, read by ioctl 200 times a second
|  Others
:  Engine time in fdinfo, as root. i915 has it from Gen8.

The verdict is *AGREE* if the two are within 5 points, and *DISAGREE* if not. It
is *NONE*, with the reason, if both are under 10% or over 90%, where a stuck
figure would pass, or if either cannot be had.

Where both read the same register, the result says so: agreement then does not
show that the register means what the driver says. fdinfo leaves out the
kernel's work and ROCm's, and amdgpu's counts jobs twice while they overlap.

The result can be posted as it is. It names the chip's model, the driver, the
architecture, and the versions of gpubusy and Linux, and nothing else of the
machine.

The check writes nothing and leaves a sleeping GPU asleep. A GPU that is
awake may stay so until its check ends.

# EXIT STATUS

1 if there is a problem or a disagreement, 3 if *--check* has a verdict for no
GPU, else 0.

# SEE ALSO

*gpubusy*(1)
