// SPDX-License-Identifier: GPL-2.0-only
#include <linux/dma-fence.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "jobs.h"

/* Probes cannot allocate, so each tick makes room for twice the most that were in flight, and more. */
#define SPARE_JOBS	512
#define MAX_JOBS	16384
/* Kept for jobs that reach an engine, so that any number of waiting ones cannot hide its load. */
#define RESERVED_JOBS	96
/* Twice what amdgpu lets one context have in flight. */
#define MAX_QUEUED_AHEAD	64

enum stage { QUEUED, HANDED, RUNNING };

/**
 * struct job - one in flight
 * @named: in &gpubusy_jobs.by_name
 * @node: in its ring's list once it is handed over, or in &gpubusy_jobs.free
 * @context: see &struct gpubusy_job_event, as for @seqno and @engine
 * @seqno: see @context
 * @fence: a counted reference, or NULL
 * @account: its owner's, or NULL
 * @submit_ns: when it was submitted or found
 * @handed_ns: when it was given to its ring
 * @start_ns: when it began to run
 * @credited_ns: its engine's share_ns when its owner was last credited
 * @engine: see @context
 * @ring: its number, or GPUBUSY_MAX_RINGS for none
 * @stage: an &enum stage
 * @flags: GPUBUSY_JOB_*
 */
struct job {
	struct hlist_node named;
	struct list_head node;
	u64 context, seqno;
	struct dma_fence *fence;
	struct gpubusy_account *account;
	u64 submit_ns, handed_ns, start_ns, credited_ns;
	u8 engine, ring, stage, flags;
};

#define CHUNK_JOBS	((SZ_16K - sizeof(struct list_head)) / sizeof(struct job))

struct chunk {
	struct list_head node;
	struct job jobs[CHUNK_JOBS];
};

static raw_spinlock_t *lock_of(struct gpubusy_jobs *jobs)
{
	return &jobs->source.gpu->accounts.lock;
}

static struct gpubusy_jobs_engine *advance(struct gpubusy_jobs *jobs, unsigned int number, u64 now)
{
	struct gpubusy_jobs_engine *engine = &jobs->engines[number];

	if (engine->running) {
		engine->busy_ns += now - engine->updated_ns;
		engine->share_ns += div_u64(now - engine->updated_ns, engine->running);
	}
	engine->updated_ns = now;
	return engine;
}

static void credit(struct gpubusy_jobs *jobs, struct job *job, u64 now)
{
	u64 share_ns = advance(jobs, job->engine, now)->share_ns;

	if (job->account)
		job->account->usage.busy_ns[job->engine] += share_ns - job->credited_ns;
	job->credited_ns = share_ns;
}

static void begin_running(struct gpubusy_jobs *jobs, struct job *job, u64 now)
{
	struct gpubusy_jobs_engine *engine = advance(jobs, job->engine, now);

	job->stage = RUNNING;
	job->start_ns = now;
	job->credited_ns = engine->share_ns;
	engine->running++;
	WRITE_ONCE(jobs->busy_engines, jobs->busy_engines | BIT(job->engine));
}

static void stop_running(struct gpubusy_jobs *jobs, struct job *job, u64 now)
{
	credit(jobs, job, now);
	job->stage = HANDED;
	if (!--jobs->engines[job->engine].running)
		WRITE_ONCE(jobs->busy_engines, jobs->busy_engines & ~BIT(job->engine));
}

static void run_first_of_ring(struct gpubusy_jobs *jobs, unsigned int ring, u64 now)
{
	struct job *first = list_first_entry_or_null(&jobs->rings[ring].handed, struct job, node);

	if (first && first->stage != RUNNING)
		begin_running(jobs, first, now);
}

static unsigned int ring_number(struct gpubusy_jobs *jobs, const void *key)
{
	unsigned int ring;

	if (!key)
		return GPUBUSY_MAX_RINGS;
	for (ring = 0; ring < jobs->nr_rings; ring++)
		if (jobs->rings[ring].key == key)
			return ring;
	if (ring < GPUBUSY_MAX_RINGS) {
		jobs->rings[ring].key = key;
		INIT_LIST_HEAD(&jobs->rings[ring].handed);
		jobs->nr_rings++;
	}
	return ring;
}

static struct hlist_head *bucket_of(struct gpubusy_jobs *jobs, u64 context, u64 seqno)
{
	u64 hash = context * jobs->hash_key[0] + seqno * jobs->hash_key[1];

	return &jobs->by_name[hash >> (64 - HASH_BITS(jobs->by_name))];
}

