// SPDX-License-Identifier: GPL-2.0-only
/* Only in the VM, on the Bonaire model: what those who can open the node, and no more, can get. */
#include <fcntl.h>
#include <glob.h>
#include <kselftest_harness.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "device.h"
#include "module.h"

#define AS_NOBODY	"setpriv --reuid=65534 --regid=65534 --clear-groups "
#define LOAD		"gpu-load gfx 20000 50000 100"
#define MAX_FILES	128
/* A tick that is a little late is followed by one on the beat. */
#define LEAST_TICK_NS	(90 * MS)
#define SYSFS_READS_HZ	4000	/* four registers, at the default rate */

FIXTURE(reader)
{
	pid_t loads[2];
	int fd;
};

FIXTURE_VARIANT(reader)
{
	bool is_nobody, is_contained;
};

FIXTURE_VARIANT_ADD(reader, user) { .is_nobody = true };
FIXTURE_VARIANT_ADD(reader, users_container) { .is_nobody = true, .is_contained = true };
FIXTURE_VARIANT_ADD(reader, roots_container) { .is_contained = true };

static int list_clients(int fd, struct gpubusy_client clients[16])
{
	struct gpubusy_clients query = { .clients = (uintptr_t)clients, .count = 16 };

	return ioctl(fd, GPUBUSY_IOC_CLIENTS, &query) ?: (int)query.count;
}

/* Root and nobody each run a load, outside any container. */
FIXTURE_SETUP(reader)
{
	struct gpubusy_client clients[16];
	int working = 0;

	ASSERT_EQ(0, chmod("/dev/gpubusy0", 0666) ?: chmod("/dev/dri/renderD128", 0666));
	/* The kernel's default. Debian's refuses perf to users sooner. */
	ASSERT_EQ(0, write_text("/proc/sys/kernel/perf_event_paranoid", "2"));
	self->fd = open_device(0);
	self->loads[0] = spawn("exec " LOAD);
	self->loads[1] = spawn("exec " AS_NOBODY LOAD);
	for (; working < 2; sleep_ms(50)) {
		working = 0;
		for (int i = list_clients(self->fd, clients); i-- > 0;)
			working += i < 16 && clients[i].jobs && clients[i].flags & GPUBUSY_CLIENT_OPEN;
	}
}

FIXTURE_TEARDOWN(reader)
{
	for (int i = 0; i < 2; i++) {
		kill(self->loads[i], SIGKILL);
		waitpid(self->loads[i], NULL, 0);
	}
}

/* Like fork(), but the child has no privilege. In a container it has every capability there. */
static pid_t fork_reader(const FIXTURE_VARIANT(reader) * variant)
{
	pid_t pid = fork();
	int status;

	if (pid)
		return pid;
	if ((variant->is_nobody && become_nobody()) ||
	    (variant->is_contained &&
	     unshare(CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWCGROUP)))
		_exit(255);
	pid = fork();
	if (pid)
		_exit(waitpid(pid, &status, 0) == pid && WIFEXITED(status) ? WEXITSTATUS(status) : 255);
	return 0;
}

static int result_of(pid_t pid)
{
	int status;

	return waitpid(pid, &status, 0) == pid && WIFEXITED(status) ? WEXITSTATUS(status) : 255;
}

#define AS_READER(expression) ({ \
	pid_t pid = fork_reader(variant); \
	if (!pid) \
		_exit(expression); \
	result_of(pid); \
})

/* Returns how often @pid is listed, or -1 if any client is not a visible process of nobody. */
static int count_if_all_are_nobodys(int fd, pid_t pid)
{
	struct gpubusy_client clients[16];
	int nr = list_clients(fd, clients), found = 0;

	for (int i = 0; i < nr; i++) {
		if (clients[i].uid != NOBODY || !clients[i].pid)
			return -1;
		found += clients[i].pid == (__u32)pid;
	}
	return nr < 0 ? -1 : found;
}

