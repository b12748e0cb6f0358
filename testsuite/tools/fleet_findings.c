// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * fleet_findings PATH
 * fleet_findings URL MATCH FROM TO
 *
 * Reads one of the inputs of "fleet", and prints the warnings and worse of its hosts' engines,
 * before any comparison: the level, rule, link, counter and amount. Times are seconds since 1970.
 */
#include <err.h>
#include <inttypes.h>

#include "fleet/inputs.h"

static void print_findings(const struct engine *engine)
{
	vec_for_each(finding, &engine->findings) {
		if (finding->level != HEALTH_WARNING && finding->level != HEALTH_CRITICAL)
			continue;
		printf("%s %s %s", health_name(finding->level), finding->rule->name,
		       finding->history ? finding->history->link.name : "-");
		if (finding_is_growth(finding))
			printf(" %s %" PRIu64, finding->counter, finding->amount);
		putchar('\n');
	}
}

int main(int argc, char **argv)
{
	struct fleet fleet = { 0 };
	FILE *file;

	if (argc == 5) {
		fleet.from_ns = strtoll(argv[3], NULL, 10) * NS_PER_S;
		fleet.to_ns = strtoll(argv[4], NULL, 10) * NS_PER_S;
		read_prometheus(&fleet, argv[1], argv[2]);
	} else if (argc != 2) {
		errx(2, "usage: fleet_findings { PATH | URL MATCH FROM TO }");
	} else if (holds_recordings(argv[1])) {
		read_recordings(&fleet, argv[1]);
	} else if ((file = fopen(argv[1], "re"))) {
		read_lines(&fleet, file, argv[1]);
		fclose(file);
	}
	if (fleet.problems.count || !fleet.hosts.count)
		errx(1, "%s",
		     fleet.problems.count ? fleet.problems.at[0].what : "there is no host");
	fleet_finish(&fleet);
	vec_for_each(host, &fleet.hosts)
		print_findings(&(*host)->engine);
	fleet_free(&fleet);
	return fflush(stdout) != 0;
}
