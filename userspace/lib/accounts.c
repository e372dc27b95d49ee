// SPDX-License-Identifier: LGPL-2.1-or-later
/* Charges the growth of each client's time to its process and its cgroup. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

#define IDLE_CGROUP_NS		(300 * NS_PER_S)
#define MAX_IDLE_CGROUPS	4096
#define MAX_NAME_AGE_NS		(5 * NS_PER_S)

/* The device's totals may lag the clients' by a tick of the module, and then catch up. */
#define MAX_AHEAD_NS		(200 * NS_PER_MS)

struct client {
	uint64_t id, step, jobs;
	uint64_t busy_ns[GPUBUSY_MAX_ENGINES];
};

/* A process, keyed by its ID, or a cgroup, keyed by a hash of its path. */
struct account {
	uint64_t key;
	uint64_t step, used_ns;		/* when it last had a client */
	uint64_t found_ns;		/* when an idle cgroup was last seen to exist */
	uint64_t born_ns;		/* when a process was first looked up */
	uint64_t named_step, named_ns;	/* and last */
	struct gpubusy_usage usage;
	struct account *cgroup;
	bool timed, ran;
	uint64_t engine_ns[GPUBUSY_MAX_ENGINES], interval_ns[GPUBUSY_MAX_ENGINES];
	double engine_busy[GPUBUSY_MAX_ENGINES];
	char text[];			/* its name, or its path */
};

#define COMM_SIZE 64

static void add_known(double *sum, double value)
{
	if (!isnan(value))
		*sum = (isnan(*sum) ? 0 : *sum) + value;
}

static void forget_memory(struct gpubusy_usage *usage)
{
	usage->vram_bytes = NAN;
	usage->system_bytes = NAN;
	usage->visible_vram_bytes = NAN;
}

static void init_usage(struct gpubusy_usage *usage, const char *name, double *engine_busy,
		       const uint64_t *engine_ns)
{
	*usage = (struct gpubusy_usage){
		.uid = -1, .name = name, .cgroup = "", .busy = NAN, .jobs = NAN,
		.engine_busy = engine_busy, .engine_ns = engine_ns,
	};
	forget_memory(usage);
	for (int i = 0; i < GPUBUSY_MAX_ENGINES; i++)
		engine_busy[i] = NAN;
}

static struct account *get_account(struct map *map, uint64_t key, size_t text_size)
{
	struct account *account = map_get(map, key, sizeof(*account) + text_size);

	if (account && !account->usage.name)
		init_usage(&account->usage, account->text, account->engine_busy, account->engine_ns);
	return account;
}

/* By path, so that a service that restarts, and gets a new ID, keeps its totals. */
static struct account *get_cgroup(struct accounts *accounts, const char *path)
{
	uint64_t key = 0xcbf29ce484222325;
	struct account *cgroup;

	/* FNV-1a */
	for (const char *c = path; *c; c++)
		key = (key ^ (unsigned char)*c) * 0x100000001b3;
	for (; (cgroup = map_find(&accounts->cgroups, key)); key++)
		if (!strcmp(cgroup->text, path))
			return cgroup;
	cgroup = get_account(&accounts->cgroups, key, strlen(path) + 1);
	if (cgroup) {
		cgroup->usage.cgroup = memcpy(cgroup->text, path, strlen(path) + 1);
		cgroup->usage.name = *path ? cgroup->text : "unknown";
	}
	return cgroup;
}

static void name_process(struct account *process, const struct client_report *report)
{
	char status[1024];
	const char *uid;

	if (report->comm) {
		memccpy(process->text, report->comm, '\0', COMM_SIZE - 1);
		process->usage.uid = report->uid;
		return;
	}
	if (read_text(status, COMM_SIZE, "/proc/%d/comm", report->pid) >= 0)
		stpcpy(process->text, status);
	if (process->usage.uid == (uid_t)-1) {
		read_text(status, sizeof(status), "/proc/%d/status", report->pid);
		uid = strstr(status, "\nUid:");
		if (uid)
			process->usage.uid = strtoul(uid + 5, NULL, 10);
	}
}

/* /proc is dear, so an idle process is looked up ever more rarely, and a busy one once in a step. */
static bool needs_looking_up(const struct gpubusy_gpu *gpu, const struct account *process,
			     const struct client *client, const struct client_report *report)
{
	uint64_t due_ns = MIN((process->named_ns - process->born_ns) / 2, MAX_NAME_AGE_NS);

	if (process->named_step == gpu->context->step)
		return false;
	return gpu->context->step_ns - process->named_ns >= due_ns ||
	       memcmp(client->busy_ns, report->busy_ns, sizeof(client->busy_ns)) != 0;
}

