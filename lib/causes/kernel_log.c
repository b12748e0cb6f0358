// SPDX-License-Identifier: GPL-2.0-or-later
#include "causes/kernel_log.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define RECORD_BYTES 8192
#define DRIVER ";mlx5_core "

/* As in syslog. A process's line has a facility, which makes its priority higher than these. */
#define LEVEL_CRITICAL 2
#define LEVEL_WARNING 4
#define LEVEL_ANY 7

/* clang-format off */
/* The first that fits counts. Refused commands are mostly an application's, or our own. */
static const struct {
	const char *text;
	unsigned int level; /* the highest at which it fits */
	enum log_kind kind;
	const char *words;
} patterns[] = {
	{ "Fatal error ", LEVEL_ANY, LOG_FAULT, "the adapter had a fatal error" },
	{ "health recovery failed", LEVEL_ANY, LOG_FAULT, "the adapter did not recover from a reset" },
	{ "PCI slot is unavailable", LEVEL_ANY, LOG_FAULT, "the adapter left the PCIe bus" },
	{ "health compromised", LEVEL_ANY, LOG_FAULT, "the firmware's heartbeat stopped" },
	{ "timeout. Will cause a leak", LEVEL_ANY, LOG_FAULT, "a firmware command timed out" },
	{ "Health issue observed", LEVEL_CRITICAL, LOG_FAULT, "the firmware reported a critical error" },
	{ "Health issue observed, High temp", LEVEL_WARNING, LOG_CAUTION, "the adapter overheated" },
	{ "Health issue observed", LEVEL_WARNING, LOG_CAUTION, "the firmware reported an error" },
	{ "High temperature on sensors", LEVEL_ANY, LOG_CAUTION, "the adapter or its transceiver overheated" },
	{ "recovered after timeout", LEVEL_ANY, LOG_CAUTION, "a firmware command was answered late" },
	{ "waiting for command semaphore", LEVEL_ANY, LOG_CAUTION, "the firmware's command queue was full" },
	{ "waiting for a slot", LEVEL_ANY, LOG_CAUTION, "the firmware's command queue was full" },
	{ "out of queue timeout", LEVEL_ANY, LOG_CAUTION, "the firmware's command queue was full" },
	{ "Cable error, Power budget", LEVEL_ANY, LOG_CABLE, "the transceiver needs too much power" },
	{ "Cable error, One or more", LEVEL_ANY, LOG_CABLE, "the PCIe slot has too little power for the port" },
	{ "Cable error, High Temp", LEVEL_ANY, LOG_CABLE, "the transceiver overheated" },
	{ "Cable error, Bad or shorted", LEVEL_ANY, LOG_CABLE, "the cable is bad or shorted" },
	{ "Cable error, Bus stuck", LEVEL_ANY, LOG_CABLE, "the transceiver does not answer" },
	{ "Cable error, No EEPROM", LEVEL_ANY, LOG_CABLE, "the transceiver does not answer" },
	{ "Cable error", LEVEL_ANY, LOG_CABLE, "the adapter refused the cable" },
	{ "Detected insufficient power", LEVEL_ANY, LOG_LOW_POWER, "the PCIe slot has too little power" },
};
/* clang-format on */

/* A record is "PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;TEXT", and then more lines about its device. */
bool log_line_parse(const char *record, struct log_line *line)
{
	const char *text = strchr(record, ';');
	uint64_t numbers[3];
	size_t length;

	if (!text || !starts_with(text, DRIVER))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		char *end;

		numbers[i] = strtoull(record, &end, 10);
		if (end == record || *end != ',')
			return false;
		record = end + 1;
	}
	text += strlen(DRIVER);
	length = strspn(text, "0123456789abcdef:.");
	/* A netdev's lines have its name before the colon. */
	if (length < 2 || length > sizeof(line->address) || !starts_with(text + length - 1, ": "))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		const char *found = strstr(text, patterns[i].text);

		if (!found || found > text + strcspn(text, "\n") || numbers[0] > patterns[i].level)
			continue;
		*line = (struct log_line){ "", patterns[i].kind, patterns[i].words, numbers[2] };
		memcpy(line->address, text, length - 1);
		return true;
	}
	return false;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int log_fd = -1;
static VEC(struct log_line) last_lines; /* of each function and kind */
static uint64_t line_count;

static struct log_line *last_line(const char *address, enum log_kind kind)
{
	vec_for_each(line, &last_lines)
		if (line->kind == kind && strcmp(line->address, address) == 0)
			return line;
	return NULL;
}

static int catch_up(void)
{
	char record[RECORD_BYTES + 1];
	struct stat file;

	/* A container may have the console or /dev/null by this name. */
	if (log_fd < 0 && (stat("/dev/kmsg", &file) || file.st_rdev != makedev(1, 11)))
		return -ENOENT;
	if (log_fd < 0)
		log_fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	while (log_fd >= 0) {
		const ssize_t size = read(log_fd, record, RECORD_BYTES);
		struct log_line line, *last;

		/* EPIPE says that the log has wrapped, and the next read gives its oldest line. */
		if (size < 0 && (errno == EPIPE || errno == EINTR))
			continue;
		if (size <= 0)
			return !size || errno == EAGAIN ? 0 : -errno;
		record[size] = '\0';
		if (!log_line_parse(record, &line))
			continue;
		line_count++;
		last = last_line(line.address, line.kind);
		if (last)
			*last = line;
		else
			vec_push(&last_lines, line);
	}
	return -errno;
}

uint64_t kernel_log_count(void)
{
	uint64_t count;

	pthread_mutex_lock(&lock);
	if (log_fd >= 0)
		catch_up();
	count = line_count;
	pthread_mutex_unlock(&lock);
	return count;
}

int kernel_log_read(const char *pci_address, struct part *part)
{
	static const struct {
		enum fact_id words, time;
	} facts[] = {
		[LOG_FAULT] = { FACT_LOG_FAULT, FACT_LOG_FAULT_AT },
		[LOG_CABLE] = { FACT_LOG_CABLE, FACT_LOG_CABLE_AT },
		[LOG_CAUTION] = { FACT_LOG_WARNING, FACT_LOG_WARNING_AT },
	};
	int ret;

	pthread_mutex_lock(&lock);
	ret = catch_up();
	for (enum log_kind kind = 0; !ret && kind < ARRAY_SIZE(facts); kind++) {
		const struct log_line *line = last_line(pci_address, kind);

		part_set_fact(part, facts[kind].words,
			      line ? fact_text(facts[kind].words, line->words) : ABSENT_VALUE);
		part_set_fact(part, facts[kind].time, number_value(line ? line->us : 0));
	}
	if (!ret)
		part_set_fact(part, FACT_LOW_POWER,
			      flag_value(last_line(pci_address, LOG_LOW_POWER)));
	pthread_mutex_unlock(&lock);
	return ret;
}
