// SPDX-License-Identifier: GPL-2.0-or-later
#include "terminal.h"

#include <bsd/string.h>
#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "base/stop.h"

/* How long Esc waits for the rest of a function key. The default of a second feels broken. */
#define ESCAPE_MS 100
/* Input that is always ready and never gives a key: the terminal is no longer ours to read. */
#define EMPTY_READS_MAX 100

static const int fatal_signals[] = {
	SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT, SIGTRAP, SIGSYS,
	SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, SIGVTALRM
};
static struct sigaction earlier[ARRAY_SIZE(fatal_signals)];
static struct termios shell_modes;
static char farewell[256];
static SCREEN *screen;

static const char *capability(const char *name)
{
	const char *text = tigetstr(name);

	return text ? text : "";
}

static int unusable(struct stat_error *err)
{
	const char *type = getenv("TERM");

	if (!type || !*type)
		return error_set(err, ENOTTY, "top cannot draw here: TERM is not set");
	return error_set(err, ENOTTY, "top cannot draw on a terminal of type \"%.80s\" (TERM)",
			 type);
}

int terminal_check(struct stat_error *err)
{
	bool can_move;
	int found;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return error_set(err, ENOTTY, "top needs a terminal for its input and its output");
	if (setupterm(NULL, STDOUT_FILENO, &found) != OK)
		return unusable(err);
	can_move = *capability("cup");
	del_curterm(cur_term);
	return can_move ? 0 : unusable(err);
}

/* endwin() is not safe in a signal handler, so what it would send is put together beforehand. */
static void compose_farewell(void)
{
	static const char *const names[] = { "sgr0", "cnorm", "rmkx", "rmcup" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const size_t start = strlen(farewell);
		char *delay;

		strlcat(farewell, capability(names[i]), sizeof(farewell));
		delay = strstr(farewell + start, "$<");
		if (delay)
			*delay = '\0';
	}
}

static void on_fatal_signal(int number)
{
	tcsetattr(STDOUT_FILENO, TCSANOW, &shell_modes);
	for (const char *byte = farewell; *byte && write(STDOUT_FILENO, byte, 1) == 1;)
		byte++;
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &earlier[i], NULL);
	raise(number);
}

static void catch_fatal_signals(void)
{
	const struct sigaction action = { .sa_handler = on_fatal_signal };

	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		sigaction(fatal_signals[i], NULL, &earlier[i]);
		if (earlier[i].sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
	}
}

int terminal_open(struct stat_error *err)
{
	/* Buffered, a message before exit() comes after the screen is gone, and so can be read. */
	static char last_words[BUFSIZ];

	setvbuf(stderr, last_words, _IOFBF, sizeof(last_words));
	tcgetattr(STDOUT_FILENO, &shell_modes);
	/* Curses handles the signals that nobody has claimed: that leaves it Ctrl-Z and resizes. */
	stop_catch();
	/* These would pin the size. */
	unsetenv("LINES");
	unsetenv("COLUMNS");
	screen = newterm(NULL, stdout, stdin);
	if (!screen) {
		stop_release();
		return unusable(err);
	}
	compose_farewell();
	catch_fatal_signals();
	atexit(terminal_close);
	cbreak();
	noecho();
	nonl();
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	curs_set(0);
	if (!getenv("ESCDELAY"))
		set_escdelay(ESCAPE_MS);
	return 0;
}

void terminal_close(void)
{
	if (!screen)
		return;
	endwin();
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &earlier[i], NULL);
	/* Their handlers in curses use the screen. */
	signal(SIGTSTP, SIG_DFL);
	signal(SIGWINCH, SIG_DFL);
	delscreen(screen);
	screen = NULL;
	stop_release();
}

static int wait_for_key(int64_t deadline_ns, const sigset_t *signals)
{
	static unsigned int empty_reads;
	struct pollfd ends[] = { { STDIN_FILENO, POLLIN }, { STDOUT_FILENO, 0 } };
	const int64_t now_ns = monotonic_ns();
	const int64_t left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
	const struct timespec left = { left_ns / NS_PER_S, left_ns % NS_PER_S };
	int key;

	ppoll(ends, ARRAY_SIZE(ends), &left, signals);
	if ((ends[0].revents | ends[1].revents) & (POLLHUP | POLLERR | POLLNVAL))
		return TERMINAL_LOST;
	key = getch();
	empty_reads = key == ERR && ends[0].revents ? empty_reads + 1 : 0;
	if (empty_reads > EMPTY_READS_MAX)
		return TERMINAL_LOST;
	return key == ERR ? TERMINAL_NO_KEY : key;
}

int terminal_key(int64_t deadline_ns)
{
	static const int wakers[] = { SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGWINCH, SIGTSTP };
	sigset_t blocked, usual;
	int key;

	/* Blocked outside ppoll(), a signal cannot slip in between the checks and the sleep. */
	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(wakers); i++)
		sigaddset(&blocked, wakers[i]);
	sigprocmask(SIG_BLOCK, &blocked, &usual);
	key = getch();
	if (key == ERR)
		key = stop_requested() ? TERMINAL_NO_KEY : wait_for_key(deadline_ns, &usual);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return key;
}
