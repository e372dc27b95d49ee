// SPDX-License-Identifier: GPL-2.0-only
/*
 * Serves one chip model to QEMU as a vfio-user PCI device, and keeps the truth
 * about it: when each engine worked, and which register reads were made.
 *
 * usage: FAMILY-model CHIP SOCKET
 */
#define _GNU_SOURCE
#include <err.h>
#include <linux/vfio.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "device.h"

#define TRUTH_BAR	4
#define PM_CAP		0xd0
#define PMCSR		(PM_CAP + 4)
#define RAM_SLOTS	64

enum { VERSION = 1, DMA_MAP, DMA_UNMAP, GET_INFO, REGION_INFO, IRQ_INFO = 7, SET_IRQS,
       REGION_READ, REGION_WRITE };

struct header { uint16_t id, command; uint32_t size, flags, error; };
struct access { uint64_t offset; uint32_t region, count; uint8_t data[]; };
struct dma { uint32_t argsz, flags; uint64_t offset, iova, size; };

uint32_t truth[TRUTH_WORDS];
uint8_t config[256];

static struct chip *chip;
static struct { uint64_t iova, size; uint8_t *host; } ram[RAM_SLOTS];
static struct job { uint64_t start, end, total; } jobs[MAX_ENGINES];
static uint64_t awake_total, asleep_total;
static int bar_fd[6], msi = -1;

uint64_t now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1000000000ull + t.tv_nsec;
}

uint64_t asleep_ns(void)
{
	return asleep_total;
}

uint32_t *guest_memory(uint64_t address)
{
	static uint32_t nowhere[1024];

	for (int i = 0; i < RAM_SLOTS; i++)
		if (address - ram[i].iova < ram[i].size)
			return (uint32_t *)(ram[i].host + address - ram[i].iova);
	return nowhere;
}

void send_msi(void)
{
	if (msi >= 0 && write(msi, &(uint64_t){ 1 }, 8) < 0)
		err(1, "msi");
}

void job_start(int engine, uint64_t address)
{
	if (address - JOB_BASE >= JOB_SPAN)
		return;
	jobs[engine].start = now();
	jobs[engine].end = jobs[engine].start + (address - JOB_BASE) / JOB_STEP * 1000;
	truth[JOBS]++;
}

void job_cancel(int engine)
{
	if (jobs[engine].end)
		jobs[engine].total += now() - jobs[engine].start;
	jobs[engine].end = 0;
}

bool job_running(int engine)
{
	if (now() >= jobs[engine].end)
		job_cancel(engine);
	return jobs[engine].end;
}

static bool in_d3(void)
{
	return config[PMCSR] & 3;
}

static void advance(void)
{
	static uint64_t last;
	static bool awake;
	uint64_t t = now();

	if (last)
		*(awake ? &awake_total : &asleep_total) += t - last;
	last = t;
	chip->run();
	awake = !in_d3() && chip->awake();
}

static uint32_t read_truth(uint32_t word)
{
	if (word == NOW_US)
		return now() / 1000;
	if (word == AWAKE_US)
		return awake_total / 1000;
	if (word < JOBS) {
		struct job *job = &jobs[word - BUSY_US];

		return (job->total + (job->end ? now() - job->start : 0)) / 1000;
	}
	return word < TRUTH_WORDS ? truth[word] : 0;
}

static uint32_t read_word(uint32_t bar, uint32_t offset)
{
	if (bar == TRUTH_BAR)
		return read_truth(offset / 4);
	truth[READS]++;
	if (!in_d3())
		return chip->read(offset);
	truth[READS_IN_D3]++;
	return ~0u;
}

static void access_config(struct access *a, bool writing)
{
	bool was_d3 = in_d3();

	if (!writing)
		memcpy(a->data, config + a->offset, a->count);
	else if (a->offset == 4 || a->offset == PMCSR)
		memcpy(config + a->offset, a->data, 2);
	/* QEMU would drop accesses in D3 unseen, so its one bulk read shows no power management. */
	if (!writing && a->count == sizeof(config))
		a->data[PM_CAP] = 0x0c;
	truth[D3_ENTRIES] += in_d3() && !was_d3;
}

