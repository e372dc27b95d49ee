// SPDX-License-Identifier: GPL-2.0-only
/* Only in the VM, on an amdgpu model: job records and clients, against known loads. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "device.h"
#include "module.h"

#define CGROUP	"/sys/fs/cgroup/jobs_test"

static const struct gpubusy_stream jobs_only = { .flags = GPUBUSY_STREAM_JOBS };
static struct gpubusy_job jobs[1024];
static int nr_jobs;

/* The driver's own work, such as page table updates, goes to other engines. */
static void keep_gfx_job(const struct gpubusy_record *record)
{
	if (record->type == GPUBUSY_RECORD_JOB && !record->value && nr_jobs < (int)ARRAY_SIZE(jobs))
		jobs[nr_jobs++] = *(const struct gpubusy_job *)record;
}

static long long gfx_truth_ns(void)
{
	return command_field("gpu-truth", "busy0_us") * 1000;
}

static struct gpubusy_client find_client(int fd, pid_t pid)
{
	static struct gpubusy_client clients[64];
	struct gpubusy_clients query = { .clients = (uintptr_t)clients, .count = 64 };

	if (!ioctl(fd, GPUBUSY_IOC_CLIENTS, &query))
		for (__u32 i = 0; i < query.count && i < 64; i++)
			if (clients[i].pid == (__u32)pid)
				return clients[i];
	return (struct gpubusy_client){ 0 };
}

TEST(each_job_is_recorded_with_its_owner_and_they_do_not_overlap)
{
	int fd = start_stream(jobs_only, O_NONBLOCK);
	struct seen seen = { .on_record = keep_gfx_job };
	long long truth_ns = -gfx_truth_ns(), run_ns = 0;
	struct stat cgroup;
	pid_t load;

	ASSERT_EQ(0, mkdir(CGROUP, 0755));
	ASSERT_EQ(0, stat(CGROUP, &cgroup));
	load = spawn("echo $$ >" CGROUP "/cgroup.procs; exec gpu-load -n 20 -q 4 gfx 50000 0 60");
	ASSERT_EQ(load, waitpid(load, NULL, 0));
	truth_ns += gfx_truth_ns();
	follow(&fd, &seen, 1, 100);
	rmdir(CGROUP);

	ASSERT_EQ(20, nr_jobs);
	EXPECT_EQ(0, seen.lost_jobs);
	for (int i = 0; i < nr_jobs; i++) {
		EXPECT_EQ(load, jobs[i].pid);
		EXPECT_EQ(cgroup.st_ino, jobs[i].cgroup);
		EXPECT_STREQ("gpu-load", jobs[i].comm);
		EXPECT_EQ(0, jobs[i].header.flags);
		EXPECT_LE(jobs[i].submit_ns, jobs[i].start_ns);
		if (i)
			EXPECT_GE(jobs[i].start_ns, jobs[i - 1].header.time_ns);
		run_ns += jobs[i].header.time_ns - jobs[i].start_ns;
	}
	EXPECT_LT(llabs(run_ns - truth_ns), truth_ns / 10);
	/* With four in flight, the last waits for the three before it. */
	EXPECT_GT(jobs[19].start_ns - jobs[19].submit_ns, 50 * MS);
}

/* One is running, one is on the ring behind it, and two are still in the scheduler's queue. */
TEST(jobs_from_before_the_watch_are_found_with_their_owner)
{
	pid_t load = spawn("exec gpu-load -n 4 -q 4 gfx 1000000 0 60");
	struct seen seen = { .on_record = keep_gfx_job };
	long long before_ns = gfx_truth_ns();
	int fd;

	while (gfx_truth_ns() < before_ns + 100 * MS)
		sleep_ms(20);
	fd = start_stream(jobs_only, O_NONBLOCK);
	ASSERT_EQ(load, waitpid(load, NULL, 0));
	follow(&fd, &seen, 1, 100);

	ASSERT_EQ(4, nr_jobs);
	for (int i = 0; i < nr_jobs; i++) {
		EXPECT_EQ(GPUBUSY_JOB_EARLY, jobs[i].header.flags);
		EXPECT_EQ(load, jobs[i].pid);
	}
	EXPECT_EQ(jobs[0].header.time_ns, jobs[1].start_ns);
	EXPECT_LT(llabs((long long)(jobs[1].header.time_ns - jobs[1].start_ns) - 1000 * MS), 150 * MS);
}

/* The scheduler says nothing of the jobs that it drops. */
TEST(the_jobs_of_a_killed_process_expire)
{
	int fd = start_stream(jobs_only, O_NONBLOCK), never_ran = 0;
	pid_t load = spawn("exec gpu-load -n 8 -q 8 gfx 400000 0 60");
	struct seen seen = { .on_record = keep_gfx_job };

	while (!nr_jobs)
		follow(&fd, &seen, 1, 1);
	kill(load, SIGKILL);
	ASSERT_EQ(load, waitpid(load, NULL, 0));
	while (nr_jobs < 8)
		follow(&fd, &seen, 1, 1);
	for (int i = 0; i < nr_jobs; i++)
		never_ran += !!(jobs[i].header.flags & GPUBUSY_JOB_NEVER_RAN);
	EXPECT_GT(never_ran, 0);
	EXPECT_LT(never_ran, 8);
}

TEST(clients_share_the_engine_and_are_hidden_from_other_users)
{
	int fd = open_device(0);
	struct gpubusy_client small, large;
	long long truth_ns = -gfx_truth_ns();
	pid_t loads[2];

	EXPECT_EQ(0, find_client(fd, getpid()).id);
	loads[0] = spawn("exec gpu-load -n 5 gfx 80000 400000 60");
	loads[1] = spawn("exec gpu-load -n 5 gfx 200000 400000 60");
	while (!(find_client(fd, loads[0]).flags & GPUBUSY_CLIENT_OPEN))
		sleep_ms(50);
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(loads[i], waitpid(loads[i], NULL, 0));
	truth_ns += gfx_truth_ns();
	sleep_ms(300);

	small = find_client(fd, loads[0]);
	large = find_client(fd, loads[1]);
	EXPECT_EQ(GPUBUSY_CLIENT_TIMED, small.flags);
	EXPECT_GE(small.jobs, 5);
	EXPECT_LT(llabs((long long)small.busy_ns[0] - truth_ns * 2 / 7), truth_ns / 15);
	EXPECT_LT(llabs((long long)large.busy_ns[0] - truth_ns * 5 / 7), truth_ns / 15);

	ASSERT_EQ(0, become_nobody());
	EXPECT_EQ(0, find_client(fd, loads[0]).id);
}

int main(int argc, char **argv)
{
	require_vm();
	return test_harness_run(argc, argv);
}
