// SPDX-License-Identifier: GPL-2.0-only
/* Turns readings, jobs and ticks into one reader's records, and wakes it at its mark. */
#include <linux/irq_work.h>
#include <linux/pid_namespace.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "buffer.h"
#include "stream.h"

static_assert(sizeof(struct gpubusy_record) == 16);
static_assert(offsetof(struct gpubusy_record, time_ns) == 0);
static_assert(sizeof(struct gpubusy_job) == 80);
static_assert(GPUBUSY_ACTIVE == 0);

/* Beyond its mark, a buffer has room for this long a stall of the reader... */
#define SLACK_MS		500
/* ...at this many jobs a second. */
#define EXPECTED_JOB_HZ		10000

#define SAMPLE_WORDS(nr_registers) \
	DIV_ROUND_UP(offsetof(struct gpubusy_sample, registers) + sizeof(u32) * (nr_registers), \
		     sizeof(u64))

/**
 * struct gpubusy_reader - a started stream
 * @listener: its place in the watch and the sampler
 * @gpu: kept by the open file
 * @config: what it asked for
 * @pid_ns: in which it is told of processes
 * @buffer: its records
 * @sample_words: the size of its samples, in 64-bit words
 * @state: the last that it was told; written by the tap, or if it has none by the tick
 * @period_ns: the last that it was told; written by the tap
 * @has_lost: one of the three counts that follow may be above zero
 * @lost_samples: not yet told
 * @lost_jobs: not yet told
 * @lost_others: not yet told
 * @pending: bytes in @buffer
 * @mark: at which @pending wakes it
 * @urgent: whatever is pending should be read, however little
 * @deadline: for &gpubusy_stream.wakeup_ms, in jiffies
 * @wake_work: probes may not take a wait queue's lock on PREEMPT_RT
 * @wait: for is_ready()
 * @read_lock: one read() at a time
 */
struct gpubusy_reader {
	struct gpubusy_listener listener;
	struct gpubusy_gpu *gpu;
	struct gpubusy_stream config;
	struct pid_namespace *pid_ns;
	struct gpubusy_buffer buffer;
	unsigned int sample_words;
	enum gpubusy_state state;
	u32 period_ns;

	bool has_lost;
	atomic64_t lost_samples, lost_jobs, lost_others;

	atomic_t pending;
	int mark;
	bool urgent;
	unsigned long deadline;
	struct irq_work wake_work;
	wait_queue_head_t wait;
	struct mutex read_lock;
};

static struct gpubusy_reader *to_reader(struct gpubusy_listener *listener)
{
	return container_of(listener, struct gpubusy_reader, listener);
}

static void wake_from_work(struct irq_work *work)
{
	wake_up_interruptible_poll(&container_of(work, struct gpubusy_reader, wake_work)->wait,
				   EPOLLIN | EPOLLRDNORM);
}

static bool is_ready(const struct gpubusy_reader *reader)
{
	return atomic_read(&reader->pending) >= (READ_ONCE(reader->urgent) ? 1 : reader->mark);
}

static void wake_early(struct gpubusy_reader *reader)
{
	WRITE_ONCE(reader->urgent, true);
	irq_work_queue(&reader->wake_work);
}

/* Everything from here to on_tick() runs with interrupts off. */
static void count_pending(struct gpubusy_reader *reader, int size)
{
	int pending = atomic_add_return(size, &reader->pending);

	if (unlikely(pending >= reader->mark) && pending - size < reader->mark)
		irq_work_queue(&reader->wake_work);
}

static bool put(struct gpubusy_reader *reader, const struct gpubusy_record *record)
{
	if (!gpubusy_buffer_put(&reader->buffer, record))
		return false;
	count_pending(reader, record->size);
	return true;
}

static void count_loss(struct gpubusy_reader *reader, atomic64_t *lost, u64 count)
{
	atomic64_add(count, lost);
	/* Pairs with tell_losses(): it sees the count, or leaves the flag set. */
	smp_mb__after_atomic();
	WRITE_ONCE(reader->has_lost, true);
}

