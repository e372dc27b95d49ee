/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SERVE_HTTP_H
#define SERVE_HTTP_H

#include <stddef.h>

struct http;

/* Returns the page, from malloc(), and its size. */
typedef char *(*http_render_fn)(void *context, size_t *size);

/* Listens on "ADDRESS:PORT" and says where, or exits with the reason. */
struct http *http_start(const char *address, http_render_fn render, void *context);
/* Waits for a client, @other_fd or the timeout, and serves whoever is ready. */
void http_run(struct http *http, int other_fd, int timeout_ms);
void http_stop(struct http *http);

#endif
