/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a recording. */
#ifndef TRACE_WRITER_H
#define TRACE_WRITER_H

#include "format.h"

struct writer;

struct writer *writer_new(int fd);

/* Ends the frame, so that all so far is readable. Returns 0, or the errno of any failed write. */
int writer_flush(struct writer *writer);
/* As writer_flush(), and marks the recording as whole. */
int writer_finish(struct writer *writer);
uint64_t writer_bytes(const struct writer *writer);
void writer_free(struct writer *writer);

void write_info(struct writer *writer, const char *kernel, const char *command);
void write_clocks(struct writer *writer, const struct clocks *clocks);

/* These define what later records refer to by number. The caller keeps to the format's limits. */
unsigned int write_gpu(struct writer *writer, const struct gpu_description *gpu);
void write_counter(struct writer *writer, unsigned int gpu, const struct counter *counter);
unsigned int write_owner(struct writer *writer, uint32_t pid, const char *name, uint64_t cgroup,
			 const char *cgroup_path);

/* All the samples of one GPU have the same number of words. */
void write_sample(struct writer *writer, unsigned int gpu, uint64_t time,
		  const struct sample *sample);
void write_job(struct writer *writer, const struct job *job);
/* For RECORD_STATE and RECORD_RATE. */
void write_change(struct writer *writer, enum record_type type, unsigned int gpu, uint64_t time,
		  uint32_t value);
void write_losses(struct writer *writer, unsigned int gpu, uint64_t time,
		  const struct losses *losses);
void write_totals(struct writer *writer, unsigned int gpu, uint64_t time,
		  const struct totals *totals);
void write_level(struct writer *writer, unsigned int gpu, uint64_t time, const struct level *level);

#endif
