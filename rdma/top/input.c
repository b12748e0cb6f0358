// SPDX-License-Identifier: GPL-2.0-or-later
#include "input.h"

#include <curses.h>

#define CONTROL(letter) ((letter)&0x1f)
#define ESCAPE 0x1b
#define DELETE 0x7f
#define FAR 1000000000L

static void step_interval(struct top *top, bool longer)
{
	static const int steps_ms[] = { 10,   20,   50,	  100,	 200,	500,
					1000, 2000, 5000, 10000, 30000, 60000 };

	for (size_t i = 0; i < ARRAY_SIZE(steps_ms); i++) {
		const int64_t step_ns =
			steps_ms[longer ? i : ARRAY_SIZE(steps_ms) - 1 - i] * NS_PER_MS;

		if (longer ? step_ns > top->interval_ns : step_ns < top->interval_ns) {
			top->interval_ns = step_ns;
			return;
		}
	}
}

/* How many rows a key moves by; 0 if it is no such key. */
static long motion_of(int key, long page)
{
	switch (key) {
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_NPAGE:
		return page;
	case KEY_PPAGE:
		return -page;
	case KEY_END:
	case 'G':
		return FAR;
	case KEY_HOME:
	case 'g':
		return -FAR;
	default:
		return 0;
	}
}

static bool is_enter(int key)
{
	return key == '\r' || key == '\n' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
	return key == KEY_BACKSPACE || key == DELETE || key == '\b';
}

static void type_filter(struct top *top, int key)
{
	struct view *view = top_view(top);
	size_t length = strlen(view->filter);

	if (key == ESCAPE || key == CONTROL('U')) {
		length = 0;
	} else if (is_backspace(key)) {
		while (length && (view->filter[--length] & 0xc0) == 0x80)
			continue; /* to the first byte of a UTF-8 character */
	} else if (key >= ' ' && key <= UINT8_MAX && length + 1 < sizeof(view->filter)) {
		view->filter[length++] = (char)key;
	}
	view->filter[length] = '\0';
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
	top->tab = tab % VIEW_DETAIL;
	top->opened = false;
}

static void command(struct top *top, int key)
{
	struct view *view = top_view(top);

	switch (key) {
	case '1':
	case '2':
	case '3':
		switch_to(top, (unsigned int)(key - '1'));
		break;
	case '\t':
		switch_to(top, top->tab + 1);
		break;
	case KEY_BTAB:
		switch_to(top, top->tab + VIEW_DETAIL - 1);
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
		view_reverse(view);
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
	top->removed.text[0] = '\0';
	if (top->typing)
		type_filter(top, key);
	else if (top->helping)
		browse_help(top, key);
	else
		command(top, key);
}
