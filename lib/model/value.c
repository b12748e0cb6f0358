// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/value.h"

int value_compare(struct value a, struct value b)
{
	if (!value_is_known(a) || !value_is_known(b))
		return COMPARE(value_is_known(a), value_is_known(b));
	switch (a.type) {
	case TYPE_REAL:
		return COMPARE(a.real, b.real);
	case TYPE_TIME:
		return COMPARE(a.ns, b.ns);
	case TYPE_TEXT:
	case TYPE_LIST:
		return strcmp(a.text, b.text);
	case TYPE_NUMBER:
	case TYPE_FLAG:
		break;
	}
	return COMPARE(a.number, b.number);
}
