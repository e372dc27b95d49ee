// SPDX-License-Identifier: GPL-2.0-only
/* Only in the VM: one user opens the GPU from more processes than there are accounts. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "device.h"
#include "module.h"

#define RENDER_NODE	"/dev/dri/renderD128"
#define CROWD		(GPUBUSY_MAX_CLIENTS + 200)

static int count_clients(int fd)
{
	struct gpubusy_clients query = { 0 };

	return ioctl(fd, GPUBUSY_IOC_CLIENTS, &query) ?: (int)query.count;
}

/* Keeps the GPU open until @leave ends, having written to @arrived. */
static pid_t add_client(const int leave[2], int arrived)
{
	pid_t pid = fork();
	char byte = 0;

	if (pid)
		return pid;
	close(leave[1]);
	_exit(open(RENDER_NODE, O_RDWR) < 0 || write(arrived, &byte, 1) != 1 ||
	      read(leave[0], &byte, 1));
}

FIXTURE(crowd)
{
};

FIXTURE_SETUP(crowd)
{
	ASSERT_EQ(0, chmod(RENDER_NODE, 0666));
}

FIXTURE_TEARDOWN(crowd)
{
}

TEST_F_TIMEOUT(crowd, accounts_stop_at_their_limit_and_are_given_back, 600)
{
	int fd = open_device(0), leave[2], arrived[2];
	char byte;

	ASSERT_EQ(0, become_nobody() ?: pipe(leave) ?: pipe(arrived));
	for (int i = 0; i < CROWD; i++) {
		ASSERT_GT(add_client(leave, arrived[1]), 0);
		ASSERT_EQ(1, read(arrived[0], &byte, 1));
	}
	EXPECT_EQ(GPUBUSY_MAX_CLIENTS, count_clients(fd));
	sleep_ms(300);
	EXPECT_EQ(GPUBUSY_MAX_CLIENTS, count_clients(fd));
	EXPECT_GE(read_number(gpu_path("measured_ns")), 0);

	close(leave[1]);
	while (wait(NULL) > 0 || count_clients(fd))
		sleep_ms(1);
	ASSERT_GE(open(RENDER_NODE, O_RDWR), 0);
	sleep_ms(300);
	EXPECT_EQ(1, count_clients(fd));
}

int main(int argc, char **argv)
{
	require_vm();
	return test_harness_run(argc, argv);
}
