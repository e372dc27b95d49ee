// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "containers.h"
#include "perf-rings.h"

/* What kernel.perf_event_mlock_kb lets anyone map for each CPU. */
#define RING_SIZE	(512 << 10)
#define ROOT_CGROUP	1
#define CHECK_NS	(500 * NS_PER_MS)

/* One CPU's events. The first has the pages, which the others share. */
struct ring {
	int fds[PERF_TRACEPOINTS];
	size_t fd_count;	/* 0 while the CPU is offline */
	struct perf_event_mmap_page *page;
	uint64_t hits_told;	/* as records or as losses */
};

struct reading {
	uint64_t hits, enabled_ns;
};

struct perf_rings {
	int tracepoints[PERF_TRACEPOINTS];
	struct ring *by_cpu;
	int cpus, epoll;
	bool has_cgroups;
	struct heap waiting;	/* copies of records */
	uint64_t copied, lost, checked;
};

static bool add_event(struct perf_rings *rings, int cpu)
{
	struct ring *ring = &rings->by_cpu[cpu];
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attributes),
		.config = rings->tracepoints[ring->fd_count],
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW |
			       (rings->has_cgroups ? PERF_SAMPLE_CGROUP : 0),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.disabled = 1,
		.sample_id_all = 1,
		.comm = !ring->fd_count,
		.task = !ring->fd_count,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = RING_SIZE / 2,
	};
	int fd = syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0)
		ring->fds[ring->fd_count++] = fd;
	return fd >= 0;
}

/* Keeps errno. */
static void close_ring(struct ring *ring)
{
	int error = errno;

	if (ring->page)
		munmap(ring->page, getpagesize() + RING_SIZE);
	for (size_t i = 0; i < ring->fd_count; i++)
		close(ring->fds[i]);
	*ring = (struct ring){};
	errno = error;
}

static bool fill_ring(struct perf_rings *rings, int cpu)
{
	struct ring *ring = &rings->by_cpu[cpu];
	void *page;

	while (ring->fd_count < PERF_TRACEPOINTS) {
		if (!add_event(rings, cpu))
			return false;
	}
	page = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
		    ring->fds[0], 0);
	if (page == MAP_FAILED)
		return false;
	ring->page = page;
	for (size_t i = 0; i < PERF_TRACEPOINTS; i++) {
		if ((i && ioctl(ring->fds[i], PERF_EVENT_IOC_SET_OUTPUT, ring->fds[0])) ||
		    ioctl(ring->fds[i], PERF_EVENT_IOC_ENABLE, 0))
			return false;
	}
	return !epoll_ctl(rings->epoll, EPOLL_CTL_ADD, ring->fds[0],
			  &(struct epoll_event){ .events = EPOLLIN });
}

/* Fails with ENODEV if the CPU is offline. */
static bool open_ring(struct perf_rings *rings, int cpu)
{
	bool opened = fill_ring(rings, cpu);

	if (!opened)
		close_ring(&rings->by_cpu[cpu]);
	return opened;
}

static bool open_rings(struct perf_rings *rings)
{
	for (int cpu = 0; cpu < rings->cpus; cpu++) {
		if (!open_ring(rings, cpu) && errno != ENODEV)
			return false;
	}
	return true;
}

struct perf_rings *perf_rings_open(const int tracepoints[PERF_TRACEPOINTS])
{
	struct perf_rings *rings = new_array(1, sizeof(*rings));
	int error;

	memcpy(rings->tracepoints, tracepoints, sizeof(rings->tracepoints));
	rings->cpus = sysconf(_SC_NPROCESSORS_CONF);
	rings->by_cpu = new_array(rings->cpus, sizeof(*rings->by_cpu));
	/* Beside a cgroup v1 hierarchy of this controller, perf would give that one's IDs. */
	rings->has_cgroups = access("/sys/fs/cgroup/perf_event/tasks", F_OK);
	rings->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (open_rings(rings))
		return rings;
	/* A kernel without CONFIG_CGROUP_PERF refuses the very first event. */
	rings->has_cgroups = false;
	if (errno == EINVAL && !rings->by_cpu[0].fd_count && open_rings(rings))
		return rings;
	error = errno;
	perf_rings_close(rings);
	errno = error;
	return NULL;
}

int perf_rings_fd(const struct perf_rings *rings)
{
	return rings->epoll;
}

