// SPDX-License-Identifier: GPL-2.0-only
/* Harmless: for root, on any GPU that can be sampled, is awake, and has no other stream. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "device.h"

#define STREAM(...)	((struct gpubusy_stream){ __VA_ARGS__ })
#define SAMPLE_SIZE	24

static struct gpubusy_counter layout[GPUBUSY_MAX_COUNTERS];

static void expect_sound(struct __test_metadata *_metadata, const struct seen *seen)
{
	EXPECT_EQ(0, seen->malformed);
	EXPECT_EQ(0, seen->out_of_order);
	EXPECT_EQ(0, seen->wrong_weights);
}

TEST(begins_with_the_state_and_then_blocks_for_samples)
{
	int fd = start_stream(STREAM(.sample_hz = 20), 0);
	struct gpubusy_record first;
	struct seen seen = { 0 };

	ASSERT_GE(fd, 0);
	ASSERT_EQ(sizeof(first), read(fd, &first, sizeof(first)));
	EXPECT_EQ(GPUBUSY_RECORD_STATE, first.type);
	EXPECT_EQ(GPUBUSY_ACTIVE, first.value);
	while (seen.samples < 3)
		ASSERT_GT(read_records(fd, &seen), 0);
	EXPECT_LE(seen.last_ns, (__u64)now_ns());
	EXPECT_GT(seen.first_ns, first.time_ns);
	expect_sound(_metadata, &seen);
}

TEST(each_reader_has_its_own_rate_and_selection)
{
	const int fds[] = {
		start_stream(STREAM(.sample_hz = 40, .engines = 1), O_NONBLOCK),
		start_stream(STREAM(.sample_hz = 160, .registers = 3), O_NONBLOCK),
		start_stream(STREAM(.flags = GPUBUSY_STREAM_TOTALS), O_NONBLOCK),
	};
	struct seen seen[3] = { 0 };

	follow(fds, seen, 3, 1500);
	for (int i = 0; i < 2; i++) {
		long long period_ns = seen[i].weight_ns / (seen[i].samples ?: 1);
		long long asked_ns = 1000 * MS / (i ? 160 : 40);

		expect_sound(_metadata, &seen[i]);
		EXPECT_GT(period_ns, asked_ns * 3 / 4);
		EXPECT_LT(period_ns, asked_ns * 2);
		EXPECT_EQ(0, seen[i].totals);
	}
	EXPECT_EQ(SAMPLE_SIZE, seen[0].sample_size);
	EXPECT_EQ(SAMPLE_SIZE + 8, seen[1].sample_size);
	EXPECT_EQ(0, seen[2].samples);
	EXPECT_GE(seen[2].totals, 5);
}

TEST(poll_waits_for_the_mark_but_a_non_blocking_read_does_not)
{
	int fd = start_stream(STREAM(.sample_hz = 20, .wakeup_bytes = 20 * SAMPLE_SIZE), O_NONBLOCK);
	struct seen seen = { 0 };

	ASSERT_GT(read_records(fd, &seen), 0);
	ASSERT_EQ(POLLIN, poll_events(fd, 10000));
	EXPECT_GE(read_records(fd, &seen), 20 * SAMPLE_SIZE);
	sleep_ms(200);
	EXPECT_EQ(0, poll_events(fd, 0));
	EXPECT_GE(read_records(fd, &seen), SAMPLE_SIZE);
}

TEST(a_deadline_ends_the_wait_below_the_mark)
{
	int fd = start_stream(STREAM(.sample_hz = 20, .wakeup_bytes = GPUBUSY_MAX_WAKEUP,
				     .wakeup_ms = 300), 0);
	struct seen seen = { 0 };

	ASSERT_GT(read_records(fd, &seen), 0);
	ASSERT_EQ(POLLIN, poll_events(fd, 10000));
	EXPECT_GE(read_records(fd, &seen), 3 * SAMPLE_SIZE);
}

TEST(a_read_takes_whole_records_and_a_failed_one_loses_none)
{
	int fd = open_device(O_NONBLOCK);
	struct seen seen = { 0 };
	char room[64];

	EXPECT_EQ(-EINVAL, read_records(fd, &seen));
	EXPECT_EQ(POLLERR, poll_events(fd, 0));
	ASSERT_EQ(0, ioctl(fd, GPUBUSY_IOC_START, &STREAM(.sample_hz = 1)));
	ASSERT_EQ(-1, read(fd, room, 15));
	EXPECT_EQ(EINVAL, errno);
	ASSERT_EQ(sizeof(struct gpubusy_record), read(fd, room, 23));
	EXPECT_EQ(-EAGAIN, read_records(fd, &seen));

	ASSERT_EQ(POLLIN, poll_events(fd, 10000));
	ASSERT_EQ(-1, read(fd, room, SAMPLE_SIZE - 1));
	EXPECT_EQ(EINVAL, errno);
	ASSERT_EQ(-1, read(fd, mmap(NULL, 64, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 64));
	EXPECT_EQ(EFAULT, errno);
	EXPECT_EQ(SAMPLE_SIZE, read(fd, room, 2 * SAMPLE_SIZE - 1));
}

static __u64 from_ns, until_ns;
static long in_span;

static void count_in_span(const struct gpubusy_record *record)
{
	in_span += record->type == GPUBUSY_RECORD_SAMPLE && record->time_ns >= from_ns &&
		   record->time_ns <= until_ns;
}

/* Readers of one rate get the same samples, so one that has room for all is the truth. */
TEST(a_slow_reader_alone_loses_samples_and_is_told_how_many)
{
	int roomy = start_stream(STREAM(.sample_hz = 1000, .engines = 1, .wakeup_bytes = 1 << 20),
				 O_NONBLOCK);
	int slow = start_stream(STREAM(.sample_hz = 1000, .engines = 1), O_NONBLOCK);
	struct seen all = { .on_record = count_in_span }, some = { 0 };

	for (int ms = 1000; !some.lost_samples; ms += 1000) {
		sleep_ms(ms);
		follow(&slow, &some, 1, 200);
	}
	from_ns = some.first_ns;
	until_ns = some.last_ns;
	ASSERT_GT(read_records(roomy, &all), 0);
	EXPECT_EQ(0, all.lost_samples);
	EXPECT_EQ(in_span, some.samples + some.lost_samples);
	expect_sound(_metadata, &some);
	expect_sound(_metadata, &all);
}

