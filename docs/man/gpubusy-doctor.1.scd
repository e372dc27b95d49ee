gpubusy-doctor(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

gpubusy-doctor - say what is missing, and the command that mends it

# SYNOPSIS

*gpubusy doctor* [*-d* _DEVICE_]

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

# EXIT STATUS

1 if there is a problem, else 0.

# SEE ALSO

*gpubusy*(1)