static void access_bar(struct access *a, bool writing)
{
	for (uint32_t i = 0; i < a->count; i += 4) {
		uint32_t value = 0, n = a->count < 4 ? a->count : 4, offset = (a->offset + i) & ~3u;

		if (!writing) {
			value = read_word(a->region, offset) >> 8 * (a->offset & 3);
			memcpy(a->data + i, &value, n);
		} else if (a->region != TRUTH_BAR) {
			memcpy(&value, a->data + i, n);
			truth[WRITES]++;
			chip->write(offset, value);
		}
	}
}

static size_t describe_region(struct vfio_region_info *r, int *fd)
{
	struct vfio_region_info_cap_sparse_mmap *sparse = (void *)(r + 1);
	size_t full = sizeof(*r) + sizeof(*sparse) + sizeof(sparse->areas[0]), room = r->argsz;

	*r = (struct vfio_region_info){ .argsz = sizeof(*r), .index = r->index,
		.flags = VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE };
	if (r->index == VFIO_PCI_CONFIG_REGION_INDEX)
		r->size = sizeof(config);
	if (r->index >= 6)
		return sizeof(*r);

	struct bar *bar = &chip->bars[r->index];

	r->size = bar->size;
	if (bar->trapped == bar->size)
		return sizeof(*r);
	r->flags |= VFIO_REGION_INFO_FLAG_MMAP;
	r->argsz = full;
	*fd = bar_fd[r->index];
	if (room < full)
		return sizeof(*r);
	r->flags |= VFIO_REGION_INFO_FLAG_CAPS;
	r->cap_offset = sizeof(*r);
	*sparse = (typeof(*sparse)){ { VFIO_REGION_INFO_CAP_SPARSE_MMAP, 1, 0 }, 1, 0 };
	sparse->areas[0] = (typeof(sparse->areas[0])){ bar->trapped, bar->size - bar->trapped };
	return full;
}

/* Carries out a request in place and returns the size of the reply's body. */
static size_t handle(uint16_t command, void *body, size_t size, int in, int *out)
{
	struct access *access = body;
	struct dma *dma = body;
	uint32_t *word = body;

	switch (command) {
	case VERSION:
		return 5 + sprintf((char *)body + 4, "{\"capabilities\":{\"max_msg_fds\":8}}");
	case DMA_MAP:
		for (int i = 0; in >= 0 && i < RAM_SLOTS; i++)
			if (!ram[i].size) {
				ram[i] = (typeof(ram[i])){ dma->iova, dma->size, mmap(NULL, dma->size,
					PROT_READ | PROT_WRITE, MAP_SHARED, in, dma->offset) };
				close(in);
				break;
			}
		return 0;
	case DMA_UNMAP:			/* its iova sits where DMA_MAP has the offset */
		for (int i = 0; i < RAM_SLOTS; i++)
			if (ram[i].size && ram[i].iova == dma->offset) {
				munmap(ram[i].host, ram[i].size);
				ram[i].size = 0;
			}
		return size;
	case GET_INFO:
		word[1] = VFIO_DEVICE_FLAGS_PCI;
		word[2] = VFIO_PCI_NUM_REGIONS;
		word[3] = VFIO_PCI_NUM_IRQS;
		return size;
	case REGION_INFO:
		return describe_region(body, out);
	case IRQ_INFO:
		word[1] = VFIO_IRQ_INFO_EVENTFD;
		word[3] = word[2] == VFIO_PCI_MSI_IRQ_INDEX;
		return size;
	case SET_IRQS:
		if (word[2] == VFIO_PCI_MSI_IRQ_INDEX)
			msi = in;
		return 0;
	case REGION_READ:
	case REGION_WRITE:
		if (access->region == VFIO_PCI_CONFIG_REGION_INDEX)
			access_config(access, command == REGION_WRITE);
		else
			access_bar(access, command == REGION_WRITE);
		return sizeof(*access) + (command == REGION_READ ? access->count : 0);
	}
	return 0;
}

