// SPDX-License-Identifier: GPL-2.0-only
/* The server's side of QEMU's vfio-user protocol, with the guest memory and interrupt it gives. */
#include <err.h>
#include <linux/vfio.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "server.h"

#define FLAG_REPLY	0x01
#define FLAG_NO_REPLY	0x10

enum command {
	VERSION = 1, DMA_MAP, DMA_UNMAP, GET_INFO, REGION_INFO, IRQ_INFO = 7, SET_IRQS,
	REGION_READ, REGION_WRITE,
};

struct message {
	struct {
		uint16_t id, command;
		uint32_t size, flags, error;
	} header;
	union {
		uint8_t bytes[8192];
		struct vfio_device_info device;
		struct vfio_region_info region;
		struct vfio_irq_info irq;
		struct {
			uint32_t argsz, flags;
			uint64_t offset, iova, size;
		} map;
		struct {
			uint32_t argsz, flags;
			uint64_t iova;
		} unmap;
		struct access {
			uint64_t offset;
			uint32_t region, count;
		} access;
	};
	size_t size;	/* of the body */
	int fd;		/* that goes with the message, or -1 */
};

union one_fd {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

static struct ram {
	uint64_t iova, size;
	uint8_t *host;
} rams[64];
static int msi = -1;

uint32_t *guest_memory(uint64_t address)
{
	static uint32_t nowhere[1024];

	for (struct ram *ram = rams; ram < rams + ARRAY_SIZE(rams); ram++)
		if (address - ram->iova < ram->size)
			return (uint32_t *)(ram->host + address - ram->iova);
	return nowhere;
}

void write_msi(void)
{
	if (msi >= 0 && eventfd_write(msi, 1))
		err(1, "msi");
}

static void map_ram(const struct message *m, int fd)
{
	struct ram *ram = rams;

	while (ram->size)
		if (++ram == rams + ARRAY_SIZE(rams))
			errx(1, "too many memory regions");
	ram->host = mmap(NULL, m->map.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, m->map.offset);
	if (ram->host == MAP_FAILED)
		err(1, "guest memory");
	ram->iova = m->map.iova;
	ram->size = m->map.size;
	close(fd);
}

static void unmap_ram(uint64_t iova)
{
	for (struct ram *ram = rams; ram < rams + ARRAY_SIZE(rams); ram++)
		if (ram->size && ram->iova == iova) {
			munmap(ram->host, ram->size);
			ram->size = 0;
		}
}

/* The part of a BAR that is not trapped is memory, which QEMU maps straight into the guest. */
static void describe_region(struct message *m)
{
	struct vfio_region_info *region = &m->region;
	struct vfio_region_info_cap_sparse_mmap *sparse = (void *)(m->bytes + sizeof(*region));
	uint32_t room = region->argsz, index = region->index;
	const struct bar *bar;

	*region = (struct vfio_region_info){
		.argsz = sizeof(*region),
		.index = index,
		.flags = VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE,
		.size = index == VFIO_PCI_CONFIG_REGION_INDEX ? sizeof(config) : 0,
	};
	m->size = sizeof(*region);
	if (index > VFIO_PCI_BAR5_REGION_INDEX)
		return;
	bar = &served->bars[index];
	region->size = bar->size;
	if (bar->trapped == bar->size)
		return;
	region->flags |= VFIO_REGION_INFO_FLAG_MMAP;
	region->argsz += sizeof(*sparse) + sizeof(sparse->areas[0]);
	m->fd = bar_fds[index];
	if (room < region->argsz)
		return;
	region->flags |= VFIO_REGION_INFO_FLAG_CAPS;
	region->cap_offset = sizeof(*region);
	*sparse = (struct vfio_region_info_cap_sparse_mmap){
		.header = { .id = VFIO_REGION_INFO_CAP_SPARSE_MMAP, .version = 1 },
		.nr_areas = 1,
	};
	sparse->areas[0].offset = bar->trapped;
	sparse->areas[0].size = bar->size - bar->trapped;
	m->size = region->argsz;
}

static void access_region(struct message *m)
{
	const struct access *a = &m->access;
	bool in_config = a->region == VFIO_PCI_CONFIG_REGION_INDEX;
	uint8_t *data = m->bytes + sizeof(*a);

	m->size = sizeof(*a);
	if (m->header.command == REGION_WRITE) {
		if (in_config)
			config_write(a->offset, data, a->count);
		else
			bar_write(a->region, a->offset, data, a->count);
		return;
	}
	m->size += a->count;
	if (in_config)
		config_read(a->offset, data, a->count);
	else
		bar_read(a->region, a->offset, data, a->count);
}

/* Turns a request into its reply. */
static void handle(struct message *m)
{
	static const char capabilities[] = "{\"capabilities\":{\"max_msg_fds\":1}}";
	int fd = m->fd;

	m->fd = -1;
	switch (m->header.command) {
	case VERSION:
		memcpy(m->bytes + 4, capabilities, sizeof(capabilities));
		m->size = 4 + sizeof(capabilities);
		break;
	case DMA_MAP:
		if (fd >= 0)
			map_ram(m, fd);
		m->size = 0;
		break;
	case DMA_UNMAP:
		unmap_ram(m->unmap.iova);
		break;
	case GET_INFO:
		m->device.flags = VFIO_DEVICE_FLAGS_PCI;
		m->device.num_regions = VFIO_PCI_NUM_REGIONS;
		m->device.num_irqs = VFIO_PCI_NUM_IRQS;
		break;
	case REGION_INFO:
		describe_region(m);
		break;
	case IRQ_INFO:
		m->irq.flags = VFIO_IRQ_INFO_EVENTFD;
		m->irq.count = m->irq.index == VFIO_PCI_MSI_IRQ_INDEX;
		break;
	case SET_IRQS:		/* its index sits where IRQ_INFO has one */
		if (m->irq.index == VFIO_PCI_MSI_IRQ_INDEX) {
			if (msi >= 0)
				close(msi);
			msi = fd;
		}
		m->size = 0;
		break;
	case REGION_READ:
	case REGION_WRITE:
		access_region(m);
		break;
	default:
		m->size = 0;
	}
}

static bool receive(int peer, struct message *m)
{
	union one_fd control;
	struct iovec part = { &m->header, sizeof(m->header) };
	struct msghdr parts = {
		.msg_iov = &part, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};

	if (recvmsg(peer, &parts, MSG_WAITALL) <= 0)
		return false;
	m->fd = -1;
	if (CMSG_FIRSTHDR(&parts))
		memcpy(&m->fd, CMSG_DATA(&control.header), sizeof(m->fd));
	m->size = m->header.size - sizeof(m->header);
	if (m->size > sizeof(m->bytes))
		errx(1, "message too long");
	return !m->size || recv(peer, m->bytes, m->size, MSG_WAITALL) > 0;
}

static bool reply(int peer, struct message *m)
{
	union one_fd control = { .header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct iovec part = { m, sizeof(m->header) + m->size };
	struct msghdr parts = {
		.msg_iov = &part, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = m->fd < 0 ? 0 : sizeof(control),
	};

	m->header.flags = FLAG_REPLY;
	m->header.size = part.iov_len;
	memcpy(CMSG_DATA(&control.header), &m->fd, sizeof(m->fd));
	return sendmsg(peer, &parts, MSG_NOSIGNAL) >= 0;
}

/* Serves one request. Returns false once QEMU has gone. */
bool vfio_user_serve(int peer)
{
	static struct message m;

	if (!receive(peer, &m))
		return false;
	advance();
	handle(&m);
	return m.header.flags & FLAG_NO_REPLY || reply(peer, &m);
}

int vfio_user_accept(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int listener = socket(AF_UNIX, SOCK_STREAM, 0), peer;

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (listener < 0 || bind(listener, (void *)&address, sizeof(address)) ||
	    listen(listener, 1))
		err(1, "%s", path);
	peer = accept(listener, NULL, NULL);
	if (peer < 0)
		err(1, "%s", path);
	return peer;
}
