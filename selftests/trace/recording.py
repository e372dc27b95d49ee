#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""A second writer and reader of recordings, which knows only docs/recording-format.md."""
import ctypes
import struct
from dataclasses import dataclass, field
from typing import Iterator

INFO, CLOCK, GPU, COUNTER, OWNER, SAMPLES, JOB, STATE, RATE, LOST, TOTALS, LEVEL = range(1, 13)
ENGINE, UNIT, WAIT, SEMAPHORE, QUEUED, FREQUENCY, RESIDENCY, EVENTS = range(8)
ACTIVE, SUSPENDED, UNREADABLE = range(3)
EARLY, NEVER_RAN, BY_DRIVER, NO_START = 1, 4, 16, 256
HAS_JOBS, NO_STARTS = 1, 2
SKIPPABLE = 0x184D2A5B
TRAILER = struct.pack("<II8s", SKIPPABLE, 8, b"GBSY-END")
US, MS, S = 10**3, 10**6, 10**9
BEGIN = 500 * S
ASLEEP_BEFORE = 77 * S

zstd = ctypes.CDLL("libzstd.so.1")
zstd.ZSTD_createCCtx.restype = ctypes.c_void_p
compressor = ctypes.c_void_p(zstd.ZSTD_createCCtx())
zstd.ZSTD_CCtx_setParameter(compressor, 201, 1)  # ZSTD_c_checksumFlag


def header(major: int = 1, minor: int = 0) -> bytes:
    return struct.pack("<II8sHH", SKIPPABLE, 12, b"GPUBUSY", major, minor)


def compress(content: bytes) -> bytes:
    room = ctypes.create_string_buffer(2 * len(content) + 100)
    size = zstd.ZSTD_compress2(compressor, room, ctypes.c_size_t(len(room)), content,
                               ctypes.c_size_t(len(content)))
    return room.raw[:size]


def encode(value: int | str | bytes) -> bytes:
    if isinstance(value, str):
        value = value.encode()
    if isinstance(value, bytes):
        return encode(len(value)) + value
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + encode(value >> 7)


@dataclass(frozen=True)
class Job:
    submit: int
    start: int
    end: int
    owner: int = 0
    engine: int = 0
    gpu: int = 0
    flags: int = 0
    seqno: int = 0
    context: int = 1
    ring: int = 0


@dataclass(frozen=True)
class Sample:
    time: int
    weight: int
    words: tuple[int, ...]
    flags: int = 0


