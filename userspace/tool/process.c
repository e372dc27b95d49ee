// SPDX-License-Identifier: GPL-2.0-only
/* Signals and the one child. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tool.h"

static int signals = -1;
static sigset_t original_mask;
static pid_t running_child;
static int child_status;

int catch_signals(void)
{
	struct sigaction hangup;
	sigset_t caught;

	if (signals >= 0)
		return signals;
	sigemptyset(&caught);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGCHLD);
	/* Honour nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&caught, SIGHUP);
	/* Were it ignored, the child's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &caught, &original_mask);
	signals = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals < 0)
		err(1, "signalfd");
	return signals;
}

int take_signal(void)
{
	struct signalfd_siginfo info;

	if (signals < 0 || read(signals, &info, sizeof(info)) != sizeof(info))
		return 0;
	if (running_child && info.ssi_signo != SIGCHLD && info.ssi_code != SI_KERNEL)
		kill(running_child, info.ssi_signo);
	return info.ssi_signo;
}

int sleep_until(uint64_t deadline_ns)
{
	for (;;) {
		uint64_t now = now_ns(), left = deadline_ns > now ? deadline_ns - now : 0;
		struct timespec timeout = { left / NS_PER_S, left % NS_PER_S };
		struct pollfd wanted = { .fd = signals, .events = POLLIN };
		int ready = ppoll(&wanted, 1, &timeout, NULL);
		int caught = ready > 0 ? take_signal() : 0;

		if (caught || !ready)
			return caught;
	}
}

pid_t start_child(char *const argv[])
{
	posix_spawnattr_t attributes;
	sigset_t restored;
	int error;

	catch_signals();
	fflush(NULL);
	/* A command may ignore these for its own writes. */
	sigemptyset(&restored);
	sigaddset(&restored, SIGPIPE);
	sigaddset(&restored, SIGXFSZ);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &original_mask);
	posix_spawnattr_setsigdefault(&attributes, &restored);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	error = posix_spawnp(&running_child, argv[0], NULL, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	if (error) {
		errno = error;
		err(error == ENOENT ? 127 : 126, "cannot run '%s'", SAFE(argv[0]));
	}
	return running_child;
}

pid_t start_shell_child(const char *command)
{
	return start_child((char *[]){ "/bin/sh", "-c", (char *)command, NULL });
}

bool child_ended(int *wait_status)
{
	if (running_child && waitpid(running_child, &child_status, WNOHANG))
		running_child = 0;
	if (wait_status)
		*wait_status = child_status;
	return !running_child;
}

int finish_child(void)
{
	while (!child_ended(NULL))
		sleep_until(now_ns() + NS_PER_S);
	return WIFSIGNALED(child_status) ? 128 + WTERMSIG(child_status) : WEXITSTATUS(child_status);
}