/* A report that names no cgroup goes with its process's. */
static struct account *cgroup_of(struct gpubusy_gpu *gpu, const struct account *process,
				 const struct client_report *report, bool look_up)
{
	char buffer[PATH_MAX];
	const char *path = NULL;

	if (report->cgroup_id)
		path = gpubusy_cgroup_path(gpu->context, report->cgroup_id, report->pid);
	else if (look_up && read_process_cgroup(report->pid, buffer, sizeof(buffer)))
		path = buffer;
	return !path && process->cgroup ? process->cgroup : get_cgroup(&gpu->accounts, path ?: "");
}

static void charge(struct gpubusy_gpu *gpu, struct account *account,
		   const struct client_report *report, const uint64_t *growth, uint64_t jobs)
{
	struct gpubusy_usage *usage = &account->usage;

	if (account->step != gpu->context->step) {
		account->step = gpu->context->step;
		usage->ended = true;
		forget_memory(usage);
	}
	usage->ended &= report->ended;
	account->used_ns = gpu->context->step_ns;
	account->timed |= report->timed;
	for (unsigned int i = 0; i < gpu->info.engine_count; i++) {
		account->engine_ns[i] += growth[i];
		account->interval_ns[i] += growth[i];
		account->ran |= growth[i] != 0;
	}
	if (report->counts_jobs)
		add_known(&usage->jobs, jobs);
	add_known(&usage->vram_bytes, report->vram_bytes);
	add_known(&usage->system_bytes, report->system_bytes);
	add_known(&usage->visible_vram_bytes, report->visible_vram_bytes);
}

/* Returns how far a running total has grown, and notes where it stands. */
static uint64_t advance(uint64_t *last, uint64_t now, bool counts)
{
	uint64_t growth = now > *last ? now - *last : 0;

	*last += growth;
	return counts ? growth : 0;
}

void report_client(struct gpubusy_gpu *gpu, const struct client_report *report)
{
	struct accounts *accounts = &gpu->accounts;
	uint64_t growth[GPUBUSY_MAX_ENGINES];
	struct account *process, *cgroup;
	struct client *client;
	uint64_t jobs;
	bool look_up;

	/* Once the library has opened the GPU to ask its driver, the caller is a client in name only. */
	if (report->pid <= 0 || (gpu->opened_render_node && report->pid == getpid()))
		return;
	client = map_get(&accounts->clients, report->id, sizeof(*client));
	process = get_account(&accounts->processes, report->pid, COMM_SIZE);
	if (!client || !process)
		return;
	/* A process that has moved has a client in each cgroup; the live one says where it is. */
	look_up = report->comm ? process->step != gpu->context->step || !report->ended :
		  needs_looking_up(gpu, process, client, report);
	cgroup = cgroup_of(gpu, process, report, look_up);
	if (!cgroup)
		return;

	client->step = gpu->context->step;
	jobs = advance(&client->jobs, report->jobs, accounts->following);
	for (unsigned int i = 0; i < gpu->info.engine_count; i++) {
		growth[i] = advance(&client->busy_ns[i], report->busy_ns[i],
				    accounts->following && report->timed);
		accounts->step_ns[i] += growth[i];
	}
	if (look_up) {
		name_process(process, report);
		process->named_step = gpu->context->step;
		process->named_ns = gpu->context->step_ns;
		process->born_ns = process->born_ns ?: process->named_ns;
		process->cgroup = cgroup;
		process->usage.pid = report->pid;
		process->usage.cgroup = cgroup->text;
	}
	charge(gpu, process, report, growth, jobs);
	charge(gpu, cgroup, report, growth, jobs);
}

void begin_accounts_step(struct gpubusy_gpu *gpu)
{
	memset(gpu->accounts.step_ns, 0, sizeof(gpu->accounts.step_ns));
	if (!gpu->accounts.following) {
		map_clear(&gpu->accounts.clients, NULL);
		map_clear(&gpu->accounts.drm_files, NULL);
	}
}

static bool is_unreported(void *item, void *argument)
{
	return ((struct client *)item)->step != *(uint64_t *)argument;
}

void end_accounts_step(struct gpubusy_gpu *gpu, bool followed)
{
	struct accounts *accounts = &gpu->accounts;

	map_prune(&accounts->clients, is_unreported, &gpu->context->step);
	/* Without the module, the load itself comes from following the clients. */
	accounts->following = followed || (gpu->backend && gpu->backend->rank == RANK_FDINFO);
	for (unsigned int i = 0; gpu->backend && i < gpu->info.engine_count; i++) {
		uint64_t claimed = accounts->step_ns[i] + accounts->ahead_ns[i];
		uint64_t matched = MIN(claimed, gpu->step_ns[i]);

		accounts->unattributed_ns[i] += gpu->step_ns[i] - matched;
		accounts->ahead_ns[i] = MIN(claimed - matched, MAX_AHEAD_NS);
	}
}