TEST_F(reader, gets_no_stream_no_perf_event_and_nobody_elses_process)
{
	const struct gpubusy_stream asks[] = {
		{ .sample_hz = 1 }, { .flags = GPUBUSY_STREAM_JOBS }, { .flags = GPUBUSY_STREAM_TOTALS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(asks); i++) {
		EXPECT_EQ(EACCES, AS_READER(-start_stream(asks[i], 0)));
		/* Nor through a descriptor that root opened. */
		EXPECT_EQ(EACCES, AS_READER(ioctl(self->fd, GPUBUSY_IOC_START, &asks[i]) ? errno : 0));
	}
	EXPECT_EQ(EACCES, AS_READER(-open_busy_event()));
	EXPECT_EQ(!variant->is_contained, AS_READER(count_if_all_are_nobodys(self->fd, self->loads[1])));
	if (variant->is_nobody)
		EXPECT_EQ(EACCES, AS_READER(-read_number("/sys/kernel/debug/gpubusy/gpubusy0/registers")));
}

/* The clients come last, as if they were one more file. */
static void read_everything(const int *files, size_t nr, int device, char (*to)[2048])
{
	memset(to, 0, (nr + 1) * sizeof(*to));
	for (size_t i = 0; i < nr; i++)
		if (pread(files[i], to[i], sizeof(*to), 0) < 0)
			to[i][0] = 0;
	list_clients(device, (struct gpubusy_client *)to[nr]);
}

/* Returns the most times that anything changed, less the ticks that can have passed. */
static int changes_beyond_the_ticks(int device)
{
	static _Alignas(__u64) char seen[2][MAX_FILES + 1][2048];
	int files[MAX_FILES], changes[MAX_FILES + 1] = { 0 }, most = 0, round, ticks;
	long long start_ns = now_ns();
	glob_t paths;
	size_t nr;

	glob(gpu_path("{*,engines/gfx/*,units/ta/*,device/drm/*/gpu_busy}"), GLOB_BRACE, NULL, &paths);
	for (nr = 0; nr < paths.gl_pathc && nr < MAX_FILES; nr++)
		files[nr] = open(paths.gl_pathv[nr], O_RDONLY);
	for (round = 0; now_ns() < start_ns + 1500 * MS || !most; round++) {
		read_everything(files, nr, device, seen[round % 2]);
		for (size_t i = 0; round && i <= nr; i++) {
			changes[i] += !!memcmp(seen[0][i], seen[1][i], sizeof(seen[0][i]));
			most = changes[i] > most ? changes[i] : most;
		}
	}
	ticks = (now_ns() - start_ns) / LEAST_TICK_NS + 1;
	return most > ticks ? most - ticks : 0;
}

TEST_F(reader, sees_nothing_change_between_ticks)
{
	EXPECT_EQ(0, AS_READER(changes_beyond_the_ticks(self->fd)));
}

static int ask_for_everything_until(long long end_ns)
{
	struct gpubusy_client clients[16];

	while (now_ns() < end_ns) {
		int fd = open_device(O_NONBLOCK);

		ioctl(fd, GPUBUSY_IOC_START, &(struct gpubusy_stream){ .sample_hz = 100000 });
		list_clients(fd, clients);
		close(fd);
		open_busy_event();
		read_number(gpu_path("engines/gfx/busy"));
	}
	return 0;
}

TEST_F(reader, causes_one_watch_however_often_it_asks)
{
	long long start_ns = now_ns(), reads = -command_field("gpu-truth", "status_reads");

	EXPECT_EQ(0, AS_READER(ask_for_everything_until(start_ns + 1000 * MS)));
	reads += command_field("gpu-truth", "status_reads");
	EXPECT_GT(reads, 0);
	EXPECT_LT(reads, (now_ns() - start_ns) / MS * SYSFS_READS_HZ / 1000 * 11 / 10);
}

int main(int argc, char **argv)
{
	require_vm();
	return test_harness_run(argc, argv);
}
