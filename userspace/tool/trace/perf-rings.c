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

struct perf_rings {
	struct perf_event_mmap_page **pages;
	int *fds;
	size_t page_count, fd_count;
	int epoll;
	bool has_cgroups;
	struct heap waiting;	/* copies of records */
	uint64_t copied;
};

static int open_event(struct perf_rings *rings, int tracepoint, int cpu, bool leads)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attributes),
		.config = tracepoint,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW |
			       (rings->has_cgroups ? PERF_SAMPLE_CGROUP : 0),
		.sample_id_all = 1,
		.comm = leads,
		.task = leads,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = RING_SIZE / 2,
	};
	int fd = syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0) {
		rings->fds = grow(rings->fds, rings->fd_count, sizeof(fd));
		rings->fds[rings->fd_count++] = fd;
	}
	return fd;
}

static bool open_cpu(struct perf_rings *rings, int cpu, const int *tracepoints, size_t count)
{
	int leader = open_event(rings, tracepoints[0], cpu, true);
	void *page;

	/* A kernel without CONFIG_CGROUP_PERF. */
	if (leader < 0 && errno == EINVAL && !rings->fd_count) {
		rings->has_cgroups = false;
		leader = open_event(rings, tracepoints[0], cpu, true);
	}
	/* ENODEV: the CPU is offline. */
	if (leader < 0)
		return errno == ENODEV;
	page = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, leader, 0);
	if (page == MAP_FAILED)
		return false;
	rings->pages = grow(rings->pages, rings->page_count, sizeof(page));
	rings->pages[rings->page_count++] = page;
	for (size_t i = 1; i < count; i++) {
		int fd = open_event(rings, tracepoints[i], cpu, false);

		if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, leader))
			return false;
	}
	return !epoll_ctl(rings->epoll, EPOLL_CTL_ADD, leader,
			  &(struct epoll_event){ .events = EPOLLIN });
}

struct perf_rings *perf_rings_open(const int *tracepoints, size_t count)
{
	struct perf_rings *rings = new_array(1, sizeof(*rings));
	int cpus = sysconf(_SC_NPROCESSORS_CONF);

	/* Beside a cgroup v1 hierarchy of this controller, perf would give that one's IDs. */
	rings->has_cgroups = access("/sys/fs/cgroup/perf_event/tasks", F_OK);
	rings->epoll = epoll_create1(EPOLL_CLOEXEC);
	for (int cpu = 0; cpu < cpus; cpu++) {
		if (!open_cpu(rings, cpu, tracepoints, count)) {
			int error = errno;

			perf_rings_close(rings);
			errno = error;
			return NULL;
		}
	}
	return rings;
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

static void copy_ring(struct perf_rings *rings, struct perf_event_mmap_page *page)
{
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	const char *data = (const char *)page + page->data_offset;

	while (tail != head) {
		size_t at = tail % RING_SIZE;
		size_t size = ((const struct perf_event_header *)(data + at))->size;
		size_t first = MIN(size, RING_SIZE - at);
		struct perf_hit *copy = must(malloc(size));

		memcpy(mempcpy(copy, data + at, first), data, size - first);
		/* With sample_id_all, every other record ends with its time. */
		heap_push(&rings->waiting, copy->header.type == PERF_RECORD_SAMPLE ?
			  copy->time : last_word_of(&copy->header), rings->copied++, copy);
		tail += size;
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

void perf_rings_drain(struct perf_rings *rings,
		      void (*take)(void *context, const struct perf_event_header *record),
		      void *context)
{
	/* A later record may have its cause in a ring that was already copied, so it waits. */
	uint64_t settled = now_ns();
	struct epoll_event ready;

	epoll_wait(rings->epoll, &ready, 1, 0);
	for (size_t i = 0; i < rings->page_count; i++)
		copy_ring(rings, rings->pages[i]);
	while (heap_key(&rings->waiting) < settled) {
		struct perf_event_header *record = heap_pop(&rings->waiting);

		take(context, record);
		free(record);
	}
}

void perf_rings_close(struct perf_rings *rings)
{
	for (size_t i = 0; i < rings->page_count; i++)
		munmap(rings->pages[i], getpagesize() + RING_SIZE);
	for (size_t i = 0; i < rings->fd_count; i++)
		close(rings->fds[i]);
	for (size_t i = 0; i < rings->waiting.count; i++)
		free(rings->waiting.entries[i].item);
	close(rings->epoll);
	free(rings->waiting.entries);
	free(rings->pages);
	free(rings->fds);
	free(rings);
}
