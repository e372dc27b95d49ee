/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a capture running on each chosen GPU, as GPUs go and come. */
#ifndef TRACE_CAPTURES_H
#define TRACE_CAPTURES_H

#include "capture.h"

/* Starts on every chosen GPU. Warns of those that give less, and exits if all give nothing. */
void captures_open(struct session *session);
/* Defines those GPUs in the recording, once there is a writer. */
void captures_describe(struct session *session);
/* Waits until there is much to write, a signal has been caught, or this long. */
void captures_wait(const struct session *session, int milliseconds);
/* Writes what is pending. */
void captures_drain(struct session *session);
/* Writes what is still to come of the time up to session->end. */
void captures_finish(struct session *session);
void captures_close(struct session *session);

#endif
