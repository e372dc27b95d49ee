// SPDX-License-Identifier: GPL-2.0-only
/*
 * --lock-freq. A second process, the keeper, restores the clocks when its line to the first
 * closes, which it does however the first ends.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stat.h"

#define RESTORE_TRIES		100
#define RESTORE_RETRY_US	100000

struct lock {
	struct summary *summary;
	struct gpubusy_clock *clock;
};

static struct lock *locks;
static size_t lock_count;
static pid_t keeper;
static int lifeline = -1;

static const char *label_of(const struct summary *summary)
{
	return gpubusy_gpu_info(summary->gpu)->label;
}

static const char *why_not(int error)
{
	switch (error) {
	case EACCES:
		return "that needs root, and a sysfs that can be written";
	case EBUSY:
		return "another program has locked it";
	case ENOTRECOVERABLE:
		return "its clock was set by hand, through power_dpm_force_performance_level, and could not be put back";
	default:
		return strerror(error);
	}
}

static void save_clock(struct summary *summary, unsigned int mhz)
{
	struct gpubusy_clock *clock = gpubusy_clock_save(summary->gpu);
	unsigned int slowest, fastest;

	if (!clock && errno == EOPNOTSUPP) {
		warnx("%s: its driver offers no way to lock the clock", label_of(summary));
		return;
	}
	if (!clock)
		errx(1, "%s: cannot lock the clock: %s", label_of(summary), why_not(errno));
	locks = must(reallocarray(locks, lock_count + 1, sizeof(*locks)));
	locks[lock_count++] = (struct lock){ summary, clock };
	gpubusy_clock_range(clock, &slowest, &fastest);
	if (mhz < slowest || mhz > fastest)
		errx(1, "%s: the clock runs from %u to %u MHz, not at %u", label_of(summary), slowest,
		     fastest, mhz);
}

/* Drivers refuse while the GPU is in reset. */
static int restore_patiently(struct gpubusy_clock *clock)
{
	for (int tries = RESTORE_TRIES; gpubusy_clock_restore(clock); tries--) {
		if (!tries || (errno != EAGAIN && errno != EBUSY && errno != EPERM))
			return -1;
		usleep(RESTORE_RETRY_US);
	}
	return 0;
}

static void restore_each(void)
{
	for (size_t i = 0; i < lock_count; i++)
		if (restore_patiently(locks[i].clock))
			warn("%s: cannot restore the clock", label_of(locks[i].summary));
}

static void try_to_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0)
		return;
	dprintf(fd, "%s", text);
	close(fd);
}

/* The command line's words lie one after another, and those of @command last. */
static void take_own_name(char **command)
{
	char *name = "clock-keeper";

	while (command[1])
		command++;
	strncpy(program_invocation_name, name, strchr(*command, '\0') - program_invocation_name);
	program_invocation_short_name = name;
	prctl(PR_SET_NAME, name);
}

/*
 * Stays clear of what may be aimed at the first process: its terminal and group, the cgroup that a
 * job runner kills whole, and the OOM killer. It outlives that process only by a moment.
 */
static void step_aside(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	try_to_write("/sys/fs/cgroup/cgroup.procs", "0");
	try_to_write("/proc/self/oom_score_adj", "-1000");
}

static void run_keeper(int line)
{
	char byte;

	step_aside();
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	/* It is ready. A byte back means that the first process has restored them itself. */
	if (write(line, "", 1) != 1 || read(line, &byte, 1) != 1)
		restore_each();
	_exit(0);
}

static void start_keeper(char **command)
{
	int ends[2];
	char byte;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		err(1, "socketpair");
	keeper = fork();
	if (keeper < 0)
		err(1, "fork");
	if (!keeper) {
		close(ends[0]);
		take_own_name(command);
		run_keeper(ends[1]);
	}
	close(ends[1]);
	lifeline = ends[0];
	if (read(lifeline, &byte, 1) != 1)
		errx(1, "cannot start the process that restores the clock");
}

void lock_clocks(const struct run *run, unsigned int mhz)
{
	for (struct summary *summary = run->summaries; summary; summary = summary->next)
		save_clock(summary, mhz);
	if (!lock_count)
		exit(1);
	start_keeper(run->command);
	atexit(restore_clocks);
	for (size_t i = 0; i < lock_count; i++) {
		struct summary *summary = locks[i].summary;

		summary->locked_mhz = gpubusy_clock_lock(locks[i].clock, mhz);
		if (summary->locked_mhz < 0)
			err(1, "%s: cannot lock the clock", label_of(summary));
	}
}

void restore_clocks(void)
{
	if (lifeline < 0)
		return;
	restore_each();
	send(lifeline, "", 1, MSG_NOSIGNAL);
	close(lifeline);
	lifeline = -1;
	waitpid(keeper, NULL, 0);
	while (lock_count)
		gpubusy_clock_free(locks[--lock_count].clock);
}