static uint64_t last_word_of(const struct perf_event_header *record)
{
	return ((const uint64_t *)record)[record->size / sizeof(uint64_t) - 1];
}

uint64_t perf_hit_cgroup(const struct perf_rings *rings, const struct perf_hit *hit)
{
	/* Until some controller is enabled, perf takes every task to be in the root. */
	return rings->has_cgroups && last_word_of(&hit->header) != ROOT_CGROUP ?
	       last_word_of(&hit->header) : 0;
}

static void keep_record(struct perf_rings *rings, struct ring *ring, struct perf_hit *record)
{
	const struct { uint64_t id, count; } *lost = (const void *)(&record->header + 1);

	if (record->header.type == PERF_RECORD_LOST) {
		rings->lost += lost->count;
		ring->hits_told += lost->count;
	}
	ring->hits_told += record->header.type == PERF_RECORD_SAMPLE;
	/* With sample_id_all, every other record ends with its time. */
	heap_push(&rings->waiting, record->header.type == PERF_RECORD_SAMPLE ?
		  record->time : last_word_of(&record->header), rings->copied++, record);
}

static void copy_ring(struct perf_rings *rings, struct ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	const char *data = (const char *)page + page->data_offset;

	while (tail != head) {
		size_t at = tail % RING_SIZE;
		size_t size = ((const struct perf_event_header *)(data + at))->size;
		size_t first = MIN(size, RING_SIZE - at);
		struct perf_hit *copy = must(malloc(size));

		memcpy(mempcpy(copy, data + at, first), data, size - first);
		keep_record(rings, ring, copy);
		tail += size;
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

static struct reading read_event(int fd)
{
	struct reading reading;

	return read(fd, &reading, sizeof(reading)) == sizeof(reading) ? reading : (struct reading){};
}

/* A loss is told only before the ring's next record, so the last has to be worked out. */
static void retire_ring(struct perf_rings *rings, struct ring *ring)
{
	uint64_t hits = 0;

	for (size_t i = 0; i < ring->fd_count; i++) {
		ioctl(ring->fds[i], PERF_EVENT_IOC_DISABLE, 0);
		hits += read_event(ring->fds[i]).hits;
	}
	copy_ring(rings, ring);
	rings->lost += hits - MIN(hits, ring->hits_told);
	close_ring(ring);
}

/* Its time moves on between two reads. */
static bool still_runs(struct ring *ring)
{
	uint64_t before = read_event(ring->fds[0]).enabled_ns;

	return read_event(ring->fds[0]).enabled_ns != before;
}

/* A CPU that goes offline, as all but one do in a system sleep, drops its events for good. */
static void check_cpu(struct perf_rings *rings, int cpu)
{
	struct ring *ring = &rings->by_cpu[cpu];

	if (ring->fd_count && !still_runs(ring))
		retire_ring(rings, ring);
	if (!ring->fd_count)
		rings->lost += open_ring(rings, cpu);
}

uint64_t perf_rings_drain(struct perf_rings *rings, bool last,
			  void (*take)(void *context, const struct perf_event_header *record),
			  void *context)
{
	/* A later record may have its cause in a ring that was already copied, so it waits. */
	uint64_t settled = now_ns();
	bool checks = last || settled - rings->checked >= CHECK_NS;
	struct epoll_event ready;

	rings->lost = 0;
	rings->checked = checks ? settled : rings->checked;
	epoll_wait(rings->epoll, &ready, 1, 0);
	for (int cpu = 0; cpu < rings->cpus; cpu++) {
		struct ring *ring = &rings->by_cpu[cpu];

		if (checks)
			check_cpu(rings, cpu);
		if (ring->fd_count)
			(last ? retire_ring : copy_ring)(rings, ring);
	}
	while (heap_key(&rings->waiting) < settled) {
		struct perf_event_header *record = heap_pop(&rings->waiting);

		take(context, record);
		free(record);
	}
	return rings->lost;
}

void perf_rings_close(struct perf_rings *rings)
{
	for (int cpu = 0; cpu < rings->cpus; cpu++)
		close_ring(&rings->by_cpu[cpu]);
	for (size_t i = 0; i < rings->waiting.count; i++)
		free(rings->waiting.entries[i].item);
	close(rings->epoll);
	free(rings->waiting.entries);
	free(rings->by_cpu);
	free(rings);
}