static void set_busiest(const struct gpubusy_gpu *gpu, struct gpubusy_usage *usage)
{
	usage->busy = NAN;
	for (unsigned int i = 0; i < gpu->info.engine_count; i++)
		if (isnan(usage->busy) || usage->engine_busy[i] > usage->busy)
			usage->busy = usage->engine_busy[i];
}

/*
 * Gives the percent of each engine that a nanosecond is worth. Clients and device are measured
 * apart, so where the clients claim more than the device did, they share what it did.
 */
static void weigh_engines(struct gpubusy_gpu *gpu, double *percent_per_ns)
{
	struct accounts *accounts = &gpu->accounts;
	uint64_t span_ns = accounts->on_source_time ? gpu->reading.interval_ns : gpu->pending_wall_ns;

	for (unsigned int i = 0; i < gpu->info.engine_count; i++) {
		double device = gpu->values[i], claimed_ns = 0, left;

		for (size_t p = 0; p < accounts->processes.count; p++)
			claimed_ns += ((struct account *)accounts->processes.items[p])->interval_ns[i];
		percent_per_ns[i] = span_ns && !isnan(device) ? 100.0 / span_ns : NAN;
		if (claimed_ns * percent_per_ns[i] > device)
			percent_per_ns[i] = device / claimed_ns;
		left = device - claimed_ns * percent_per_ns[i];
		accounts->unattributed_busy[i] = left < 0 ? 0 : left;
	}
	set_busiest(gpu, &accounts->unattributed);
}

static int busiest_first(const void *a, const void *b)
{
	const struct gpubusy_usage *left = *(const struct gpubusy_usage *const *)a;
	const struct gpubusy_usage *right = *(const struct gpubusy_usage *const *)b;
	double left_busy = isnan(left->busy) ? -1 : left->busy;
	double right_busy = isnan(right->busy) ? -1 : right->busy;

	if (left_busy != right_busy)
		return left_busy < right_busy ? 1 : -1;
	return left->pid - right->pid ?: strcmp(left->name, right->name);
}

/* Ends the interval for each account in @map, lists those worth showing, and counts them. */
static unsigned int list_accounts(struct gpubusy_gpu *gpu, const struct map *map,
				  const double *percent_per_ns, const struct gpubusy_usage **list)
{
	unsigned int count = 0;

	for (size_t a = 0; a < map->count; a++) {
		struct account *account = map->items[a];
		struct gpubusy_usage *usage = &account->usage;

		if (account->step != gpu->context->step) {
			usage->ended = true;
			forget_memory(usage);
		}
		for (unsigned int i = 0; i < gpu->info.engine_count; i++) {
			account->engine_busy[i] = account->timed ?
						  account->interval_ns[i] * percent_per_ns[i] : NAN;
			account->interval_ns[i] = 0;
		}
		set_busiest(gpu, usage);
		if (!usage->pid || !usage->ended || account->ran)
			list[count++] = usage;
		account->ran = false;
	}
	qsort(list, count, sizeof(void *), busiest_first);
	return count;
}

static bool is_finished_process(void *item, void *argument)
{
	const struct account *process = item;

	return process->step != *(uint64_t *)argument && !process->ran;
}

static bool is_idle_since(void *item, void *argument)
{
	const struct account *cgroup = item;

	return cgroup->used_ns < *(uint64_t *)argument && !cgroup->ran;
}

static bool has_expired(void *item, void *argument)
{
	const struct gpubusy *context = argument;
	struct account *cgroup = item;

	if (cgroup->ran || cgroup->used_ns >= context->keep_cgroups_ns ||
	    context->step_ns - MAX(cgroup->used_ns, cgroup->found_ns) < IDLE_CGROUP_NS)
		return false;
	cgroup->found_ns = context->step_ns;
	return !cgroup_exists(cgroup->text);
}

void gpubusy_keep_cgroups(struct gpubusy *context, uint64_t since_ns)
{
	context->keep_cgroups_ns = since_ns;
}

static void drop_old_accounts(struct gpubusy_gpu *gpu)
{
	struct accounts *accounts = &gpu->accounts;
	uint64_t now = gpu->context->step_ns;

	map_prune(&accounts->processes, is_finished_process, &gpu->context->step);
	/* Processes point at their cgroups. */
	for (size_t i = 0; i < accounts->processes.count; i++) {
		const struct account *process = accounts->processes.items[i];

		if (process->cgroup)
			process->cgroup->used_ns = now;
	}
	map_prune(&accounts->cgroups, has_expired, gpu->context);
	for (uint64_t age = now; accounts->cgroups.count > accounts->processes.count + MAX_IDLE_CGROUPS &&
	     age; age /= 2)
		map_prune(&accounts->cgroups, is_idle_since, &(uint64_t){ now - age });
}