static noinline bool tell_losses(struct gpubusy_reader *reader, u64 now)
{
	struct gpubusy_lost lost = {
		.header = { .time_ns = now, .size = sizeof(lost), .type = GPUBUSY_RECORD_LOST },
	};

	WRITE_ONCE(reader->has_lost, false);
	lost.samples = atomic64_xchg(&reader->lost_samples, 0);
	lost.jobs = atomic64_xchg(&reader->lost_jobs, 0);
	lost.header.value = atomic64_xchg(&reader->lost_others, 0);
	if (!(lost.samples || lost.jobs || lost.header.value) || put(reader, &lost.header))
		return true;
	count_loss(reader, &reader->lost_samples, lost.samples);
	count_loss(reader, &reader->lost_jobs, lost.jobs);
	count_loss(reader, &reader->lost_others, lost.header.value);
	return false;
}

/* Nothing follows a gap until the gap has been told. */
static bool put_after_losses(struct gpubusy_reader *reader, const struct gpubusy_record *record)
{
	return (likely(!READ_ONCE(reader->has_lost)) || tell_losses(reader, record->time_ns)) &&
	       put(reader, record);
}

static void deliver(struct gpubusy_reader *reader, const struct gpubusy_record *record,
		    atomic64_t *lost)
{
	if (likely(put_after_losses(reader, record)))
		return;
	count_loss(reader, lost, 1);
	atomic64_inc(&reader->gpu->dropped);
}

/* No further record may come to carry the news. */
static void tell_losses_unprompted(struct gpubusy_reader *reader, u64 now)
{
	if (READ_ONCE(reader->has_lost) && !is_ready(reader))
		tell_losses(reader, now);
}

/* A change that finds no room is not lost: the caller tries again while it still holds. */
static bool tell_change(struct gpubusy_reader *reader, u8 type, u32 value, u64 now)
{
	struct gpubusy_record record = {
		.time_ns = now, .size = sizeof(record), .type = type, .value = value,
	};

	return put_after_losses(reader, &record);
}

static void follow_state(struct gpubusy_reader *reader, enum gpubusy_state state, u64 now)
{
	if (likely(state == reader->state) || !tell_change(reader, GPUBUSY_RECORD_STATE, state, now))
		return;
	reader->state = state;
	wake_early(reader);
}

/* The budget moves all the time: tell of the asked rate at once, and else of steps of a quarter. */
static void follow_rate(struct gpubusy_reader *reader, u32 period_ns, u64 now)
{
	u32 asked_ns = reader->listener.tap.period_ns, told_ns = reader->period_ns;
	u32 hz = period_ns == asked_ns ? reader->config.sample_hz : NSEC_PER_SEC / period_ns;

	if (period_ns != asked_ns && told_ns != asked_ns &&
	    max(period_ns, told_ns) - min(period_ns, told_ns) < told_ns / 4)
		return;
	if (tell_change(reader, GPUBUSY_RECORD_RATE, hz, now))
		reader->period_ns = period_ns;
}

static __always_inline void compose(const struct gpubusy_reader *reader,
				    const struct gpubusy_reading *reading, u32 weight_ns, u64 *words,
				    unsigned int nr_words)
{
	const struct gpubusy_sampler *sampler = container_of(reading, typeof(*sampler), reading);
	struct gpubusy_sample *sample = (struct gpubusy_sample *)words;
	u32 selected, *value = sample->registers;

	/* It may end in padding. */
	words[nr_words - 1] = 0;
	sample->header = (struct gpubusy_record){
		.time_ns = reading->time_ns,
		.size = nr_words * sizeof(u64),
		.type = GPUBUSY_RECORD_SAMPLE,
		.flags = READ_ONCE(sampler->sample_flags),
		.value = weight_ns,
	};
	sample->engines = reading->engines & reader->config.engines;
	for (selected = reader->config.registers; selected; selected &= selected - 1)
		*value++ = reading->values[__ffs(selected)];
}

static noinline void on_any_reading(struct gpubusy_tap *tap, const struct gpubusy_reading *reading,
				    u64 weight_ns)
{
	struct gpubusy_reader *reader = container_of(tap, struct gpubusy_reader, listener.tap);
	u64 words[SAMPLE_WORDS(GPUBUSY_MAX_REGISTERS)];

	gpubusy_buffer_follow_sampler(&reader->buffer);
	follow_state(reader, reading->state, reading->time_ns);
	if (reading->state != GPUBUSY_ACTIVE) {
		tell_losses_unprompted(reader, reading->time_ns);
		return;
	}
	if (tap->granted_ns != reader->period_ns)
		follow_rate(reader, tap->granted_ns, reading->time_ns);
	compose(reader, reading, min_t(u64, weight_ns, U32_MAX), words, reader->sample_words);
	deliver(reader, (struct gpubusy_record *)words, &reader->lost_samples);
}

