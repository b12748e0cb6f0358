// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/catalogue.h"
#include "model/wc_status.h"
#include "unit.h"

TEST(statuses_are_found_as_programs_print_them)
{
	static const struct {
		const char *word;
		int number;
	} rows[] = {
		{ "0", 0 },
		{ "12", 12 },
		{ "0xc", 12 },
		{ "0x0C", 12 },
		{ "23", 23 },
		{ "status=12,", 12 },
		{ "IBV_WC_RETRY_EXC_ERR", 12 },
		{ "ibv_wc_retry_exc_err", 12 },
		{ "retry_exc_err", 12 },
		{ "IB_WC_RNR_RETRY_EXC_ERR", 13 },
		{ "status=IBV_WC_REM_ACCESS_ERR(10)", 10 },
		{ "transport retry counter exceeded", 12 },
		{ "Transport retry count exceeded", 12 },
		{ "work request flushed error (5)", 5 },
		{ "WR flushed", 5 },
		{ "local protection error", 4 },
		{ "IBV_WC_GENERAL_ERR", 21 },
		{ "error 4", 4 },
		{ "remote invalid request", 9 },
		{ "Receive-no-ready retry count exceeded", 13 },
		{ "Remote OP", 11 },
		{ "vendor err 4", -1 },
		{ "Error: 13", -1 },
		{ "", -1 },
		{ "24", -1 },
		{ "-1", -1 },
		{ "12 13", -1 },
		{ "1.2", -1 },
		{ "IBV_WC_", -1 },
		{ "retry", -1 },
		{ "IBV_WC_RETRY_EXC_ERR(5)", -1 },
		{ "successful", -1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct wc_status *found = wc_status_find(rows[i].word);

		if ((found ? found - wc_statuses : -1) != rows[i].number)
			fail_msg("\"%s\" gave %s", rows[i].word, found ? found->name : "nothing");
	}
}

static void assert_in_catalogue(const char *names)
{
	char *copy = xstrndup(names ? names : "", 999), *rest = names ? copy : NULL;

	while (rest) {
		const char *name = strsep(&rest, " ");

		if (!catalogue_find(FAMILY_MLX5, name) && !catalogue_find(FAMILY_PORT, name) &&
		    !catalogue_find(FAMILY_NETDEV, name))
			fail_msg("the catalogue lacks \"%s\"", name);
	}
	free(copy);
}

TEST(each_error_has_advice_and_names_known_counters)
{
	for (size_t i = 1; i < WC_STATUS_COUNT; i++) {
		const struct wc_status *status = &wc_statuses[i];

		assert_ptr_equal(wc_status_find(status->name), status);
		assert_ptr_equal(wc_status_find(status->text), status);
		assert_true(status->meaning && status->cause && status->next);
		assert_in_catalogue(status->local);
		assert_in_catalogue(status->remote);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(statuses_are_found_as_programs_print_them),
		cmocka_unit_test(each_error_has_advice_and_names_known_counters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