static struct job *find(struct gpubusy_jobs *jobs, u64 context, u64 seqno)
{
	struct job *job;

	hlist_for_each_entry(job, bucket_of(jobs, context, seqno), named)
		if (job->seqno == seqno && job->context == context)
			return job;
	return NULL;
}

static struct job *add(struct gpubusy_jobs *jobs, const struct gpubusy_job_event *event, u64 now,
		       u8 flags)
{
	struct job *job = list_first_entry_or_null(&jobs->free, struct job, node);

	if (!job)
		return NULL;
	list_del_init(&job->node);
	jobs->nr_free--;
	WRITE_ONCE(jobs->nr_in_flight, jobs->nr_in_flight + 1);
	if (jobs->nr_in_flight > jobs->peak)
		WRITE_ONCE(jobs->peak, jobs->nr_in_flight);
	hlist_add_head(&job->named, bucket_of(jobs, event->context, event->seqno));
	job->context = event->context;
	job->seqno = event->seqno;
	job->fence = dma_fence_get(event->fence);
	job->account = NULL;
	job->submit_ns = now;
	job->engine = event->engine;
	job->ring = ring_number(jobs, event->ring);
	job->stage = QUEUED;
	job->flags = flags | (job->ring == GPUBUSY_MAX_RINGS ? GPUBUSY_JOB_UPPER_BOUND : 0) |
		     (event->by_driver ? GPUBUSY_JOB_BY_DRIVER : 0);
	return job;
}

static void set_owner(struct job *job, struct gpubusy_account *account)
{
	job->account = account;
	if (account)
		account->in_flight++;
}

void gpubusy_job_submitted(struct gpubusy_jobs *jobs, const struct gpubusy_job_event *event,
			   struct task_struct *owner)
{
	unsigned long flags;
	struct job *job;

	rcu_read_lock();
	raw_spin_lock_irqsave(lock_of(jobs), flags);
	job = find(jobs, event->context, event->seqno);
	if (!job && jobs->nr_free > RESERVED_JOBS)
		job = add(jobs, event, ktime_get_ns(), event->early ? GPUBUSY_JOB_EARLY : 0);
	if (job && !job->account)
		set_owner(job, gpubusy_accounts_get(&jobs->source.gpu->accounts, owner));
	raw_spin_unlock_irqrestore(lock_of(jobs), flags);
	rcu_read_unlock();
}

static void hand_over(struct gpubusy_jobs *jobs, struct job *job, u64 handed_ns, u64 now)
{
	struct list_head *handed, *before;

	job->stage = HANDED;
	job->handed_ns = handed_ns;
	if (job->ring == GPUBUSY_MAX_RINGS) {
		begin_running(jobs, job, now);
		return;
	}

	/* Only a job that was found can belong before the last, and displace the one running. */
	handed = &jobs->rings[job->ring].handed;
	list_for_each_prev(before, handed) {
		struct job *other = list_entry(before, struct job, node);

		if (other->handed_ns <= handed_ns)
			break;
		if (other->stage == RUNNING)
			stop_running(jobs, other, now);
	}
	list_add(&job->node, before);
	run_first_of_ring(jobs, job->ring, now);
}

/* This job was not followed from its submission, but a later one of its context has its owner. */
static struct job *add_unseen(struct gpubusy_jobs *jobs, const struct gpubusy_job_event *event,
			      u64 now)
{
	struct job *job = add(jobs, event, now, GPUBUSY_JOB_EARLY), *later;
	unsigned int ahead;

	for (ahead = 1; job && !job->account && ahead <= MAX_QUEUED_AHEAD; ahead++) {
		later = find(jobs, event->context, event->seqno + ahead);
		if (later)
			set_owner(job, later->account);
	}
	return job;
}

void gpubusy_job_handed(struct gpubusy_jobs *jobs, const struct gpubusy_job_event *event)
{
	unsigned long flags;
	struct job *job;
	u64 now;

	raw_spin_lock_irqsave(lock_of(jobs), flags);
	now = ktime_get_ns();
	job = find(jobs, event->context, event->seqno) ?: add_unseen(jobs, event, now);
	if (!job)
		gpubusy_watch_announce_job(jobs->source.gpu, NULL, NULL);
	else if (job->stage == QUEUED)
		hand_over(jobs, job, event->early ? event->handed_ns : now, now);
	raw_spin_unlock_irqrestore(lock_of(jobs), flags);
}

