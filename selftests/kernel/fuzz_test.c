// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only in the VM: threads that share descriptors make random calls on every interface. The kernel
 * must stay quiet, and answer as documented. $SEED and $ROUNDS change the run.
 */
#include <errno.h>
#include <fcntl.h>
#include <kselftest.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <regex.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "device.h"
#include "module.h"

#define THREADS		3
#define FIRST_FD	100
#define NR_FDS		4
#define ROOM		8192
#define UNTOUCHED	0xa5

struct fuzzer {
	pthread_t thread;
	unsigned int seed, round;
	unsigned char *room;	/* followed by a page that faults */
	atomic_bool done;
};

static struct gpubusy_counter layout[GPUBUSY_MAX_COUNTERS];
static char layout_path[256], totals_path[256], setting_paths[2][256];
static int nr_counters, pmu_type;
static unsigned int rounds;
static regex_t number_format;
static atomic_long faults, records, streams, events, settings;

static void require(const struct fuzzer *fuzzer, bool holds, int line)
{
	if (holds)
		return;
	printf("# round %u fails at line %d, with errno %d\n", fuzzer->round, line, errno);
	faults++;
}

#define REQUIRE(fuzzer, condition)	require(fuzzer, condition, __LINE__)

static bool failed_with(long result, const int *errors)
{
	for (; result < 0 && *errors; errors++)
		if (errno == *errors)
			return true;
	return false;
}

#define FAILED_WITH(result, ...)	failed_with(result, (const int[]){ __VA_ARGS__, 0 })

static __u32 below(struct fuzzer *fuzzer, __u32 limit)
{
	return rand_r(&fuzzer->seed) % limit;
}

/* Mostly small, but of every magnitude, and often next to a power of two. */
static __u32 any_number(struct fuzzer *fuzzer)
{
	__u32 power = 1U << below(fuzzer, below(fuzzer, 2) ? 12 : 32);

	return below(fuzzer, 2) ? below(fuzzer, power) : power + below(fuzzer, 3) - 1;
}

static __u32 rarely(struct fuzzer *fuzzer)
{
	return below(fuzzer, 8) ? 0 : any_number(fuzzer);
}

static int any_fd(struct fuzzer *fuzzer)
{
	return FIRST_FD + below(fuzzer, NR_FDS);
}

/* Somewhere in the room, perhaps with the fault close behind; or nowhere. */
static unsigned char *any_address(struct fuzzer *fuzzer)
{
	memset(fuzzer->room, UNTOUCHED, ROOM);
	switch (below(fuzzer, 12)) {
	case 0:
		return NULL;
	case 1:
		return MAP_FAILED;
	case 2:
	case 3:
		return fuzzer->room + ROOM - below(fuzzer, 300);
	default:
		return fuzzer->room + below(fuzzer, 16);
	}
}

static size_t room_at(const struct fuzzer *fuzzer, const unsigned char *at)
{
	size_t offset = (uintptr_t)at - (uintptr_t)fuzzer->room;

	return offset < ROOM ? ROOM - offset : 0;
}

static bool untouched_after(const struct fuzzer *fuzzer, const unsigned char *at, size_t size)
{
	for (; size < room_at(fuzzer, at); size++)
		if (at[size] != UNTOUCHED)
			return false;
	return true;
}

/* The old file is released, perhaps under another thread's call. */
static void reopen(struct fuzzer *fuzzer)
{
	int fd = open_device(below(fuzzer, 3) ? O_NONBLOCK : 0);

	REQUIRE(fuzzer, dup2(fd, any_fd(fuzzer)) >= 0);
	close(fd);
}

static void start(struct fuzzer *fuzzer)
{
	struct gpubusy_stream config = {
		.flags = below(fuzzer, 4) | rarely(fuzzer),
		.sample_hz = below(fuzzer, 4) ? any_number(fuzzer) : 0,
		.engines = rarely(fuzzer),
		.registers = below(fuzzer, 2) ? any_number(fuzzer) : 0,
		.wakeup_bytes = rarely(fuzzer),
		.wakeup_ms = rarely(fuzzer),
		.pad = { 0, rarely(fuzzer) },
	};
	int result = ioctl(any_fd(fuzzer), GPUBUSY_IOC_START, &config);

	streams += !result;
	REQUIRE(fuzzer, !result || FAILED_WITH(result, EINVAL, EBUSY, EOPNOTSUPP, ENOMEM));
}

