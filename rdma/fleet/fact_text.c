// SPDX-License-Identifier: GPL-2.0-or-later
#include "fact_text.h"

#include <stdio.h>

#define NUMBER_MAX 1e18

struct value fact_from_number(enum fact_id id, double number)
{
	const struct fact_info *fact = &fact_table[id];

	if (fact->type == TYPE_REAL)
		return real_value(number, 3);
	if (!(number >= 0 && number <= (fact->name_of ? UINT8_MAX : NUMBER_MAX)))
		return UNKNOWN_VALUE;
	if (fact->type == TYPE_FLAG)
		return flag_value(number > 0);
	return fact->type == TYPE_NUMBER ? number_value((uint64_t)number) : UNKNOWN_VALUE;
}

struct value fact_from_text(enum fact_id id, const char *text)
{
	const struct fact_info *fact = &fact_table[id];
	double number;
	char *end;

	if (!text[0])
		return UNKNOWN_VALUE;
	if (fact->type == TYPE_TEXT || fact->type == TYPE_LIST)
		return fact_text(id, text);
	if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
		return fact_from_number(id, text[0] == 't');
	for (unsigned int i = 1; fact->name_of && i <= UINT8_MAX; i++)
		if (strcmp(fact->name_of((uint8_t)i), text) == 0)
			return number_value(i);
	number = strtod(text, &end);
	return *end ? UNKNOWN_VALUE : fact_from_number(id, number);
}

void list_append(char **list, const char *item)
{
	const size_t used = *list ? strlen(*list) : 0, more = strlen(item) + 2;

	*list = xreallocarray(*list, used + more, 1);
	snprintf(*list + used, more, "%s%s", used ? "," : "", item);
}