/* Spares a source from describing a job twice. If this returns false, it must do so after all. */
bool gpubusy_known_job_handed(struct gpubusy_jobs *jobs, u64 context, u64 seqno)
{
	unsigned long flags;
	struct job *job;
	u64 now;

	raw_spin_lock_irqsave(lock_of(jobs), flags);
	job = find(jobs, context, seqno);
	if (job && job->stage == QUEUED) {
		now = ktime_get_ns();
		hand_over(jobs, job, now, now);
	}
	raw_spin_unlock_irqrestore(lock_of(jobs), flags);
	return job;
}

static void announce(struct gpubusy_jobs *jobs, const struct job *job, u64 now)
{
	const struct gpubusy_account *account = job->account;
	struct gpubusy_job record = {
		.header = {
			.time_ns = now,
			.size = sizeof(record),
			.type = GPUBUSY_RECORD_JOB,
			.flags = job->flags | (job->stage == QUEUED ? GPUBUSY_JOB_NEVER_RAN : 0),
			.value = job->engine,
		},
		.submit_ns = job->submit_ns,
		.start_ns = job->stage == RUNNING ? job->start_ns : now,
		.context = job->context,
		.seqno = job->seqno,
		.ring = job->ring == GPUBUSY_MAX_RINGS ? job->context : job->ring,
	};

	if (account) {
		record.cgroup = account->cgroup;
		memcpy(record.comm, account->comm, sizeof(record.comm));
	}
	gpubusy_watch_announce_job(jobs->source.gpu, &record, account ? account->pid : NULL);
}

/* Returns its fence, for the caller to put. */
static struct dma_fence *end(struct gpubusy_jobs *jobs, struct job *job, u64 now)
{
	announce(jobs, job, now);
	if (job->stage == RUNNING)
		stop_running(jobs, job, now);
	if (job->account) {
		job->account->usage.jobs++;
		job->account->in_flight--;
		job->account->seen = jiffies;
	}
	hlist_del(&job->named);
	list_move(&job->node, &jobs->free);
	jobs->nr_free++;
	WRITE_ONCE(jobs->nr_in_flight, jobs->nr_in_flight - 1);
	if (job->ring != GPUBUSY_MAX_RINGS)
		run_first_of_ring(jobs, job->ring, now);
	return job->fence;
}

/* Returns whether the job was known. If it has a fence, the caller must hold a reference to it. */
bool gpubusy_job_ended(struct gpubusy_jobs *jobs, u64 context, u64 seqno)
{
	unsigned long flags;
	struct job *job;

	raw_spin_lock_irqsave(lock_of(jobs), flags);
	job = find(jobs, context, seqno);
	if (job)
		dma_fence_put(end(jobs, job, ktime_get_ns()));
	raw_spin_unlock_irqrestore(lock_of(jobs), flags);
	return job;
}

static bool is_over(const struct job *job, u64 all_over_before_ns)
{
	return job->submit_ns < all_over_before_ns ||
	       (job->fence && test_bit(DMA_FENCE_FLAG_SIGNALED_BIT, &job->fence->flags));
}

/* Credits the bucket's running jobs, until it finds one that is over. Returns whether it did. */
static bool sweep(struct gpubusy_jobs *jobs, struct hlist_head *bucket, u64 all_over_before_ns)
{
	struct dma_fence *fence = NULL;
	struct job *job;
	u64 now;

	raw_spin_lock_irq(lock_of(jobs));
	now = ktime_get_ns();
	hlist_for_each_entry(job, bucket, named) {
		if (is_over(job, all_over_before_ns)) {
			job->flags |= GPUBUSY_JOB_UNSEEN_END;
			fence = end(jobs, job, now);
			break;
		}
		if (job->stage == RUNNING)
			credit(jobs, job, now);
	}
	raw_spin_unlock_irq(lock_of(jobs));
	/* The last put runs the driver's code, which may take sleeping locks on PREEMPT_RT. */
	dma_fence_put(fence);
	return job;
}

static void sweep_all(struct gpubusy_jobs *jobs, u64 all_over_before_ns)
{
	unsigned int i;

	for (i = 0; i < HASH_SIZE(jobs->by_name) && READ_ONCE(jobs->nr_in_flight); i++)
		while (!hlist_empty(&jobs->by_name[i]) &&
		       sweep(jobs, &jobs->by_name[i], all_over_before_ns))
			cond_resched();
}

