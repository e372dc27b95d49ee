// SPDX-License-Identifier: GPL-2.0-only
/* Serves one page at /metrics, in the caller's thread, without ever waiting for a client. */
#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "http.h"
#include "lazy.h"
#include "tool.h"

#define MAX_CLIENTS	64
#define IDLE_SECONDS	120
#define MAX_HELD_BYTES	(64 << 20)	/* of old pages, for clients that are slow to read them */

/*
 * Clients share a page for this long. Some sources are exact at any instant, and would otherwise
 * give finer timing than the module makes public.
 */
#define PAGE_LIFE_NS	(100 * NS_PER_MS)

#define MHD(name) LAZY("libmicrohttpd.so.12", MHD_##name)

struct client {
	struct MHD_Connection *connection;	/* NULL in a free place */
	uint64_t turn;				/* when it last connected or asked */
	uint64_t rendered_bytes;		/* the server's when it last got a page, or 0 */
};

struct http {
	struct MHD_Daemon *daemon;
	http_render_fn render;
	void *context;
	struct client clients[MAX_CLIENTS];
	uint64_t turns;
	struct MHD_Response *page;
	uint64_t page_ns, rendered_bytes;
};

static struct client *find_client(struct http *http, const struct MHD_Connection *connection)
{
	for (int i = 0; i < MAX_CLIENTS; i++)
		if (http->clients[i].connection == connection)
			return &http->clients[i];
	return NULL;
}

static void hang_up(const struct client *client)
{
	shutdown(MHD(get_connection_info)(client->connection,
					  MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd, SHUT_RDWR);
}

/*
 * A timeout does not get rid of a client that trickles bytes, and a limit would let such clients
 * shut others out. So a newcomer takes the place of whoever has gone longest without a request.
 */
static struct client *make_room(struct http *http)
{
	struct client *oldest = http->clients;

	for (int i = 1; i < MAX_CLIENTS; i++)
		if (http->clients[i].turn < oldest->turn)
			oldest = &http->clients[i];
	if (oldest->connection)
		hang_up(oldest);
	return oldest;
}

static void track_client(void *context, struct MHD_Connection *connection, void **unused,
			 enum MHD_ConnectionNotificationCode event)
{
	struct http *http = context;
	struct client *client = find_client(http, connection);

	if (event == MHD_CONNECTION_NOTIFY_STARTED)
		*make_room(http) = (struct client){ connection, ++http->turns, 0 };
	else if (client)
		*client = (struct client){};
}

/* Takes over the body. */
static struct MHD_Response *make_response(const char *type, char *body, size_t size)
{
	struct MHD_Response *response;

	response = must(MHD(create_response_from_buffer)(size, body, MHD_RESPMEM_MUST_FREE));
	MHD(add_response_header)(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	MHD(add_response_header)(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	return response;
}

static enum MHD_Result direct_to_metrics(struct MHD_Connection *connection, unsigned int status)
{
	static const char text[] = "gpubusy: GET /metrics\n";
	struct MHD_Response *response = make_response("text/plain", must(strdup(text)), strlen(text));
	enum MHD_Result result = MHD(queue_response)(connection, status, response);

	MHD(destroy_response)(response);
	return result;
}

/* The library frees an old page when its last reader has finished, or has been cut off. */
static void renew_page(struct http *http, const struct client *asking)
{
	size_t size;
	char *text = http->render(http->context, &size);

	if (http->page)
		MHD(destroy_response)(http->page);
	http->page = make_response("text/plain; version=0.0.4; charset=utf-8", text, size);
	http->page_ns = now_ns();
	for (const struct client *client = http->clients; client < http->clients + MAX_CLIENTS; client++)
		if (client != asking && client->rendered_bytes &&
		    http->rendered_bytes - client->rendered_bytes > MAX_HELD_BYTES)
			hang_up(client);
	http->rendered_bytes += size;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **request)
{
	struct http *http = context;
	struct client *client = find_client(http, connection);

	if (!client || *upload_size)
		return MHD_NO;
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return direct_to_metrics(connection, MHD_HTTP_METHOD_NOT_ALLOWED);
	/* An answer to the first call, which has only the headers, would close the connection. */
	if (!*request) {
		*request = http;
		return MHD_YES;
	}
	client->turn = ++http->turns;
	if (!strcmp(path, "/"))
		return direct_to_metrics(connection, MHD_HTTP_OK);
	if (strcmp(path, "/metrics") != 0)
		return direct_to_metrics(connection, MHD_HTTP_NOT_FOUND);
	if (!http->page || now_ns() - http->page_ns >= PAGE_LIFE_NS)
		renew_page(http, client);
	client->rendered_bytes = http->rendered_bytes;
	return MHD(queue_response)(connection, MHD_HTTP_OK, http->page);
}

static struct addrinfo *resolve(const char *address)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	char host[256], port[6], extra;
	struct addrinfo *found;
	int error;

	if ((sscanf(address, "[%255[^]]]:%5[0-9]%c", host, port, &extra) != 2 &&
	     sscanf(address, "%255[^:]:%5[0-9]%c", host, port, &extra) != 2) ||
	    strtol(port, NULL, 10) > UINT16_MAX)
		usage_error("--listen wants ADDRESS:PORT, such as 127.0.0.1:9847 or [::]:9847");
	error = getaddrinfo(host, port, &hints, &found);
	if (error)
		errx(1, "cannot listen on %s: %s", SAFE(address), gai_strerror(error));
	return found;
}

static int listen_on(const char *address)
{
	struct addrinfo *found = resolve(address);
	int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN))
		err(1, "cannot listen on %s", SAFE(address));
	freeaddrinfo(found);
	return fd;
}

struct http *http_start(const char *address, http_render_fn render, void *context)
{
	struct http *http = must(calloc(1, sizeof(*http)));

	http->render = render;
	http->context = context;
	/* The library's own limit leaves room for clients that are being closed. */
	http->daemon = MHD(start_daemon)(MHD_USE_EPOLL, 0, NULL, NULL, answer, http,
					 MHD_OPTION_LISTEN_SOCKET, listen_on(address),
					 MHD_OPTION_CONNECTION_LIMIT, 2 * MAX_CLIENTS,
					 MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
					 MHD_OPTION_NOTIFY_CONNECTION, track_client, http,
					 MHD_OPTION_END);
	if (!http->daemon)
		err(1, "cannot start the HTTP server");
	warnx("serving http://%.*s:%u/metrics", (int)(strrchr(address, ':') - address), address,
	      MHD(get_daemon_info)(http->daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
	return http;
}

void http_run(struct http *http, int other_fd, int timeout_ms)
{
	struct pollfd wanted[] = {
		{ MHD(get_daemon_info)(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0 },
		{ other_fd, POLLIN, 0 },
	};
	MHD_UNSIGNED_LONG_LONG due_ms;

	if (MHD(get_timeout)(http->daemon, &due_ms) == MHD_YES && due_ms < (unsigned int)timeout_ms)
		timeout_ms = due_ms;
	poll(wanted, ARRAY_SIZE(wanted), timeout_ms);
	if (MHD(run)(http->daemon) != MHD_YES)
		err(1, "the HTTP server failed");
}

void http_stop(struct http *http)
{
	MHD(stop_daemon)(http->daemon);
	if (http->page)
		MHD(destroy_response)(http->page);
	free(http);
}