/* Nearly always there is nothing to tell but the sample, which is then written in place. */
static void on_reading(struct gpubusy_tap *tap, const struct gpubusy_reading *reading,
		       u64 weight_ns)
{
	struct gpubusy_reader *reader = container_of(tap, struct gpubusy_reader, listener.tap);
	unsigned int nr_words = reader->sample_words;
	u64 *words;

	if (unlikely((reading->state | reader->state) != GPUBUSY_ACTIVE) ||
	    unlikely(tap->granted_ns != reader->period_ns) || unlikely(weight_ns > U32_MAX) ||
	    unlikely(READ_ONCE(reader->has_lost)))
		return on_any_reading(tap, reading, weight_ns);
	words = gpubusy_buffer_reserve_sample(&reader->buffer, nr_words);
	if (unlikely(!words))
		return on_any_reading(tap, reading, weight_ns);
	compose(reader, reading, weight_ns, words, nr_words);
	gpubusy_buffer_commit_sample(&reader->buffer, nr_words);
	count_pending(reader, nr_words * sizeof(u64));
}

static void on_job(struct gpubusy_listener *listener, struct gpubusy_job *job, struct pid *pid)
{
	struct gpubusy_reader *reader = to_reader(listener);

	if (!job) {
		count_loss(reader, &reader->lost_jobs, 1);
		return;
	}
	job->pid = pid_nr_ns(pid, reader->pid_ns);
	deliver(reader, &job->header, &reader->lost_jobs);
}

static void on_tick(struct gpubusy_listener *listener)
{
	struct gpubusy_reader *reader = to_reader(listener);
	struct gpubusy_gpu *gpu = reader->gpu;

	local_irq_disable();
	if (!reader->config.sample_hz)
		follow_state(reader, gpu->watch.state, gpu->watch.last_ns);
	if (reader->config.flags & GPUBUSY_STREAM_TOTALS)
		deliver(reader, &gpu->figures.record->header, &reader->lost_others);
	tell_losses_unprompted(reader, ktime_get_ns());
	local_irq_enable();

	if (reader->config.wakeup_ms && atomic_read(&reader->pending) > 0 &&
	    time_after_eq(jiffies, READ_ONCE(reader->deadline)))
		wake_early(reader);
}

static void on_hang_up(struct gpubusy_listener *listener)
{
	wake_up_all(&to_reader(listener)->wait);
}

static void rearm(struct gpubusy_reader *reader)
{
	WRITE_ONCE(reader->deadline, jiffies + msecs_to_jiffies(reader->config.wakeup_ms));
	/* Either this read finds an urgent record, or its writer sets the flag again. */
	smp_store_mb(reader->urgent, false);
}

static ssize_t drain(struct gpubusy_reader *reader, char __user *to, size_t room)
{
	bool drained;
	ssize_t done;

	if (mutex_lock_interruptible(&reader->read_lock))
		return -ERESTARTSYS;
	rearm(reader);
	done = gpubusy_buffer_read(&reader->buffer, to, room, &drained);
	if (done > 0)
		atomic_sub(done, &reader->pending);
	if (!drained)
		wake_early(reader);
	mutex_unlock(&reader->read_lock);
	return done;
}

/* What was recorded before the GPU went can still be read. */
ssize_t gpubusy_reader_read(struct gpubusy_reader *reader, char __user *to, size_t room,
			    bool may_block)
{
	ssize_t done;
	bool gone;

	if (room < sizeof(struct gpubusy_record))
		return -EINVAL;
	do {
		if (may_block && wait_event_interruptible(reader->wait, is_ready(reader) ||
							  READ_ONCE(reader->gpu->gone)))
			return -ERESTARTSYS;
		gone = READ_ONCE(reader->gpu->gone);
		done = drain(reader, to, room);
	} while (!done && !gone && may_block);
	return done ?: gone ? -ENODEV : -EAGAIN;
}

__poll_t gpubusy_reader_poll(struct gpubusy_reader *reader, struct file *file, poll_table *table)
{
	__poll_t events = 0;

	poll_wait(file, &reader->wait, table);
	if (READ_ONCE(reader->gpu->gone))
		events = EPOLLHUP | EPOLLERR;
	if (events ? atomic_read(&reader->pending) > 0 : is_ready(reader))
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}

