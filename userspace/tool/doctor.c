// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy doctor: its report, and what this user may read of each GPU. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <grp.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "doctor.h"

#define CHECK_SECONDS 10

#define FORMAT_TEXT(text, format) do { \
	va_list arguments; \
	va_start(arguments, format); \
	vsnprintf(text, PATH_MAX, format, arguments); \
	va_end(arguments); \
} while (0)

static enum verdict worst;

void finding(enum verdict verdict, const char *format, ...)
{
	static const char *const words[] = { "ok", "limited", "PROBLEM" };
	static const char *const colours[] = { "\033[32m", "\033[33m", "\033[1;31m" };
	bool colour = use_colour(stdout);
	char text[PATH_MAX];

	FORMAT_TEXT(text, format);
	printf("%s%-7s%s  %s\n", colour ? colours[verdict] : "", words[verdict],
	       colour ? "\033[0m" : "", SAFE(text));
	if (verdict > worst)
		worst = verdict;
}

void mend_now(const char *format, ...)
{
	char text[PATH_MAX];

	FORMAT_TEXT(text, format);
	printf("         now:       %s\n", SAFE(text));
}

void mend_for_good(const char *format, ...)
{
	char text[PATH_MAX];

	FORMAT_TEXT(text, format);
	printf("         for good:  %s\n", SAFE(text));
}

const char *first_line(const char *format, ...)
{
	static char line[512];
	char path[PATH_MAX];
	FILE *file;

	FORMAT_TEXT(path, format);
	file = fopen(path, "re");
	if (!file || !fgets(line, sizeof(line), file))
		*line = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

bool in_container(void)
{
	struct stat namespace;

	/* The host's PID namespace has a fixed number. */
	return !access("/.dockerenv", F_OK) || !access("/run/.containerenv", F_OK) ||
	       (!stat("/proc/self/ns/pid", &namespace) && namespace.st_ino != 0xeffffffc);
}

static void mend_node_mode(const char *node, const struct stat *status)
{
	const struct group *group = getgrgid(status->st_gid);

	if (in_container()) {
		mend_now("start the container with --group-add %u", status->st_gid);
		return;
	}
	mend_now("sudo setfacl -m u:%u:r %s", getuid(), node);
	if (status->st_gid && status->st_mode & 0040 && group)
		mend_for_good("sudo usermod -aG %s \"$USER\", then log in again", group->gr_name);
	else
		mend_for_good("echo 'SUBSYSTEM==\"gpubusy\", GROUP=\"render\", MODE=\"0660\", TAG+=\"uaccess\"' | sudo tee /etc/udev/rules.d/70-gpubusy.rules");
}

static bool check_node(const struct gpubusy_info *info)
{
	struct stat status;
	char node[32];
	int fd;

	snprintf(node, sizeof(node), "/dev/gpubusy%d", info->card);
	fd = open(node, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		close(fd);
		finding(FINE, "%s: you may open %s", info->label, node);
		return true;
	}
	if (errno == EACCES && !stat(node, &status)) {
		finding(LIMITED, "%s: %s has mode %03o and group %u, so you cannot record", info->label,
			node, status.st_mode & 0777, status.st_gid);
		mend_node_mode(node, &status);
		return false;
	}
	finding(LIMITED, "%s: %s: %s, so you cannot record", info->label, node, strerror(errno));
	if (in_container()) {
		mend_now("start the container with --device %s --cap-add PERFMON", node);
	} else {
		mend_now("sudo mknod -m 660 %s c $(tr : ' ' </sys/class/gpubusy/gpubusy%d/dev)", node,
			 info->card);
		mend_for_good("have the system mount devtmpfs on /dev");
	}
	return false;
}

static void check_stream(struct gpubusy_gpu *gpu)
{
	const char *label = gpubusy_gpu_info(gpu)->label;

	if (!gpubusy_gpu_missing(gpu, GPUBUSY_FEATURE_STREAM)) {
		finding(FINE, "%s: you may record samples and jobs", label);
		return;
	}
	finding(LIMITED, "%s: dev.gpubusy.stream_paranoid is 1, so recording needs CAP_PERFMON", label);
	if (in_container()) {
		mend_now("start the container with --cap-add PERFMON");
		return;
	}
	mend_now("use sudo; or, to show fine timing to all who can open the node, sudo sysctl dev.gpubusy.stream_paranoid=0");
	/* The setting exists only once the module is loaded, which is after most are applied. */
	mend_for_good("echo 'ACTION==\"add\", SUBSYSTEM==\"gpubusy\", SYSCTL{dev.gpubusy.stream_paranoid}=\"0\"' | sudo tee /etc/udev/rules.d/71-gpubusy-stream.rules");
}

static void check_load(struct gpubusy_gpu *gpu)
{
	const char *missing = gpubusy_gpu_missing(gpu, GPUBUSY_FEATURE_LOAD);
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	enum gpubusy_state state = gpubusy_gpu_state(gpu);

	finding(FINE, "%s: %s at %s is bound to %s", info->label, gpubusy_gpu_name(gpu), info->address,
		info->driver);
	if (state == GPUBUSY_UNREADABLE) {
		finding(BROKEN, "%s: unreadable: it is in reset, or has dropped off the bus", info->label);
		mend_now("sudo dmesg | grep -F %s, to see what its driver says", info->address);
	} else if (missing) {
		finding(LIMITED, "%s: %s", info->label, missing);
	} else {
		finding(FINE, "%s: %s, and measured by the source '%s'", info->label,
			gpubusy_state_name(state), info->source);
	}
}

static void check_perf(void)
{
	const char *level = first_line("/proc/sys/kernel/perf_event_paranoid");

	if (!*level)
		return;
	if (!geteuid() || strtol(level, NULL, 10) <= 0) {
		finding(FINE, "kernel.perf_event_paranoid is %s, and you may count GPU events with perf", level);
		return;
	}
	finding(LIMITED, "kernel.perf_event_paranoid is %s, so perf's GPU events need privilege", level);
	mend_now("use sudo; or, to open the whole system's counters to all, sudo sysctl kernel.perf_event_paranoid=0");
	mend_for_good("echo kernel.perf_event_paranoid=0 | sudo tee /etc/sysctl.d/70-perf.conf");
}

static void check_gpus(struct gpubusy *context)
{
	const char *hidden = NULL;
	bool measured = false;

	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

		check_load(gpu);
		if (info->has_module && check_node(info))
			check_stream(gpu);
		if (info->engine_count && !hidden)
			hidden = gpubusy_gpu_missing(gpu, GPUBUSY_FEATURE_PROCESSES);
		measured |= info->engine_count > 0;
	}
	if (!measured) {
		finding(BROKEN, "no GPU can be measured");
		return;
	}
	finding(hidden ? LIMITED : FINE, "%s", hidden ?: "you may see every process");
	check_perf();
}

