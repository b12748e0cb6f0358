// SPDX-License-Identifier: GPL-2.0-or-later
#include "terminal.h"

#include <bsd/string.h>
#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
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
static char leave_sequence[256];
static SCREEN *screen;
static volatile sig_atomic_t must_suspend;
/* Resizes and Ctrl-Z. They are blocked outside terminal_key(), and wake `events` meanwhile. */
static sigset_t curses_signals;
static int signals = -1, events = -1;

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
static void compose_leave_sequence(void)
{
	static const char *const names[] = { "sgr0", "cnorm", "rmkx", "rmcup" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const size_t start = strlen(leave_sequence);
		char *delay;

		strlcat(leave_sequence, capability(names[i]), sizeof(leave_sequence));
		delay = strstr(leave_sequence + start, "$<");
		if (delay)
			*delay = '\0';
	}
}

static void on_fatal_signal(int number)
{
	tcsetattr(STDOUT_FILENO, TCSANOW, &shell_modes);
	for (const char *byte = leave_sequence; *byte && write(STDOUT_FILENO, byte, 1) == 1;)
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

static void on_suspend(int number)
{
	(void)number;
	must_suspend = true;
}

/* If it were left to curses, each redraw would ignore Ctrl-Z and so discard one that is pending. */
static void catch_suspend(void)
{
	if (signal(SIGTSTP, on_suspend) == SIG_IGN)
		signal(SIGTSTP, SIG_IGN);
}

static void suspend(void)
{
	must_suspend = false;
	endwin();
	signal(SIGTSTP, SIG_DFL);
	raise(SIGTSTP);
	catch_suspend();
	doupdate();
}

static void unwatch(void)
{
	close(events);
	close(signals);
	pthread_sigmask(SIG_UNBLOCK, &curses_signals, NULL);
}

static int watch(struct stat_error *err)
{
	struct epoll_event readable = { .events = EPOLLIN }, hung_up = { 0 };

	sigemptyset(&curses_signals);
	sigaddset(&curses_signals, SIGWINCH);
	sigaddset(&curses_signals, SIGTSTP);
	pthread_sigmask(SIG_BLOCK, &curses_signals, NULL);
	signals = signalfd(-1, &curses_signals, SFD_CLOEXEC);
	events = epoll_create1(EPOLL_CLOEXEC);
	if (signals >= 0 && events >= 0 && !epoll_ctl(events, EPOLL_CTL_ADD, signals, &readable) &&
	    !epoll_ctl(events, EPOLL_CTL_ADD, STDIN_FILENO, &readable) &&
	    !epoll_ctl(events, EPOLL_CTL_ADD, STDOUT_FILENO, &hung_up))
		return 0;
	error_system(err, errno, "cannot wait for the terminal");
	unwatch();
	return -err->cause;
}

int terminal_open(struct stat_error *err)
{
	/* Buffered, a message before exit() comes after the screen is gone, and so can be read. */
	static char stderr_buffer[BUFSIZ];

	if (watch(err))
		return -err->cause;
	setvbuf(stderr, stderr_buffer, _IOFBF, sizeof(stderr_buffer));
	tcgetattr(STDOUT_FILENO, &shell_modes);
	/* Curses handles the signals that nobody has claimed: that leaves it resizes. */
	stop_catch();
	catch_suspend();
	/* These would pin the size. */
	unsetenv("LINES");
	unsetenv("COLUMNS");
	screen = newterm(NULL, stdout, stdin);
	if (!screen) {
		unwatch();
		stop_release();
		return unusable(err);
	}
	compose_leave_sequence();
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
	/* Their handlers need the screen. */
	signal(SIGTSTP, SIG_DFL);
	signal(SIGWINCH, SIG_DFL);
	delscreen(screen);
	screen = NULL;
	unwatch();
	stop_release();
}

int terminal_fd(void)
{
	return events;
}

int terminal_key(void)
{
	static unsigned int empty_reads;
	struct pollfd ends[] = { { STDIN_FILENO, POLLIN }, { STDOUT_FILENO, 0 } };
	int key;

	pthread_sigmask(SIG_UNBLOCK, &curses_signals, NULL);
	if (must_suspend)
		suspend();
	pthread_sigmask(SIG_BLOCK, &curses_signals, NULL);
	poll(ends, ARRAY_SIZE(ends), 0);
	if ((ends[0].revents | ends[1].revents) & (POLLHUP | POLLERR | POLLNVAL))
		return TERMINAL_LOST;
	key = getch();
	empty_reads = key == ERR && ends[0].revents ? empty_reads + 1 : 0;
	if (empty_reads > EMPTY_READS_MAX)
		return TERMINAL_LOST;
	return key == ERR ? TERMINAL_NO_KEY : key;
}
