/* SPDX-License-Identifier: GPL-2.0-only */
/* The GPU under test: card $CARD, by default 0. */
#ifndef DEVICE_H
#define DEVICE_H

#include <linux/gpubusy.h>
#include <stdbool.h>
#include <sys/types.h>

#define MS	1000000LL
#define NOBODY	65534

/* What a stream has held so far. */
struct seen {
	long samples, lost_samples, lost_jobs, jobs, totals, states, rates;
	long out_of_order, malformed, wrong_weights;
	__u64 first_ns, last_ns, weight_ns, busy_ns[GPUBUSY_MAX_ENGINES];
	__u32 state, sample_hz, sample_size;
	bool in_gap;
	void (*on_record)(const struct gpubusy_record *record);
};

const char *card(void);
long long now_ns(void);
void sleep_ms(int ms);
int become_nobody(void);

/* The result is valid until the next call. */
const char *gpu_path(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* These return a negative errno on failure. */
long long read_number(const char *path);
const char *read_word(const char *path);
int write_text(const char *path, const char *text);
int read_layout(struct gpubusy_counter layout[GPUBUSY_MAX_COUNTERS]);
int open_device(int flags);
int start_stream(struct gpubusy_stream config, int flags);
int open_busy_event(void);
ssize_t read_records(int fd, struct seen *seen);
int poll_events(int fd, int timeout_ms);

/* Reads non-blocking streams for a while. */
void follow(const int *fds, struct seen *seen, int nr, int ms);

/* Runs a shell command, and returns the number after "NAME=" in what it prints. */
long long command_field(const char *command, const char *name);
pid_t spawn(const char *command);

#endif