static void call_any_ioctl(struct fuzzer *fuzzer)
{
	unsigned int command = _IOC(below(fuzzer, 4), GPUBUSY_IOCTL_TYPE, below(fuzzer, 3),
				    below(fuzzer, 2) ? 32 : any_number(fuzzer) & _IOC_SIZEMASK);
	int result = ioctl(any_fd(fuzzer), command, any_address(fuzzer));

	/* The room's filling is no valid argument. */
	REQUIRE(fuzzer, FAILED_WITH(result, EINVAL, ENOTTY, EFAULT));
	REQUIRE(fuzzer, untouched_after(fuzzer, fuzzer->room, 0));
}

static void list_clients(struct fuzzer *fuzzer)
{
	unsigned char *to = any_address(fuzzer);
	__u32 room = below(fuzzer, 2) ? below(fuzzer, 3) : any_number(fuzzer);
	struct gpubusy_clients query = { .clients = (uintptr_t)to, .count = room };
	int result = ioctl(any_fd(fuzzer), GPUBUSY_IOC_CLIENTS, &query);
	size_t size = (query.count < room ? query.count : room) * sizeof(struct gpubusy_client);

	REQUIRE(fuzzer, !result || FAILED_WITH(result, EFAULT, EINTR));
	REQUIRE(fuzzer, result || size <= room_at(fuzzer, to));
	REQUIRE(fuzzer, untouched_after(fuzzer, to, size));
}

static void read_stream(struct fuzzer *fuzzer)
{
	unsigned char *to = any_address(fuzzer);
	size_t room = any_number(fuzzer);
	ssize_t size = read(any_fd(fuzzer), to, room), at;
	struct gpubusy_record record;

	REQUIRE(fuzzer, untouched_after(fuzzer, to, room));
	REQUIRE(fuzzer, size > 0 || FAILED_WITH(size, EINVAL, EAGAIN, EFAULT, EINTR));
	for (at = 0; to && at < size; at += record.size ?: size, records++) {
		memcpy(&record, to + at, sizeof(record));
		REQUIRE(fuzzer, record.size >= sizeof(record) && !(record.size % 8));
		REQUIRE(fuzzer, record.type && record.type <= GPUBUSY_RECORD_TOTALS);
		REQUIRE(fuzzer, record.time_ns && record.time_ns <= (__u64)now_ns());
	}
	REQUIRE(fuzzer, size < 0 || at == size);
}

