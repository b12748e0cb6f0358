// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * HTTP clients for an exporter on 127.0.0.1.
 *
 *   scrape get PORT                  prints /metrics, if it is valid
 *   scrape load PORT CLIENTS COUNT   each client scrapes COUNT times; prints the valid replies
 *   scrape time ROUNDS PORT...       takes turns; prints each one's median microseconds and bytes
 *   scrape raw PORT                  sends stdin, closes its side, and prints what comes back
 *   scrape bad PORT KIND COUNT       misbehaves on COUNT connections until all are dropped
 */
#include <netinet/in.h>
#include <poll.h>
#include <time.h>

#include "../lab/tools/tool.h"

#define REQUEST "GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"
#define REPLY_BYTES (64U << 20)
#define PATIENCE_SECONDS 120
#define MOST 1000

static char reply[REPLY_BYTES];

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static int connect_to(const char *port, int receive_bytes)
{
	const struct sockaddr_in address = { .sin_family = AF_INET,
					     .sin_port = htons((uint16_t)number(port, 65535)),
					     .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	const int fd = socket(AF_INET, SOCK_STREAM, 0);

	MUST(fd >= 0);
	MUST(!setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)));
	if (receive_bytes)
		MUST(!setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &receive_bytes, sizeof(receive_bytes)));
	MUST(!connect(fd, (const struct sockaddr *)&address, sizeof(address)));
	return fd;
}

static bool say(int fd, const char *text)
{
	return send(fd, text, strlen(text), MSG_NOSIGNAL | MSG_DONTWAIT) >= 0 || errno == EAGAIN;
}

/* Returns the body. One that comes in chunks, as node_exporter's does, keeps their marks. */
static char *fetch(int fd, size_t *length)
{
	static const char last_chunk[] = "\r\n0\r\n\r\n", field[] = "\r\nContent-Length: ";
	size_t used = 0, wanted = 0;
	char *body = NULL;

	MUST(say(fd, REQUEST));
	for (;;) {
		const ssize_t got = read(fd, reply + used, sizeof(reply) - 1 - used);

		if (got <= 0)
			errx(1, "the reply ended after %zu bytes", used);
		used += (size_t)got;
		reply[used] = '\0';
		if (!body && (body = strstr(reply, "\r\n\r\n"))) {
			const char *found =
				memmem(reply, (size_t)(body - reply), field, strlen(field));

			if (strncmp(reply, "HTTP/1.1 200 ", 13) != 0)
				errx(1, "the reply begins with %.40s", reply);
			wanted = found ? strtoul(found + strlen(field), NULL, 10) : 0;
			body += 4;
		}
		if (!body)
			continue;
		*length = used - (size_t)(body - reply);
		if (wanted ? *length == wanted
			   : strcmp(reply + used - strlen(last_chunk), last_chunk) == 0)
			return body;
	}
}

/* Whether the text has been seen since the last call with NULL. */
static bool seen(const char *text, size_t length)
{
	static struct slot {
		uint64_t hash;
		unsigned int round;
	} slots[1 << 19];
	static unsigned int round;
	uint64_t hash = 0;
	size_t i;

	if (!text)
		return !++round;
	while (length--)
		hash = (hash ^ (unsigned char)*text++) * 0x100000001b3U + (hash >> 29);
	for (i = hash % ARRAY_SIZE(slots); slots[i].round == round; i = (i + 1) % ARRAY_SIZE(slots))
		if (slots[i].hash == hash)
			return true;
	slots[i] = (struct slot){ hash, round };
	return false;
}

/* Returns what follows {NAME="VALUE",...}, or NULL if that is not there. */
static const char *after_labels(const char *at)
{
	do {
		const char *name = ++at;

		while (*at == '_' || (*at >= 'a' && *at <= 'z'))
			at++;
		if (at == name || at[0] != '=' || at[1] != '"')
			return NULL;
		for (at += 2; *at != '"'; at++)
			if (!*at || *at == '\n' || (*at == '\\' && !strchr("\\\"n", *++at)))
				return NULL;
	} while (*++at == ',');
	return *at == '}' ? at + 1 : NULL;
}

static bool is_series(const char *line, const char *end, const char *name, size_t length)
{
	const char *at = line + length;

	if (!name || strncmp(line, name, length) != 0)
		return false;
	if (*at == '{')
		at = after_labels(at);
	if (!at || *at != ' ' || at + 1 == end || seen(line, (size_t)(at - line)))
		return false;
	/* Only a transceiver's power and temperature can be negative. */
	if (at[1] == '-' && strncmp(line, "rdma_module_", 12) == 0)
		at++;
	while (++at < end)
		if ((*at < '0' || *at > '9') && *at != '.')
			return false;
	return true;
}

/* Unlike promtool, it also refuses a series that comes twice and a family that is split. */
static void validate(const char *body)
{
	static const char last[] = "rdma_scrape_duration_seconds";
	const char *name = NULL, *end;
	size_t length = 0;

	seen(NULL, 0);
	for (const char *line = body; *line; line = end + 1) {
		bool valid;

		end = strchr(line, '\n');
		if (end && line[0] == '#' && strncmp(line, "# HELP ", 7) == 0) {
			name = line + 7;
			length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
			valid = name[length] == ' ' && !seen(line, 7 + length) &&
				strncmp(end, "\n# TYPE ", 8) == 0 &&
				strncmp(end + 8, name, length + 1) == 0 &&
				(end = strchr(end + 1, '\n'));
		} else {
			valid = end && is_series(line, end, name, length);
		}
		if (!valid)
			errx(1, "invalid or repeated: %.200s", line);
	}
	if (!name || strncmp(name, last, strlen(last)) != 0)
		errx(1, "the reply does not end with %s", last);
}