static size_t wanted_bytes(const struct gpubusy_reader *reader)
{
	const struct gpubusy_stream *config = &reader->config;
	size_t per_second = config->sample_hz * reader->sample_words * sizeof(u64);

	if (config->flags & GPUBUSY_STREAM_JOBS)
		per_second += EXPECTED_JOB_HZ * sizeof(struct gpubusy_job);
	if (config->flags & GPUBUSY_STREAM_TOTALS)
		per_second += reader->gpu->figures.record->header.size * MSEC_PER_SEC / GPUBUSY_TICK_MS;
	return config->wakeup_bytes +
	       max_t(size_t, config->wakeup_bytes, per_second / MSEC_PER_SEC * SLACK_MS);
}

static void set_up_listener(struct gpubusy_reader *reader)
{
	struct gpubusy_listener *listener = &reader->listener;
	const struct gpubusy_stream *config = &reader->config;
	unsigned long reads = gpubusy_stream_reads(reader->gpu, config);
	unsigned int i;

	listener->tick = on_tick;
	listener->hang_up = on_hang_up;
	if (config->flags & GPUBUSY_STREAM_TOTALS)
		listener->needs |= GPUBUSY_NEED_TOTALS;
	if (config->flags & GPUBUSY_STREAM_JOBS) {
		listener->needs |= GPUBUSY_NEED_JOBS;
		listener->job = on_job;
	}
	if (!config->sample_hz || config->wakeup_ms)
		listener->needs |= GPUBUSY_NEED_TICK;
	if (!config->sample_hz)
		return;
	reader->sample_words = SAMPLE_WORDS(hweight32(config->registers));
	listener->tap.take = on_reading;
	listener->tap.period_ns = DIV_ROUND_CLOSEST(NSEC_PER_SEC, config->sample_hz);
	listener->tap.registers = reads;
	reader->period_ns = listener->tap.period_ns;
	for_each_set_bit(i, &reads, GPUBUSY_MAX_REGISTERS)
		listener->needs |= reader->gpu->sampler.registers[i].needs;
}

static int join(struct gpubusy_reader *reader)
{
	struct gpubusy_gpu *gpu = reader->gpu;
	enum gpubusy_state state;
	int err;

	if (gpu->gone)
		return -ENODEV;
	if (gpu->nr_streams == GPUBUSY_MAX_READERS)
		return -EMFILE;

	state = gpubusy_power_state(gpu);
	reader->state = GPUBUSY_UNSUPPORTED;
	local_irq_disable();
	follow_state(reader, state, ktime_get_ns());
	local_irq_enable();

	err = gpubusy_watch_add(gpu, &reader->listener);
	gpu->nr_streams += !err;
	return err;
}

static void free_reader(struct gpubusy_reader *reader)
{
	/* Job probes walk the listeners under RCU. */
	if (reader->gpu->has_jobs)
		synchronize_rcu();
	irq_work_sync(&reader->wake_work);
	gpubusy_buffer_free(&reader->buffer);
	put_pid_ns(reader->pid_ns);
	mutex_destroy(&reader->read_lock);
	kfree(reader);
}

struct gpubusy_reader *gpubusy_reader_start(struct gpubusy_gpu *gpu,
					    const struct gpubusy_stream *config)
{
	struct gpubusy_reader *reader = kzalloc(sizeof(*reader), GFP_KERNEL_ACCOUNT);
	int err;

	if (!reader)
		return ERR_PTR(-ENOMEM);
	reader->gpu = gpu;
	reader->config = *config;
	reader->pid_ns = get_pid_ns(task_active_pid_ns(current));
	init_irq_work(&reader->wake_work, wake_from_work);
	init_waitqueue_head(&reader->wait);
	mutex_init(&reader->read_lock);
	set_up_listener(reader);
	rearm(reader);

	err = gpubusy_buffer_alloc(&reader->buffer, wanted_bytes(reader));
	if (!err) {
		reader->mark = clamp_t(u32, config->wakeup_bytes, 1,
				       reader->buffer.size * sizeof(u64) / 2);
		mutex_lock(&gpu->lock);
		err = join(reader);
		mutex_unlock(&gpu->lock);
	}
	if (!err)
		return reader;
	free_reader(reader);
	return ERR_PTR(err);
}

void gpubusy_reader_stop(struct gpubusy_reader *reader)
{
	struct gpubusy_gpu *gpu = reader->gpu;

	mutex_lock(&gpu->lock);
	gpubusy_watch_remove(gpu, &reader->listener);
	gpu->nr_streams--;
	mutex_unlock(&gpu->lock);
	free_reader(reader);
}