static void serve(int socket)
{
	static struct { struct header h; uint64_t body[1024]; } m;
	char control[CMSG_SPACE(8 * sizeof(int))];
	struct iovec iov = { &m, sizeof(m.h) };
	struct msghdr msg = { .msg_iov = &iov, .msg_iovlen = 1, .msg_control = control,
			      .msg_controllen = sizeof(control) };
	int in = -1, out = -1;

	if (recvmsg(socket, &msg, MSG_WAITALL) <= 0)
		_exit(0);
	if (CMSG_FIRSTHDR(&msg))
		memcpy(&in, CMSG_DATA(CMSG_FIRSTHDR(&msg)), sizeof(in));

	size_t size = m.h.size - sizeof(m.h);

	if (size > sizeof(m.body) || (size && recv(socket, m.body, size, MSG_WAITALL) <= 0))
		errx(1, "bad message");
	advance();
	size = handle(m.h.command, m.body, size, in, &out);
	if (m.h.flags & 0x10)		/* no reply wanted */
		return;

	m.h.flags = 1;
	iov.iov_len = m.h.size = sizeof(m.h) + size;
	msg.msg_controllen = out < 0 ? 0 : CMSG_SPACE(sizeof(int));
	if (out >= 0) {
		*CMSG_FIRSTHDR(&msg) = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
		memcpy(CMSG_DATA(CMSG_FIRSTHDR(&msg)), &out, sizeof(out));
	}
	if (sendmsg(socket, &msg, MSG_NOSIGNAL) < 0)
		_exit(0);
}

static void build_device(void)
{
	uint32_t *word = (uint32_t *)config;

	word[0] = chip->pci_id;
	word[1] = 0x00100000;			/* has capabilities */
	word[2] = 0x03800006;			/* display controller, not VGA */
	word[0x34 / 4] = 0xac;
	word[0xac / 4] = PM_CAP << 8 | 0x05;	/* MSI */
	word[PM_CAP / 4] = 0x00020001;
	word[PMCSR / 4] = 0x8;
	chip->bars[TRUTH_BAR] = (struct bar){ .size = 4096, .trapped = 4096 };
	for (int i = 0; i < 6; i++) {
		struct bar *bar = &chip->bars[i];

		if (!bar->size)
			continue;
		word[4 + i] = bar->flags;
		bar_fd[i] = memfd_create("bar", 0);
		if (bar_fd[i] < 0 || ftruncate(bar_fd[i], bar->size))
			err(1, "memfd");
		bar->memory = mmap(NULL, bar->size, PROT_READ | PROT_WRITE, MAP_SHARED, bar_fd[i], 0);
	}
	chip->power_on();
}

static struct timespec until_next_job_end(void)
{
	uint64_t t = now(), wait = 500000000;

	for (struct job *job = jobs; job < jobs + MAX_ENGINES; job++)
		if (job->end && job->end < t + wait)
			wait = job->end > t ? job->end - t : 0;
	return (struct timespec){ 0, wait };
}

int main(int argc, char **argv)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int listener = socket(AF_UNIX, SOCK_STREAM, 0);

	for (int i = 0; argc == 3 && chips[i]; i++)
		if (!strcmp(argv[1], chips[i]->name))
			chip = chips[i];
	if (!chip)
		errx(2, "usage: FAMILY-model CHIP SOCKET");
	build_device();
	prctl(PR_SET_TIMERSLACK, 1);
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[2]);
	if (bind(listener, (void *)&address, sizeof(address)) || listen(listener, 1))
		err(1, "%s", argv[2]);

	struct pollfd peer = { accept(listener, NULL, NULL), POLLIN, 0 };

	for (;;) {
		advance();

		struct timespec wait = until_next_job_end();

		if (ppoll(&peer, 1, &wait, NULL) > 0)
			serve(peer.fd);
	}
}