static __u32 pick(const __u32 *values, int nr)
{
	/* The first is harmless, and the likeliest, so that most requests have one fault at most. */
	return values[random() % 3 ? 0 : random() % nr];
}

#define PICK(...)	pick((__u32[]){ __VA_ARGS__ }, sizeof((__u32[]){ __VA_ARGS__ }) / 4)

TEST(a_request_is_refused_exactly_if_the_header_forbids_it)
{
	int nr = read_layout(layout), accepted = 0;
	__u32 engines = 0, registers = 0;

	for (int i = 0; i < nr; i++) {
		if (!(layout[i].flags & GPUBUSY_COUNTER_SAMPLED))
			continue;
		registers |= 1U << layout[i].reg;
		engines |= layout[i].kind == GPUBUSY_ENGINE ? 1U << i : 0;
	}
	srandom(2027);
	for (int round = 0; round < 120; round++) {
		struct gpubusy_stream config = {
			.flags = PICK(0, GPUBUSY_STREAM_TOTALS, 4, 1U << 31),
			.sample_hz = PICK(10, 0, 1, GPUBUSY_MAX_SAMPLE_HZ + 1, ~0U),
			.engines = PICK(0, 1, engines, engines + 1, ~0U),
			.registers = PICK(0, 1, registers + 1, ~0U),
			.wakeup_bytes = PICK(0, 1, GPUBUSY_MAX_WAKEUP, GPUBUSY_MAX_WAKEUP + 1, ~0U),
			.wakeup_ms = PICK(0, 1, ~0U),
			.pad = { PICK(0, 0, 1), PICK(0, 0, 1U << 31) },
		};
		bool valid = config.flags <= GPUBUSY_STREAM_TOTALS && !config.pad[0] && !config.pad[1] &&
			     config.sample_hz <= GPUBUSY_MAX_SAMPLE_HZ &&
			     config.wakeup_bytes <= GPUBUSY_MAX_WAKEUP &&
			     !(config.engines & ~engines) && !(config.registers & ~registers) &&
			     (config.sample_hz || (config.flags && !config.engines && !config.registers));
		int fd = start_stream(config, 0);

		ASSERT_EQ(valid ? 0 : -EINVAL, fd < 0 ? fd : close(fd))
			TH_LOG("round %d", round);
		accepted += valid;
	}
	EXPECT_GT(accepted, 10);
}

TEST(ioctls_of_another_size_or_number_and_a_second_start_are_refused)
{
	struct gpubusy_stream config[2] = { { .sample_hz = 1 } };
	int fd = open_device(0);

	ASSERT_EQ(-1, ioctl(fd, _IOW(GPUBUSY_IOCTL_TYPE, 0, config), config));
	EXPECT_EQ(EINVAL, errno);
	ASSERT_EQ(-1, ioctl(fd, _IO(GPUBUSY_IOCTL_TYPE, 99)));
	EXPECT_EQ(ENOTTY, errno);
	ASSERT_EQ(-1, ioctl(fd, GPUBUSY_IOC_START, NULL));
	EXPECT_EQ(EFAULT, errno);
	ASSERT_EQ(-1, ioctl(fd, GPUBUSY_IOC_CLIENTS, &(struct gpubusy_clients){ .pad = 1 }));
	EXPECT_EQ(EINVAL, errno);
	ASSERT_EQ(0, ioctl(fd, GPUBUSY_IOC_START, config));
	ASSERT_EQ(-1, ioctl(fd, GPUBUSY_IOC_START, config));
	EXPECT_EQ(EBUSY, errno);
}

TEST(readers_are_capped)
{
	int fd = -1;

	for (int i = 0; i < GPUBUSY_MAX_READERS; i++) {
		fd = start_stream(STREAM(.sample_hz = 1), 0);
		ASSERT_GE(fd, 0);
	}
	EXPECT_EQ(-EMFILE, start_stream(STREAM(.sample_hz = 1), 0));
	close(fd);
	EXPECT_GE(start_stream(STREAM(.sample_hz = 1), 0), 0);
}

TEST(the_node_alone_does_not_give_the_stream)
{
	int fd = open_device(0);

	ASSERT_EQ(1, read_number("/proc/sys/dev/gpubusy/stream_paranoid"));
	ASSERT_EQ(0, become_nobody());
	ASSERT_EQ(-1, ioctl(fd, GPUBUSY_IOC_START, &STREAM(.sample_hz = 1)));
	EXPECT_EQ(EACCES, errno);
}

TEST_HARNESS_MAIN