static double unclaimed(double used, double claimed)
{
	return used < claimed ? 0 : used - claimed;
}

static void set_unattributed_memory(struct gpubusy_gpu *gpu)
{
	struct gpubusy_usage *rest = &gpu->accounts.unattributed;
	double vram = 0, system = 0;

	forget_memory(rest);
	if (!(gpu->context->what & GPUBUSY_READ_PROCESS_MEMORY))
		return;
	for (unsigned int i = 0; i < gpu->reading.process_count; i++) {
		add_known(&vram, gpu->accounts.listed[i]->vram_bytes);
		add_known(&system, gpu->accounts.listed[i]->system_bytes);
	}
	rest->vram_bytes = unclaimed(gpu->sensors[GPUBUSY_VRAM_USED].value, vram);
	rest->system_bytes = unclaimed(gpu->sensors[GPUBUSY_GTT_USED].value, system);
}

int end_accounts_interval(struct gpubusy_gpu *gpu)
{
	struct gpubusy_reading *reading = &gpu->reading;
	struct accounts *accounts = &gpu->accounts;
	double percent_per_ns[GPUBUSY_MAX_ENGINES] = {};
	const struct gpubusy_usage **listed;

	reading->process_count = 0;
	reading->cgroup_count = 0;
	drop_old_accounts(gpu);
	listed = reallocarray(accounts->listed, accounts->processes.count + accounts->cgroups.count + 1,
			      sizeof(void *));
	if (!listed)
		return -1;
	accounts->listed = listed;
	weigh_engines(gpu, percent_per_ns);
	reading->process_count = list_accounts(gpu, &accounts->processes, percent_per_ns, listed);
	reading->cgroup_count = list_accounts(gpu, &accounts->cgroups, percent_per_ns,
					      listed + reading->process_count);
	set_unattributed_memory(gpu);
	return 0;
}

static void abandon_shares(const struct map *map)
{
	for (size_t a = 0; a < map->count; a++) {
		struct account *account = map->items[a];

		account->usage.busy = NAN;
		for (int i = 0; i < GPUBUSY_MAX_ENGINES; i++) {
			account->interval_ns[i] = 0;
			account->engine_busy[i] = NAN;
		}
	}
}

void abandon_accounts_interval(struct gpubusy_gpu *gpu)
{
	struct accounts *accounts = &gpu->accounts;

	abandon_shares(&accounts->processes);
	abandon_shares(&accounts->cgroups);
	init_usage(&accounts->unattributed, "unattributed", accounts->unattributed_busy,
		   accounts->unattributed_ns);
	memset(accounts->class_engines, 0, sizeof(accounts->class_engines));
	accounts->classes.count = 0;
	memset(accounts->ahead_ns, 0, sizeof(accounts->ahead_ns));
	accounts->following = false;
	accounts->on_source_time = false;
	accounts->owes_second_read = false;
}

static void move_times(const struct map *map, unsigned int from, unsigned int to, bool is_new)
{
	for (size_t a = 0; a < map->count; a++)
		move_total(((struct account *)map->items[a])->engine_ns, from, to, is_new);
}

void move_accounts(struct gpubusy_gpu *gpu, unsigned int from, unsigned int to, bool is_new)
{
	move_times(&gpu->accounts.processes, from, to, is_new);
	move_times(&gpu->accounts.cgroups, from, to, is_new);
	move_total(gpu->accounts.unattributed_ns, from, to, is_new);
}

void free_accounts(struct gpubusy_gpu *gpu)
{
	struct accounts *accounts = &gpu->accounts;

	map_clear(&accounts->clients, NULL);
	map_clear(&accounts->processes, NULL);
	map_clear(&accounts->cgroups, NULL);
	map_clear(&accounts->drm_files, NULL);
	free(accounts->listed);
}

const struct gpubusy_usage *gpubusy_gpu_process(struct gpubusy_gpu *gpu, unsigned int index)
{
	return index < gpu->reading.process_count ? gpu->accounts.listed[index] : NULL;
}

const struct gpubusy_usage *gpubusy_gpu_cgroup(struct gpubusy_gpu *gpu, unsigned int index)
{
	return index < gpu->reading.cgroup_count ?
	       gpu->accounts.listed[gpu->reading.process_count + index] : NULL;
}

const struct gpubusy_usage *gpubusy_gpu_unattributed(struct gpubusy_gpu *gpu)
{
	return &gpu->accounts.unattributed;
}