/* Makes room for more jobs and owners. Falling short only loses jobs, which is counted. */
void gpubusy_jobs_restock(struct gpubusy_jobs *jobs)
{
	unsigned int wanted = min(2 * READ_ONCE(jobs->peak) + SPARE_JOBS, (u32)MAX_JOBS);
	struct chunk *chunk;
	unsigned int i;

	gpubusy_accounts_restock(&jobs->source.gpu->accounts);
	while (jobs->capacity < wanted + RESERVED_JOBS) {
		chunk = kvzalloc(sizeof(*chunk), GFP_KERNEL);
		if (!chunk)
			return;
		list_add(&chunk->node, &jobs->chunks);
		jobs->capacity += CHUNK_JOBS;
		raw_spin_lock_irq(lock_of(jobs));
		for (i = 0; i < CHUNK_JOBS; i++)
			list_add_tail(&chunk->jobs[i].node, &jobs->free);
		jobs->nr_free += CHUNK_JOBS;
		raw_spin_unlock_irq(lock_of(jobs));
	}
}

/* Also ends the jobs whose end went unseen: by their fence, or as submitted before this time. */
void gpubusy_jobs_collect(struct gpubusy_jobs *jobs, u64 all_over_before_ns)
{
	struct gpubusy_gpu *gpu = jobs->source.gpu;
	struct gpubusy_jobs_engine *engine;
	unsigned int i;
	u64 now;

	raw_spin_lock_irq(lock_of(jobs));
	now = ktime_get_ns();
	for (i = 0; i < gpu->nr_engines; i++) {
		engine = advance(jobs, i, now);
		if (jobs->own_engines & BIT(i))
			gpu->meters[i]->pending += engine->busy_ns;
		engine->busy_ns = 0;
	}
	raw_spin_unlock_irq(lock_of(jobs));

	sweep_all(jobs, all_over_before_ns);
	gpubusy_jobs_restock(jobs);
}

int gpubusy_jobs_start(struct gpubusy_jobs *jobs)
{
	INIT_LIST_HEAD(&jobs->chunks);
	INIT_LIST_HEAD(&jobs->free);
	jobs->capacity = 0;
	jobs->nr_free = 0;
	jobs->peak = 0;
	jobs->nr_rings = 0;
	jobs->hash_key[0] = get_random_u64() | 1;
	jobs->hash_key[1] = get_random_u64() | 1;
	gpubusy_jobs_restock(jobs);
	return jobs->capacity < SPARE_JOBS ? -ENOMEM : 0;
}

/* The source's probes must be detached. */
void gpubusy_jobs_stop(struct gpubusy_jobs *jobs)
{
	struct chunk *chunk, *next;

	sweep_all(jobs, U64_MAX);
	list_for_each_entry_safe(chunk, next, &jobs->chunks, node)
		kvfree(chunk);
}

/* Returns the number of the engine of this name, which is added if the GPU has none yet. */
int gpubusy_jobs_add_engine(struct gpubusy_jobs *jobs, const char *name)
{
	struct gpubusy_meter *engine = gpubusy_find_engine(jobs->source.gpu, name);

	if (engine)
		return engine->info.engine;
	engine = gpubusy_add_meter(jobs->source.gpu, GPUBUSY_ENGINE, name, "", true);
	if (IS_ERR(engine))
		return PTR_ERR(engine);
	jobs->own_engines |= BIT(engine->info.engine);
	return engine->info.engine;
}

static bool read_busy_engines(const struct gpubusy_register *reg, u32 *value)
{
	*value = READ_ONCE(((struct gpubusy_jobs *)reg->data)->busy_engines);
	return true;
}

/* Call last in the source's attach, once its engines are added. */
int gpubusy_jobs_attach(struct gpubusy_jobs *jobs, bool upper_bound)
{
	struct gpubusy_gpu *gpu = jobs->source.gpu;
	unsigned long own = jobs->own_engines;
	unsigned int i;
	int reg;

	if (gpu->nr_engines > ARRAY_SIZE(jobs->engines))
		return -ENOSPC;
	gpu->has_jobs = true;
	jobs->source.serves = GPUBUSY_NEED_JOBS;
	if (!own)
		return 0;

	jobs->source.serves |= GPUBUSY_NEED_TOTALS;
	if (own & 1)
		gpu->source_name = upper_bound ? "jobs-upper-bound" : "jobs";
	reg = gpubusy_add_register(gpu, &(struct gpubusy_register){
		.name = "RUNNING_JOBS",
		.read = read_busy_engines,
		.data = jobs,
		.needs = GPUBUSY_NEED_JOBS,
	});
	if (reg < 0)
		return reg;
	for_each_set_bit(i, &own, gpu->nr_engines)
		gpubusy_place_meter(gpu, gpu->meters[i], reg, BIT(i));
	return 0;
}