@dataclass
class Writer:
    """Begins with the engines gfx and sdma0 and the unit ta on card0, and three owners."""
    gpu_flags: int = HAS_JOBS
    growth: bytes = b""  # what a later minor version might add to every record
    frames: list[bytes] = field(default_factory=list)
    content: bytearray = field(default_factory=bytearray)
    last_end: int = 0

    def __post_init__(self) -> None:
        self.put(INFO, "a test", "6.12.0", "game --fast")
        self.put(GPU, 0, "card0", "renderD128", "amdgpu", "0000:03:00.0", "Model", "registers",
                 1000, self.gpu_flags)
        self.put(COUNTER, 0, "gfx", "", ENGINE, 1, 1, 0, 1)
        self.put(COUNTER, 0, "sdma0", "", ENGINE, 1, 2, 0, 2)
        self.put(COUNTER, 0, "ta", "GRBM", UNIT, 1, 0, 1, 0x4100)
        self.put(OWNER, 10, "game", 5, "/play")
        self.put(OWNER, 20, "video", 5, "/play")
        self.put(OWNER, 30, "video", 6, "/work")
        self.clock(BEGIN)
        self.flush()

    def put(self, kind: int, *fields: int | str | bytes, tail: bytes = b"") -> None:
        self.content += encode(kind) + encode(b"".join(map(encode, fields)) + tail + self.growth)
        if len(self.content) > 100_000:
            self.flush()

    def clock(self, time: int, asleep: int = ASLEEP_BEFORE) -> None:
        self.put(CLOCK, time, time + asleep, time + asleep + 1_800_000_000 * S)

    def jobs(self, jobs: list[Job]) -> None:
        for job in jobs:
            step, self.last_end = job.end - self.last_end, job.end
            self.put(JOB, job.gpu, job.engine, job.ring, job.flags, job.owner, job.context,
                     job.seqno, 2 * step if step >= 0 else -2 * step - 1, job.end - job.start,
                     job.start - job.submit)

    def samples(self, samples: list[Sample], gpu: int = 0) -> None:
        begin = samples[0].time - samples[0].weight
        times = [begin] + [sample.time for sample in samples]
        rows = [(sample.time - before, (sample.time - before - sample.weight) % 2**32,
                 sample.flags, *sample.words) for sample, before in zip(samples, times)]
        planes = [bytes(value >> shift & 255 for value in column)
                  for column in zip(*rows) for shift in (0, 8, 16, 24)]
        self.put(SAMPLES, gpu, begin, times[-1] - begin, len(samples), len(samples[0].words),
                 tail=b"".join(b"\0" + plane[:1] if len(set(plane)) == 1 else b"\1" + plane
                               for plane in planes))

    def flush(self) -> None:
        self.frames.append(bytes(self.content))
        self.content.clear()
        self.last_end = 0

    def finish(self, end: int) -> bytes:
        """The recording lasts until just before END."""
        self.clock(end - 1)
        self.flush()
        return assemble(self.frames)


def assemble(frames: list[bytes]) -> bytes:
    return header() + b"".join(map(compress, frames)) + TRAILER


class Fields:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size:self.at]

    def number(self) -> int:
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + 128 * self.number()

    def numbers(self, count: int) -> list[int]:
        return [self.number() for _ in range(count)]

    def string(self) -> bytes:
        return self.take(self.number())


def split_frames(data: bytes) -> Iterator[bytes]:
    assert data.startswith(header()) and data.endswith(TRAILER)
    data = data[len(header()):-len(TRAILER)]
    room = ctypes.create_string_buffer(2**20)
    while data:
        size = zstd.ZSTD_findFrameCompressedSize(data, ctypes.c_size_t(len(data)))
        length = zstd.ZSTD_decompress(room, ctypes.c_size_t(len(room)), data, ctypes.c_size_t(size))
        assert size > 0 and length >= 0
        yield room.raw[:length]
        data = data[size:]


def read_samples(fields: Fields) -> Iterator[Sample]:
    time, length, count, words = fields.numbers(4)
    end = time + length
    planes = [fields.take(count) if fields.number() else fields.take(1) * count
              for _ in range(4 * (3 + words))]
    for row in zip(*planes):
        interval, shortfall, flags, *values = struct.unpack(f"<{3 + words}I", bytes(row))
        time += interval
        yield Sample(time, (interval - shortfall) % 2**32, tuple(values), flags)
    assert time == end


@dataclass
class Contents:
    jobs: list[Job] = field(default_factory=list)
    samples: list[tuple[int, Sample]] = field(default_factory=list)
    types: list[int] = field(default_factory=list)


def read(data: bytes) -> Contents:
    contents = Contents()
    for frame in map(Fields, split_frames(data)):
        end = 0
        while frame.at < len(frame.data):
            kind, fields = frame.number(), Fields(frame.string())
            contents.types.append(kind)
            if kind == JOB:
                gpu, engine, ring, flags, owner, context, seqno, step, run, wait = fields.numbers(10)
                end += -(step + 1) // 2 if step % 2 else step // 2
                contents.jobs.append(Job(end - run - wait, end - run, end, owner, engine, gpu,
                                         flags, seqno, context, ring))
            elif kind == SAMPLES:
                gpu = fields.number()
                contents.samples += [(gpu, sample) for sample in read_samples(fields)]
    return contents
