// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns NVML's percentages by process into running totals. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "nvml.h"
#include "system.h"

/* Room for processes that start between asking how many there are and fetching them. */
#define SPARE 16

struct nvml_account {
	struct client_report report;
	bool visible, listed;
	unsigned int sample_count;
	uint64_t percent_sums[NVML_ENGINES];
};

/* NVML lists everybody's processes to anybody. Show those that the other sources would. */
static bool may_see(pid_t pid)
{
	int fd = open_path(O_RDONLY, "/proc/%d/fd", pid);
	bool visible = fd >= 0 || is_perfmon_capable();

	close_file(&fd);
	return visible;
}

static struct nvml_account *get_account(struct nvml_clients *clients, pid_t pid)
{
	struct nvml_account *grown;

	for (size_t i = 0; i < clients->count; i++)
		if (clients->accounts[i].report.pid == pid)
			return &clients->accounts[i];
	grown = reallocarray(clients->accounts, clients->count + 1, sizeof(*grown));
	if (!grown)
		return NULL;
	clients->accounts = grown;
	grown[clients->count] = (struct nvml_account){ .visible = may_see(pid), .report = {
		.id = ++clients->next_id, .pid = pid,
		.vram_bytes = NAN, .system_bytes = NAN, .visible_vram_bytes = NAN,
	} };
	return &grown[clients->count++];
}

static void list_processes(struct nvml_clients *clients, struct nvml_device *device,
			   nvml_processes_fn list)
{
	struct nvml_process *processes;
	unsigned int count = 0;

	if (list(device, &count, NULL) != NVML_INSUFFICIENT_SIZE)
		return;
	count += SPARE;
	processes = calloc(count, sizeof(*processes));
	if (!processes || list(device, &count, processes))
		count = 0;
	for (unsigned int i = 0; i < count; i++) {
		struct nvml_account *account = get_account(clients, processes[i].pid);

		if (!account)
			break;
		account->listed = true;
		/* A process in both lists has all of its memory in each. */
		if (processes[i].memory_bytes != ULLONG_MAX)
			account->report.vram_bytes = processes[i].memory_bytes;
	}
	free(processes);
}

static void add_sample(struct nvml_clients *clients, const struct nvml_process_sample *sample)
{
	struct nvml_account *account = sample->pid ? get_account(clients, sample->pid) : NULL;

	if (!account || sample->gpu > 100 || sample->encoder > 100 || sample->decoder > 100)
		return;
	account->sample_count++;
	account->percent_sums[NVML_GRAPHICS] += sample->gpu;
	account->percent_sums[NVML_ENCODER] += sample->encoder;
	account->percent_sums[NVML_DECODER] += sample->decoder;
}

/* Returns whether this GPU times processes at all. */
static bool renew_samples(struct nvml_clients *clients, struct nvml_device *device)
{
	const struct nvml *nvml = nvml_load();
	struct nvml_process_sample *samples;
	unsigned int count = 0;
	int result = nvml->process_samples(device, NULL, &count, clients->last_sample_us);

	for (size_t i = 0; i < clients->count; i++) {
		struct nvml_account *account = &clients->accounts[i];

		account->sample_count = 0;
		memset(account->percent_sums, 0, sizeof(account->percent_sums));
	}
	if (result != NVML_OK && result != NVML_INSUFFICIENT_SIZE)
		return result != NVML_NOT_SUPPORTED && result != NVML_NO_PERMISSION;
	count += SPARE;
	samples = calloc(count, sizeof(*samples));
	if (!samples || nvml->process_samples(device, samples, &count, clients->last_sample_us))
		count = 0;
	for (unsigned int i = 0; i < count; i++)
		add_sample(clients, &samples[i]);
	free(samples);
	return true;
}

void nvml_update_clients(struct nvml_clients *clients, struct nvml_device *device,
			 uint64_t elapsed_ns, unsigned long long sample_us)
{
	/* The driver samples only 1 to 6 times a second, and its last shares stand in between. */
	bool is_new = !sample_us || sample_us != clients->last_sample_us;
	const struct nvml *nvml = nvml_load();
	size_t kept = 0;

	for (size_t i = 0; i < clients->count; i++)
		clients->accounts[i].listed = false;
	list_processes(clients, device, nvml->compute_processes);
	list_processes(clients, device, nvml->graphics_processes);
	if (is_new)
		clients->timed = renew_samples(clients, device);
	clients->last_sample_us = sample_us;

	for (size_t i = 0; i < clients->count; i++) {
		struct nvml_account *account = &clients->accounts[i];

		for (int engine = 0; account->sample_count && engine < NVML_ENGINES; engine++)
			account->report.busy_ns[engine] += elapsed_ns / 100 *
				account->percent_sums[engine] / account->sample_count;
		account->report.timed = clients->timed;
		account->report.ended = !account->listed;
		if (account->listed || (account->sample_count && elapsed_ns))
			clients->accounts[kept++] = *account;
	}
	clients->count = kept;
}

void nvml_report_clients(const struct nvml_clients *clients, struct gpubusy_gpu *gpu)
{
	for (size_t i = 0; i < clients->count; i++)
		if (clients->accounts[i].visible)
			report_client(gpu, &clients->accounts[i].report);
}
