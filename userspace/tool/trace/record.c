// SPDX-License-Identifier: GPL-2.0-only
/* gpubusy record, and gpubusy sched record. */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "captures.h"
#include "containers.h"
#include "destination.h"

#define DEFAULT_HZ	10000
#define READ_MS		100
/* With a read's delay, this keeps what a SIGKILL costs under a second. */
#define FLUSH_NS	(500 * NS_PER_MS)

struct recorder {
	struct session session;
	const char *path;
	char **command;		/* NULL for none */
	bool replace, quiet;
};

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Of a few tries, the one that was least held up, since exports line traces up by it. */
static uint64_t note_clocks(struct writer *writer)
{
	uint64_t least = UINT64_MAX;
	struct clocks best = {};

	for (int i = 0; i < 3; i++) {
		uint64_t before = now_ns(), boottime = read_clock(CLOCK_BOOTTIME);
		uint64_t realtime = read_clock(CLOCK_REALTIME), spread = now_ns() - before;

		if (spread < least)
			best = (struct clocks){ before + spread / 3, boottime, realtime };
		least = MIN(least, spread);
	}
	write_clocks(writer, &best);
	return best.monotonic;
}

static void note_origin(const struct recorder *recorder)
{
	char command[MAX_STRING] = "";
	struct utsname system = {};
	size_t used = 0;

	for (char **word = recorder->command; word && *word && used < sizeof(command); word++)
		used += snprintf(command + used, sizeof(command) - used, "%s%s", used ? " " : "",
				 *word);
	uname(&system);
	write_info(recorder->session.writer, system.release, command);
}

static bool should_stop(const struct recorder *recorder)
{
	for (int caught; (caught = take_signal());) {
		if (caught != SIGCHLD)
			return true;
	}
	return recorder->command && child_ended(NULL);
}

static void show_progress(const struct recorder *recorder)
{
	const struct session *session = &recorder->session;

	/* The cursor goes back, so that the command's own output writes over this. */
	fprintf(stderr, "%.0f s: %" PRIu64 " samples, %" PRIu64 " jobs, %" PRIu64 " lost, %s   \r",
		(double)(now_ns() - session->began) / NS_PER_S, session->samples, session->jobs,
		session->lost.samples + session->lost.jobs + session->lost.others,
		BYTES(writer_bytes(session->writer)));
}

static const char *destination_name(const struct recorder *recorder)
{
	return strcmp(recorder->path, "-") != 0 ? recorder->path : "standard output";
}

static void show_summary(const struct recorder *recorder)
{
	const struct session *session = &recorder->session;
	const struct losses *lost = &session->lost;

	if (recorder->quiet && !lost->samples && !lost->jobs && !lost->others)
		return;
	warnx("kept %" PRIu64 " samples and %" PRIu64 " jobs of %.3f s in %s (%s); lost %" PRIu64
	      " samples, %" PRIu64 " jobs and %" PRIu64 " other records", session->samples,
	      session->jobs, (double)(session->end - session->began) / NS_PER_S,
	      SAFE(destination_name(recorder)), BYTES(writer_bytes(session->writer)), lost->samples,
	      lost->jobs, lost->others);
}

/* Returns 0, or the errno of a failed write. */
static int record_until_stopped(struct recorder *recorder)
{
	bool shows_progress = !recorder->quiet && isatty(STDERR_FILENO);
	struct session *session = &recorder->session;
	uint64_t flushed = session->began;
	int error = 0;

	while (!error && !should_stop(recorder)) {
		captures_drain(session);
		if (now_ns() - flushed >= FLUSH_NS) {
			flushed = note_clocks(session->writer);
			error = writer_flush(session->writer);
			if (shows_progress)
				show_progress(recorder);
		}
		captures_wait(session, READ_MS);
	}
	if (error)
		return error;
	session->end = note_clocks(session->writer);
	captures_finish(session);
	return writer_finish(session->writer);
}

static int record(struct recorder *recorder)
{
	struct session *session = &recorder->session;
	int fd, error, status = 0;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	session->context = open_gpus();
	session->end = UINT64_MAX;
	/* Before the streams, because opening a named pipe waits for its reader. */
	fd = destination_open(recorder->path, recorder->replace);
	catch_signals();
	captures_open(session);
	session->writer = writer_new(fd);
	note_origin(recorder);
	captures_describe(session);
	session->began = note_clocks(session->writer);
	errno = writer_flush(session->writer);
	if (errno)
		err(1, "cannot write to %s", SAFE(destination_name(recorder)));
	if (recorder->command)
		start_child(recorder->command);
	destination_keep();
	if (!recorder->command && !recorder->quiet)
		warnx("recording to %s; Ctrl-C ends it", SAFE(destination_name(recorder)));

	error = record_until_stopped(recorder);
	if (close(fd) && !error)
		error = errno;
	captures_close(session);
	if (error)
		warnx("cannot write to %s: %s; the recording stops at %s",
		      SAFE(destination_name(recorder)), strerror(error),
		      BYTES(writer_bytes(session->writer)));
	else
		show_summary(recorder);
	destination_finish(!error);
	writer_free(session->writer);
	gpubusy_close(session->context);
	if (recorder->command)
		status = finish_child();
	return error ? 1 : status;
}

static int parse_and_record(int argc, char **argv, uint32_t sample_hz)
{
	struct recorder recorder = { .path = DEFAULT_RECORDING };
	struct capture_request *request = &recorder.session.request;

	request->sample_hz = sample_hz;
	for (int key; (key = next_option(argc, argv)) != -1;) {
		if (key == 'd')
			choose_device(optarg);
		else if (key == 'o')
			recorder.path = optarg;
		else if (key == 's')
			request->sample_hz = parse_integer("-s", optarg, 1, GPUBUSY_MAX_SAMPLE_HZ);
		request->all_units |= key == 'a';
		recorder.replace |= key == 'f';
		recorder.quiet |= key == 'q';
	}
	recorder.command = optind < argc ? argv + optind : NULL;
	return record(&recorder);
}

static int run_record(int argc, char **argv)
{
	return parse_and_record(argc, argv, DEFAULT_HZ);
}

static int run_sched_record(int argc, char **argv)
{
	return parse_and_record(argc, argv, 0);
}

/* "sched record" has all but the first two. */
static const struct command_option options[] = {
	{ 's', "sample-hz", "HZ", "samples a second (default: 10000)" },
	{ 'a', "all-units", NULL, "sample the units that need CAP_PERFMON too" },
	{ 'o', "output", "FILE", "default: gpubusy.data; - for standard output" },
	{ 'f', "force", NULL, "replace an earlier file instead of moving it aside" },
	{ 'q', "quiet", NULL, "say nothing unless something is wrong" },
	DEVICE_OPTION,
	{}
};

COMMAND(record, .name = "record", .operands = "[-- COMMAND [ARG...]]", .options = options,
	.summary = "Record samples and jobs, around a command or until interrupted",
	.run = run_record);
COMMAND(sched_record, .name = "sched record", .operands = "[-- COMMAND [ARG...]]",
	.summary = "Record jobs alone, around a command or until interrupted",
	.options = options + 2, .run = run_sched_record);
