// SPDX-License-Identifier: GPL-2.0-or-later
/* Tries what the provider allows and forbids with counters objects; prints "STEP: RESULT" lines. */
#include <pthread.h>

#include "verbs.h"

static struct ibv_qp *qp;

static void report(const char *step, int cause)
{
	printf("%s: %s\n", step, cause ? strerrorname_np(cause) : "ok");
}

static int attach(struct ibv_counters *counters, struct ibv_flow *flow)
{
	struct ibv_counter_attach_attr packets = { IBV_COUNTER_PACKETS, 0, 0 };

	return ibv_attach_counters_point_flow(counters, &packets, flow);
}

static struct ibv_counters *new_counters(void)
{
	struct ibv_counters *counters;

	MUST(counters = ibv_create_counters(qp->context, &(struct ibv_counters_init_attr){ 0 }));
	return counters;
}

/* A flow for all traffic, with a count action for each object that is given. */
static struct ibv_flow *try_flow(const char *step, struct ibv_counters *first,
				 struct ibv_counters *second)
{
	const struct ibv_flow_spec_counter_action actions[] = {
		{ IBV_FLOW_SPEC_ACTION_COUNT, sizeof(*actions), first },
		{ IBV_FLOW_SPEC_ACTION_COUNT, sizeof(*actions), second },
	};
	struct {
		struct ibv_flow_attr attr;
		unsigned char specs[sizeof(actions)];
	} rule = { .attr = { .port = 1, .flags = IBV_FLOW_ATTR_FLAGS_DONT_TRAP } };
	struct ibv_flow *flow;

	rule.attr.num_of_specs = second ? 2 : 1;
	rule.attr.size = sizeof(rule.attr) + rule.attr.num_of_specs * sizeof(*actions);
	memcpy(rule.specs, actions, sizeof(actions));
	flow = ibv_create_flow(qp, &rule.attr);
	report(step, flow ? 0 : errno);
	return flow;
}

static void try_life_cycle(void)
{
	struct ibv_counters *counters = new_counters(), *other = new_counters();
	struct ibv_flow *first, *second;
	uint64_t value;

	report("attach before any flow", attach(counters, NULL));
	MUST(!attach(other, NULL));
	try_flow("two count actions", counters, other);
	MUST(first = try_flow("one count action", counters, NULL));
	MUST(second = try_flow("a second flow on the object", counters, NULL));
	report("attach to a flow", attach(other, first));
	report("attach while in use", attach(counters, NULL));
	report("read while in use", ibv_read_counters(counters, &value, 1, 0));
	report("destroy with two flows", ibv_destroy_counters(counters));
	MUST(!ibv_destroy_flow(first));
	report("destroy with one flow", ibv_destroy_counters(counters));
	MUST(!ibv_destroy_flow(second));
	report("read after the last flow", ibv_read_counters(counters, &value, 1, 0));
	report("destroy after the last flow", ibv_destroy_counters(counters));
}

static void *attach_in_thread(void *counters)
{
	attach(counters, NULL);
	return NULL;
}

/* The thread never returns from a lock that was kept, so it ends with the program. */
static void try_without_points(void)
{
	struct ibv_counters *counters = new_counters();
	struct timespec deadline;
	pthread_t thread;

	try_flow("a flow with no attached points", counters, NULL);
	MUST(!pthread_create(&thread, NULL, attach_in_thread, counters));
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	report("attach after that refusal", pthread_timedjoin_np(thread, NULL, &deadline));
	counters = new_counters();
	MUST(!attach(counters, NULL));
	try_flow("a fresh object instead", counters, NULL);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: counterrules DEV");
	qp = create_raw_qp(open_pd(argv[1]), 1);
	try_life_cycle();
	try_without_points();
	return 0;
}
