// SPDX-License-Identifier: GPL-2.0-only
/* Only in the VM, on the Bonaire model with two CPUs: things go away under open streams. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <poll.h>
#include <sched.h>

#include "device.h"
#include "module.h"

#define DRIVER		"/sys/bus/pci/drivers/amdgpu/"
#define ADDRESS		"0000:00:02.0"
#define GPU_BUSY	"/sys/class/drm/card0/gpu_busy"
#define CPU1_ONLINE	"/sys/devices/system/cpu/cpu1/online"

static const struct gpubusy_stream slow = { .sample_hz = 200, .wakeup_bytes = GPUBUSY_MAX_WAKEUP };

static int move_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set);
}

TEST(an_open_node_holds_the_module_and_unloading_removes_everything)
{
	int fd = open_device(0);

	EXPECT_NE(0, module_unload());
	close(fd);
	ASSERT_GE(read_number(GPU_BUSY), 0);
	ASSERT_EQ(0, module_unload());
	EXPECT_EQ(-ENOENT, read_number(GPU_BUSY));
	EXPECT_EQ(-ENOENT, open_device(0));
	EXPECT_EQ(-ENOENT, read_number("/proc/sys/dev/gpubusy/stream_paranoid"));
	EXPECT_EQ(0, command_field("echo n=$(wc -l </sys/kernel/debug/kprobes/list)", "n"));
	ASSERT_EQ(0, module_load());
	EXPECT_EQ(0, read_number(GPU_BUSY));
}

TEST(samples_stay_in_order_as_the_timer_moves_between_cpus)
{
	int fd = start_stream(slow, O_NONBLOCK);
	struct seen seen = { 0 };
	long before;

	/* Each new stream restarts the timer on the CPU that starts it. */
	for (int round = 0; round < 8; round++) {
		ASSERT_EQ(0, move_to_cpu(round % 2));
		close(start_stream(slow, 0));
		sleep_ms(30);
	}
	ASSERT_EQ(0, move_to_cpu(0));
	ASSERT_EQ(0, write_text(CPU1_ONLINE, "0"));
	follow(&fd, &seen, 1, 100);
	before = seen.samples;
	while (seen.samples < before + 20)
		follow(&fd, &seen, 1, 100);
	ASSERT_EQ(0, write_text(CPU1_ONLINE, "1"));
	EXPECT_GT(before, 8);
	EXPECT_EQ(0, seen.out_of_order);
	EXPECT_EQ(0, seen.wrong_weights);
}

/* An emulated read takes longer than this period. */
TEST(a_rate_past_the_budget_is_slowed_and_the_stream_says_so)
{
	int fd = start_stream((struct gpubusy_stream){ .sample_hz = GPUBUSY_MAX_SAMPLE_HZ },
			      O_NONBLOCK);
	struct seen seen = { 0 };

	while (seen.samples < 500)
		follow(&fd, &seen, 1, 1000);
	EXPECT_GT(seen.rates, 0);
	EXPECT_GT(seen.sample_hz, 0);
	EXPECT_LT(seen.sample_hz, GPUBUSY_MAX_SAMPLE_HZ / 2);
	EXPECT_EQ(0, seen.wrong_weights);
}

TEST(buffers_are_capped_in_all)
{
	struct gpubusy_stream large = { .sample_hz = 1, .wakeup_bytes = GPUBUSY_MAX_WAKEUP };
	int nr = 0, fd, last = -1;

	for (; (fd = start_stream(large, 0)) >= 0; last = fd)
		nr++;
	EXPECT_EQ(-ENOMEM, fd);
	EXPECT_LT(nr, GPUBUSY_MAX_READERS);
	close(last);
	EXPECT_GE(start_stream(large, 0), 0);
}

TEST(unbinding_hangs_up_and_binding_again_attaches)
{
	int polled = start_stream(slow, O_NONBLOCK), blocked = start_stream(slow, 0), status;
	int file = open(GPU_BUSY, O_RDONLY);
	struct seen seen = { 0 };
	char text[8];
	pid_t reader;

	ASSERT_GT(read(file, text, sizeof(text)), 0);
	reader = fork();
	if (!reader) {
		ssize_t size;

		do
			size = read_records(blocked, &seen);
		while (size > 0);
		_exit(-size);
	}
	sleep_ms(200);
	ASSERT_EQ(0, write_text(DRIVER "unbind", ADDRESS));

	ASSERT_EQ(reader, waitpid(reader, &status, 0));
	EXPECT_EQ(ENODEV, WEXITSTATUS(status));
	EXPECT_EQ(POLLIN | POLLHUP | POLLERR, poll_events(polled, 0));
	EXPECT_GT(read_records(polled, &seen), 0);
	EXPECT_GT(seen.samples, 0);
	EXPECT_EQ(POLLHUP | POLLERR, poll_events(polled, 0));
	EXPECT_EQ(-ENODEV, read_records(polled, &seen));
	ASSERT_EQ(-1, pread(file, text, sizeof(text), 0));
	EXPECT_EQ(ENODEV, errno);
	EXPECT_EQ(-ENOENT, open_device(0));
	EXPECT_EQ(0, command_field("gpu-truth sleep 0.3", "reads"));

	ASSERT_EQ(0, write_text(DRIVER "bind", ADDRESS));
	EXPECT_EQ(0, read_number(GPU_BUSY));
	EXPECT_EQ(-ENODEV, read_records(polled, &seen));
}

int main(int argc, char **argv)
{
	require_vm();
	return test_harness_run(argc, argv);
}