static void misuse(struct fuzzer *fuzzer)
{
	int fd = any_fd(fuzzer);

	poll_events(fd, below(fuzzer, 3));
	REQUIRE(fuzzer, FAILED_WITH(lseek(fd, any_number(fuzzer), SEEK_SET), ESPIPE));
	REQUIRE(fuzzer, FAILED_WITH(write(fd, "x", 1), EBADF));
	REQUIRE(fuzzer, mmap(NULL, ROOM, PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED);
}

static void read_binary_file(struct fuzzer *fuzzer)
{
	bool is_layout = below(fuzzer, 2);
	int fd = open(is_layout ? layout_path : totals_path, O_RDONLY | O_NONBLOCK);
	off_t offset = any_number(fuzzer);
	ssize_t size = pread(fd, fuzzer->room, any_number(fuzzer) % ROOM, offset);

	REQUIRE(fuzzer, size >= 0 || FAILED_WITH(size, EINTR));
	if (is_layout && size > 0)
		REQUIRE(fuzzer, offset + size <= nr_counters * (off_t)sizeof(*layout) &&
			!memcmp(fuzzer->room, (char *)layout + offset, size));
	close(fd);
}

/* Both settings take 100 to 10000 in decimal, and the window only in steps of 100. */
static void write_setting(struct fuzzer *fuzzer)
{
	static const char *const pieces[] = {
		"", "", "", "", "\n", "\r\n", "0", "00", "+", "-", " ", "0x", ".0", "\xef\xbb\xbf",
		"4294967296",
	};
	bool is_window = below(fuzzer, 2), valid;
	unsigned long long value;
	char text[64];

	snprintf(text, sizeof(text), "%s%u%s", pieces[below(fuzzer, ARRAY_SIZE(pieces))],
		 below(fuzzer, 2) ? any_number(fuzzer) : below(fuzzer, 12) * 100,
		 pieces[below(fuzzer, ARRAY_SIZE(pieces))]);
	value = strtoull(text, NULL, 10);
	valid = !regexec(&number_format, text, 0, NULL, 0) && value >= 100 && value <= 10000 &&
		!(is_window && value % 100);
	settings += valid;
	REQUIRE(fuzzer, write_text(setting_paths[is_window], text) == (valid ? 0 : -EINVAL));
}

static void count_event(struct fuzzer *fuzzer)
{
	struct perf_event_attr attr = {
		.type = pmu_type,
		.size = sizeof(attr),
		.config = below(fuzzer, 40) | (__u64)rarely(fuzzer) << 16,
		.sample_period = rarely(fuzzer),
	};
	int fd = syscall(SYS_perf_event_open, &attr, below(fuzzer, 8) ? -1 : 0, 0, -1, 0);
	__u64 count;

	REQUIRE(fuzzer, fd >= 0 || FAILED_WITH(fd, EINVAL, ENODEV, EOPNOTSUPP, EINTR));
	if (fd < 0)
		return;
	events++;
	REQUIRE(fuzzer, read(fd, &count, sizeof(count)) == sizeof(count) && count < 60000 * MS);
	close(fd);
}

static void *fuzz(void *argument)
{
	static void (*const actions[])(struct fuzzer *) = {
		reopen, start, start, start, call_any_ioctl, list_clients, read_stream, read_stream,
		read_stream, read_stream, misuse, read_binary_file, write_setting, count_event,
	};
	struct fuzzer *fuzzer = argument;

	for (; fuzzer->round < rounds && faults < 10; fuzzer->round++)
		actions[below(fuzzer, ARRAY_SIZE(actions))](fuzzer);
	fuzzer->done = true;
	return NULL;
}

static void interrupt(int signal)
{
}

static void run_fuzzers(unsigned int seed)
{
	struct fuzzer fuzzers[THREADS] = { 0 }, *fuzzer;
	bool running = true;

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	for (fuzzer = fuzzers; fuzzer < fuzzers + THREADS; fuzzer++) {
		fuzzer->seed = seed++;
		fuzzer->room = mmap(NULL, 2UL * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		mprotect(fuzzer->room, ROOM, PROT_READ | PROT_WRITE);
		pthread_create(&fuzzer->thread, NULL, fuzz, fuzzer);
	}
	/* Signals end the reads that would block for good. */
	for (; running; sleep_ms(20)) {
		running = false;
		for (fuzzer = fuzzers; fuzzer < fuzzers + THREADS; fuzzer++)
			running |= !fuzzer->done && !pthread_kill(fuzzer->thread, SIGUSR1);
	}
	for (fuzzer = fuzzers; fuzzer < fuzzers + THREADS; fuzzer++)
		pthread_join(fuzzer->thread, NULL);
}

int main(void)
{
	require_vm();
	rounds = atoi(getenv("ROUNDS") ?: "1000");
	nr_counters = read_layout(layout);
	pmu_type = read_number("/sys/bus/event_source/devices/gpubusy/type");
	snprintf(layout_path, sizeof(layout_path), "%s", gpu_path("layout"));
	snprintf(totals_path, sizeof(totals_path), "%s", gpu_path("totals"));
	snprintf(setting_paths[0], sizeof(*setting_paths), "%s", gpu_path("sample_hz"));
	snprintf(setting_paths[1], sizeof(*setting_paths), "%s", gpu_path("window_ms"));
	regcomp(&number_format, "^\\+?[0-9]+\n?$", REG_EXTENDED | REG_NOSUB);
	for (int i = 0; i < NR_FDS; i++) {
		int fd = open_device(O_NONBLOCK);

		dup2(fd, FIRST_FD + i);
		close(fd);
	}

	run_fuzzers(atoi(getenv("SEED") ?: "2027"));
	write_text(setting_paths[0], "1000");
	write_text(setting_paths[1], "1000");
	ksft_print_header();
	ksft_set_plan(2);
	ksft_test_result(!faults, "random calls are answered as documented\n");
	ksft_test_result(streams && records && events && settings,
			 "they reached %ld streams, %ld records, %ld events and %ld settings\n", streams,
			 records, events, settings);
	ksft_finished();
}