static void get(const char *port)
{
	size_t length;
	const char *body = fetch(connect_to(port, 0), &length);

	validate(body);
	fputs(body, stdout);
}

/* Every tenth scrape is on a new connection. */
static void scrape_often(const char *port, unsigned long count)
{
	size_t length;
	int fd = -1;

	for (unsigned long i = 0; i < count; i++) {
		if (i % 10 == 0) {
			close(fd);
			fd = connect_to(port, 0);
		}
		validate(fetch(fd, &length));
	}
}

static void load(const char *port, unsigned long clients, unsigned long count)
{
	unsigned long valid = 0;
	int status;

	while (clients--) {
		const pid_t child = fork();

		MUST(child >= 0);
		if (!child) {
			scrape_often(port, count);
			exit(0);
		}
	}
	while (wait(&status) > 0)
		valid += status ? 0 : count;
	printf("%lu\n", valid);
}

static int time_compare(const void *a, const void *b)
{
	return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

static void time_ports(unsigned long rounds, char **ports, int count)
{
	static struct {
		long us[MOST];
		size_t bytes;
		int fd;
	} servers[8];

	MUST(count <= (int)ARRAY_SIZE(servers));
	for (unsigned long round = 0; round <= rounds; round++) {
		for (int i = 0; i < count; i++) {
			long start;

			/* The previous server's work after its reply must not count here. */
			poll(NULL, 0, 50);
			if (!round)
				servers[i].fd = connect_to(ports[i], 0);
			start = now_us();
			fetch(servers[i].fd, &servers[i].bytes);
			if (round) /* the first only warms up */
				servers[i].us[round - 1] = now_us() - start;
		}
	}
	for (int i = 0; i < count; i++) {
		qsort(servers[i].us, rounds, sizeof(long), time_compare);
		printf("%ld %zu\n", servers[i].us[rounds / 2], servers[i].bytes);
	}
}

static void raw(const char *port)
{
	const size_t length = fread(reply, 1, sizeof(reply), stdin);
	const int fd = connect_to(port, 0);
	ssize_t got;

	send(fd, reply, length, MSG_NOSIGNAL);
	shutdown(fd, SHUT_WR);
	while ((got = read(fd, reply, sizeof(reply))) > 0)
		fwrite(reply, 1, (size_t)got, stdout);
}

static const struct misbehaviour {
	const char *name, *first;
	int times;
	int drip_bytes; /* to send at each step */
} misbehaviours[] = {
	{ "silent", "", 0, 0 },
	{ "drip", "GET /metrics HTTP/1.1\r\nX: ", 1, 1 },
	{ "idle", "GET /healthz HTTP/1.1\r\n\r\n", 1, 0 },
	{ "idle-drip", "GET /healthz HTTP/1.1\r\n\r\n", 1, 1 },
	/* Asks for more than the sockets hold. A byte sent to a closed one shows that it is. */
	{ "stall", REQUEST, 40, 1 },
	{ "chunk", "POST /metrics HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", 1, 65536 },
	/* Leaves while its replies are being written. */
	{ "leave", REQUEST, 40, -1 },
};

static void misbehave(const char *port, const struct misbehaviour *how, unsigned long count)
{
	static struct pollfd fds[MOST];
	unsigned long left = count;

	for (unsigned long i = 0; i < count; i++) {
		fds[i] = (struct pollfd){ connect_to(port, 4096), POLLRDHUP };
		for (int times = 0; times < how->times; times++)
			say(fds[i].fd, how->first);
		if (how->drip_bytes < 0) {
			close(fds[i].fd);
			left--;
		}
	}
	puts("connected");
	fflush(stdout);
	memset(reply, '1', how->drip_bytes > 0 ? (size_t)how->drip_bytes : 0);
	for (int steps = 0; left && steps < 2 * PATIENCE_SECONDS; steps++) {
		poll(NULL, 0, 500);
		poll(fds, count, 0);
		for (unsigned long i = 0; i < count; i++) {
			if (fds[i].fd >= 0 &&
			    (fds[i].revents || (*reply && !say(fds[i].fd, reply)))) {
				close(fds[i].fd);
				fds[i].fd = -1;
				left--;
			}
		}
	}
	printf("%lu ended\n", count - left);
}

static void bad(const char *port, const char *kind, unsigned long count)
{
	for (size_t i = 0; i < ARRAY_SIZE(misbehaviours); i++) {
		if (strcmp(misbehaviours[i].name, kind) == 0) {
			misbehave(port, &misbehaviours[i], count);
			return;
		}
	}
	errx(2, "unknown kind %s", kind);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (argc == 3 && strcmp(mode, "get") == 0)
		get(argv[2]);
	else if (argc == 5 && strcmp(mode, "load") == 0)
		load(argv[2], number(argv[3], 64), number(argv[4], 100000));
	else if (argc > 3 && strcmp(mode, "time") == 0)
		time_ports(number(argv[2], MOST), argv + 3, argc - 3);
	else if (argc == 3 && strcmp(mode, "raw") == 0)
		raw(argv[2]);
	else if (argc == 5 && strcmp(mode, "bad") == 0)
		bad(argv[2], argv[3], number(argv[4], MOST));
	else
		errx(2, "the usage is at the top of testsuite/tools/scrape.c");
	return 0;
}
