// SPDX-License-Identifier: GPL-2.0-or-later
/* What each key does. */
#include "screen.h"

#include <curses.h>

#include "player.h"

#define CONTROL(letter) ((letter)&0x1f)
#define ESCAPE 0x1b
#define DELETE 0x7f
#define OWNER_VIEWS (VIEW_PEERS - VIEW_PROCESSES + 1)
#define FAR 1000000000L
#define LIVE_INTERVAL_MAX_NS (60 * NS_PER_S)

static void step_interval(struct top *top, bool longer)
{
	static const int steps_ms[] = { 10,   20,    50,    100,   200,	   500,	   1000,   2000,
					5000, 10000, 30000, 60000, 300000, 900000, 3600000 };
	const int64_t now_ns = top_step_ns(top);

	for (size_t i = 0; i < ARRAY_SIZE(steps_ms); i++) {
		const int64_t step_ns =
			steps_ms[longer ? i : ARRAY_SIZE(steps_ms) - 1 - i] * NS_PER_MS;

		if (step_ns > LIVE_INTERVAL_MAX_NS && !top->replays)
			continue;
		if (longer ? step_ns > now_ns : step_ns < now_ns) {
			top->interval_ns = step_ns;
			return;
		}
	}
}

/* How many rows a key moves by; 0 if it is no such key. */
static long motion_of(int key, long page)
{
	if (key == KEY_DOWN || key == 'j')
		return 1;
	if (key == KEY_UP || key == 'k')
		return -1;
	if (key == KEY_END || key == 'G')
		return FAR;
	if (key == KEY_HOME || key == 'g')
		return -FAR;
	return key == KEY_NPAGE ? page : key == KEY_PPAGE ? -page : 0;
}

static bool is_enter(int key)
{
	return key == '\r' || key == '\n' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
	return key == KEY_BACKSPACE || key == DELETE || key == '\b';
}

static void edit(char *text, size_t size, int key)
{
	size_t length = strlen(text);

	if (key == ESCAPE || key == CONTROL('U')) {
		length = 0;
	} else if (is_backspace(key)) {
		while (length && (text[--length] & 0xc0) == 0x80)
			continue; /* to the first byte of a UTF-8 character */
	} else if (key >= ' ' && key <= UINT8_MAX && length + 1 < size) {
		text[length++] = (char)key;
	}
	text[length] = '\0';
}

static void type_time(struct top *top, int key)
{
	struct playback *playback = &top->playback;

	edit(playback->answer, sizeof(playback->answer), key);
	playback->asking = key != ESCAPE && !is_enter(key);
	if (is_enter(key) && playback->answer[0])
		player_go_to_typed(top, playback->answer);
}

/* Returns false for a key that does not move through a recording. */
static bool travel(struct top *top, int key)
{
	switch (key) {
	case 't':
		player_forward(top);
		break;
	case 'T':
		player_back(top);
		break;
	case 'b':
		top->playback.asking = true;
		top->playback.answer[0] = '\0';
		break;
	case 'n':
		top->playback.searching = true;
		break;
	case 'A':
		player_go_to(top, 1);
		break;
	case 'Z':
		player_go_to(top, INT64_MAX);
		break;
	default:
		return false;
	}
	top->paused = true;
	return true;
}

static void type_filter(struct top *top, int key)
{
	struct view *view = top_view(top);

	edit(view->filter, sizeof(view->filter), key);
	view_arrange(view);
	if (key >= KEY_MIN)
		view_move(view, motion_of(key, (long)view->page));
	top->typing = key != ESCAPE && !is_enter(key);
}

static void browse_help(struct top *top, int key)
{
	const long motion = motion_of(key, LINES > 3 ? LINES - 2 : 1);

	/* Drawing knows the text's length, and keeps this within it. */
	top->help_first = (int)(top->help_first % FAR + motion);
	top->helping = motion != 0;
}

static void go_back(struct top *top)
{
	struct view *view = top_view(top);

	if (view->filter[0]) {
		view->filter[0] = '\0';
		view_arrange(view);
	} else {
		top->opened = false;
	}
}

static void switch_to(struct top *top, unsigned int tab)
{
	top_show(top, top_view_in_tab(top, tab % TAB_COUNT));
}

/* From another tab, the first press only shows the second. */
static void regroup(struct top *top, unsigned int steps)
{
	const unsigned int next = (top->owners - VIEW_PROCESSES + steps) % OWNER_VIEWS;

	top_show(top, top->tab == top->owners ? VIEW_PROCESSES + next : top->owners);
}

static void command(struct top *top, int key)
{
	const unsigned int tab = top->tab == VIEW_LINKS ? 0 : top->tab == top->owners ? 1 : 2;
	struct view *view = top_view(top);

	switch (key) {
	case '1':
	case '2':
	case '3':
		switch_to(top, (unsigned int)(key - '1'));
		break;
	case '\t':
		switch_to(top, tab + 1);
		break;
	case KEY_BTAB:
		switch_to(top, tab + TAB_COUNT - 1);
		break;
	case 'o':
		regroup(top, 1);
		break;
	case 'O':
		regroup(top, OWNER_VIEWS - 1);
		break;
	case KEY_RIGHT:
	case 's':
		view_sort_next(view, 1);
		break;
	case KEY_LEFT:
	case 'S':
		view_sort_next(view, -1);
		break;
	case 'r':
		view->descending = !view->descending;
		view_arrange(view);
		break;
	case '/':
		top->typing = true;
		break;
	case ' ':
	case 'p':
		top->paused = !top->paused;
		break;
	case '<':
	case '-':
		step_interval(top, false);
		break;
	case '>':
	case '+':
		step_interval(top, true);
		break;
	case 'h':
	case '?':
	case KEY_F(1):
		top->helping = true;
		top->help_first = 0;
		break;
	case 'q':
		top->done = true;
		break;
	default:
		if (key == ESCAPE || is_backspace(key))
			go_back(top);
		else if (is_enter(key) && top->opened)
			top->opened = false;
		else if (is_enter(key))
			top_open_selected(top);
		else
			view_move(view, motion_of(key, (long)view->page));
	}
}

void input_key(struct top *top, int key)
{
	if (key == KEY_RESIZE || key == CONTROL('L')) {
		clearok(curscr, TRUE);
		return;
	}
	top->removed.text[0] = top->playback.notice.text[0] = '\0';
	if (top->playback.asking)
		type_time(top, key);
	else if (top->typing)
		type_filter(top, key);
	else if (top->helping)
		browse_help(top, key);
	else if (!top->replays || !travel(top, key))
		command(top, key);
}
