// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * measure ROUNDS RESET COMMAND... [:: COMMAND...]...
 *
 * Runs the commands in turn, ROUNDS times, with the shell command RESET before each. For each it
 * prints: median wall and CPU microseconds; the median of each, in thousandths of the second
 * command's in the same round; the median of the emulated firmware's commands; and peak KiB.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define COMMANDS_MAX 8
#define ROUNDS_MAX 1000

struct command {
	char **argv;
	long wall_us[ROUNDS_MAX], cpu_us[ROUNDS_MAX], firmware[ROUNDS_MAX];
	long peak_kib;
};

/* The sum of the last column of the tally. The stand-in driver has no firmware, and gives 0. */
static long firmware_commands(void)
{
	FILE *tally = fopen("/proc/labfw/tally", "re");
	char line[256];
	long sum = 0;

	if (!tally)
		return 0;
	while (fgets(line, sizeof(line), tally))
		sum += strtol(strrchr(line, ' ') ?: line, NULL, 10);
	fclose(tally);
	return sum;
}

static void run(char **argv, struct rusage *usage)
{
	const pid_t pid = fork();
	int status;

	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		if (argv[0] && freopen("/dev/null", "w", stdout) &&
		    freopen("/tmp/measure.err", "w", stderr))
			execvp(argv[0], argv);
		_exit(127);
	}
	if (wait4(pid, &status, 0, usage) < 0)
		err(1, "wait4");
	if (status)
		errx(1, "%s failed with wait status %d; see /tmp/measure.err", argv[0], status);
}

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void time_once(struct command *command, char *reset, long round)
{
	struct rusage usage;

	if (*reset)
		run((char *[]){ "bash", "-c", reset, NULL }, &usage);
	command->firmware[round] = -firmware_commands();
	command->wall_us[round] = -now_us();
	run(command->argv, &usage);
	command->wall_us[round] += now_us();
	command->firmware[round] += firmware_commands();
	command->cpu_us[round] = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
				 usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
	if (usage.ru_maxrss > command->peak_kib)
		command->peak_kib = usage.ru_maxrss;
}

static int long_compare(const void *a, const void *b)
{
	return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

/* With `base`, in thousandths of it. The machine's speed drifts, so rounds are compared singly. */
static long median(const long *numbers, const long *base, long count)
{
	long sorted[ROUNDS_MAX] = { 0 };

	for (long i = 0; i < count; i++)
		sorted[i] = base && base[i] ? numbers[i] * 1000 / base[i] : numbers[i];
	qsort(sorted, (size_t)count, sizeof(*sorted), long_compare);
	return sorted[count / 2];
}

static void report(const struct command *command, const struct command *base, long rounds)
{
	printf("%ld %ld %ld %ld %ld %ld\n", median(command->wall_us, NULL, rounds),
	       median(command->cpu_us, NULL, rounds),
	       median(command->wall_us, base->wall_us, rounds),
	       median(command->cpu_us, base->cpu_us, rounds),
	       median(command->firmware, NULL, rounds), command->peak_kib);
}

int main(int argc, char **argv)
{
	static struct command commands[COMMANDS_MAX];
	const long rounds = argc > 3 ? strtol(argv[1], NULL, 10) : 0;
	size_t count = 0;

	if (rounds < 1 || rounds > ROUNDS_MAX)
		errx(2, "usage: measure ROUNDS RESET COMMAND... [:: COMMAND...]...");
	for (int i = 3; i < argc && count < COMMANDS_MAX; i++) {
		commands[count++].argv = &argv[i];
		while (i < argc && strcmp(argv[i], "::") != 0)
			i++;
		argv[i] = NULL;
	}
	/* Each round starts with another command, so that none always follows the same one. */
	for (long round = 0; round < rounds; round++) {
		for (size_t i = 0; i < count; i++)
			time_once(&commands[(i + (size_t)round) % count], argv[2], round);
	}
	for (size_t i = 0; i < count; i++)
		report(&commands[i], &commands[count > 1], rounds);
	return 0;
}