static int diagnose(struct gpubusy *context, bool narrowed)
{
	struct kmod_ctx *kmod = must(KMOD(new)(NULL, NULL));

	KMOD(set_log_priority)(kmod, 0);
	check_module(kmod);
	if (!narrowed)
		check_drivers(kmod, context);
	check_gpus(context);
	KMOD(unref)(kmod);
	return worst == BROKEN;
}

static int run_doctor(int argc, char **argv)
{
	bool narrowed = false, compare = false;
	struct gpubusy *context;
	uint64_t seconds = 0;
	int status;

	for (int key; (key = next_option(argc, argv)) != -1;) {
		if (key == 'd') {
			choose_device(optarg);
			narrowed = true;
		} else if (key == 't') {
			seconds = parse_integer("-t", optarg, 5, 3600);
		} else {
			compare = true;
		}
	}
	refuse_operands(argc, argv);
	if (seconds && !compare)
		usage_error("-t needs --check");
	context = narrowed || compare ? open_gpus() : gpubusy_open();
	if (!context)
		err(1, "cannot look for GPUs");
	if (compare)
		status = check_figures(context, (seconds ?: CHECK_SECONDS) * NS_PER_S);
	else
		status = diagnose(context, narrowed);
	gpubusy_close(context);
	return status;
}

static const struct command_option options[] = {
	DEVICE_OPTION,
	{ LONG_ONLY, "check", NULL, "compare the module's figure with the driver's, under your load" },
	{ 't', "time", "SECONDS", "how long --check watches each GPU (default: 10)" },
	{}
};

COMMAND(doctor, .name = "doctor", .summary = "Say what is missing, and the command that mends it",
	.details = "Changes nothing. Exits 1 if it finds a problem, and 3 if --check has no verdict.",
	.options = options, .run = run_doctor);
