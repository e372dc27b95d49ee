#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Runs the tool on recordings, and reports in TAP."""
import random
import re
import subprocess
import sys
import tempfile
import traceback
from typing import Callable

from recording import BEGIN, MS, US, Job, Sample, Writer

VIEWS = ["report", "sched latency", "sched map", "sched script", "export --format perfetto",
         "export --format csv", "export --format svg"]
tests: list[Callable[[], None]] = []


def test(function: Callable[[], None]) -> None:
    tests.append(function)


def main() -> None:
    failed = False
    for number, function in enumerate(tests, 1):
        name = function.__name__.replace("_", " ")
        try:
            function()
            print(f"ok {number} {name}")
        except Exception:
            failed = True
            print(f"not ok {number} {name}\n" + re.sub("(?m)^", "# ", traceback.format_exc()))
    print(f"1..{len(tests)}")
    sys.exit(failed)


def run(command: str, data: bytes) -> subprocess.CompletedProcess[bytes]:
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return subprocess.run(["gpubusy", *command.split(), "-i", file.name], capture_output=True,
                              timeout=60, check=False)


def output(command: str, data: bytes) -> bytes:
    result = run(command, data)
    assert result.returncode == 0, result.stderr
    return result.stdout


def text(command: str, data: bytes) -> str:
    return output(command, data).decode()


def refused(command: str, data: bytes, cause: str, status: int = 1) -> None:
    result = run(command, data)
    assert result.returncode == status and cause in result.stderr.decode(), (command, result)
    assert not result.stdout


def equal(got: object, wanted: object) -> None:
    assert got == wanted, f"got {got!r:.500}, wanted {wanted!r:.500}"


def near(got: float | str, wanted: float, tolerance: float) -> None:
    assert abs(float(got) - wanted) <= tolerance, f"got {got}, wanted {wanted} +- {tolerance}"


def find(pattern: str, within: str) -> tuple[str, ...]:
    match = re.search(pattern, within, re.M)
    assert match, f"no {pattern!r} in\n{within[:4000]}"
    return match.groups()


def script_jobs(script: str) -> list[tuple[int, str, int]]:
    """The time, kind and seqno of each job's events in the output of 'sched script --ns'."""
    return [(int(whole + part), kind, int(seqno)) for whole, part, kind, seqno in
            re.findall(r"(\d+)\.(\d{9}): (submit|start|end): context=\d+ seqno=(\d+)", script)]


def steady_load() -> bytes:
    """For a second, every 10 ms, game submits a job that waits 1 ms and runs for 3 ms."""
    writer = Writer()
    for i in range(100):
        at = BEGIN + i * 10 * MS
        writer.samples([Sample(at + (n + 1) * MS, MS, (int(n >= 7), 0x100 * (n >= 8)))
                        for n in range(10)])
        writer.jobs([Job(at + 6 * MS, at + 7 * MS, at + 10 * MS - 1, seqno=i)])
        if i % 10 == 9:
            writer.flush()
    return writer.finish(BEGIN + 1000 * MS)


def random_jobs(seed: int, count: int) -> list[Job]:
    """In about the order of their ends. They overlap and tie, and a few last nearly throughout."""
    draw = random.Random(seed)
    jobs = []
    for seqno in range(count):
        longest = draw.choice([1, 3, 30, 30, 30, count * 20]) if seqno % 50 == 0 else 30
        submit = BEGIN + draw.randrange(count * 40) * US
        start = submit + draw.randrange(longest) * US
        jobs.append(Job(submit, start, start + draw.randrange(longest) * US, draw.randrange(3),
                        draw.randrange(2), seqno=seqno))
    return sorted(jobs, key=lambda job: job.end + draw.randrange(100 * US))


def recording_of(jobs: list[Job], gpu_flags: int = 1) -> bytes:
    writer = Writer(gpu_flags)
    writer.jobs(jobs)
    return writer.finish(max(job.end for job in jobs) + 1)
