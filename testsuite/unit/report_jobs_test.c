// SPDX-License-Identifier: GPL-2.0-or-later
/* Jobs, pods, peers and network namespaces in "qp show", "qp watch", "check" and "report". */
#include <dirent.h>
#include <time.h>
#include <unistd.h>

#include "jobs.h"
#include "record/report.h"
#include "recording/format.h"
#include "recording/job_search.h"
#include "recording/recorder.h"
#include "views.h"

#define STATE_DOWN 1

#define ERRORS "out_of_buffer"
#define PLAY(name) static void name(struct script *script, struct script_link *link)

static char folder[64];

static void ticks(struct script *script, size_t count)
{
	while (count--)
		jobs_tick(script);
}

static void follow(struct script_link *link, uint32_t lqpn, const struct thread *thread,
		   uint32_t cntn)
{
	script_bind(link, lqpn, thread, cntn, BIND_MANUAL);
	script_bind(link, FIRST_ANCHOR + lqpn, thread, cntn, BIND_MANUAL);
}

/* Job 7 has two processes, job 8 one, and one process is in no job. */
PLAY(three_tenants)
{
	script_bind(link, 1001, spawn_in_job(script, 100, 7), 4, BIND_MANUAL);
	script_bind(link, 2001, spawn_in_job(script, 101, 7), 5, BIND_MANUAL);
	script_bind(link, 2002, spawn_in_job(script, 200, 8), 6, BIND_MANUAL);
	script_bind(link, 10, spawn_in_job(script, 300, 0), 7, BIND_MANUAL);
}

PLAY(all_fail)
{
	script_qp_add(link, 1001, ERRORS, 2);
	script_qp_add(link, 2001, ERRORS, 3);
	script_qp_add(link, 2002, ERRORS, 999);
	script_qp_add(link, 10, ERRORS, 40);
	ticks(script, 5);
}

/* clang-format off */
PLAY(old_errors) { three_tenants(script, link); all_fail(script, link); }
PLAY(new_errors) { three_tenants(script, link); ticks(script, 1); all_fail(script, link); }
/* clang-format on */

PLAY(noisy_neighbour)
{
	three_tenants(script, link);
	script_plug(script, "mlx5_1");
	ticks(script, 1);
	script_qp_add(link, 2002, ERRORS, 999);
	ticks(script, 5);
}

PLAY(bad_cable)
{
	three_tenants(script, link);
	ticks(script, 1);
	script_add(link, "symbol_error", 9);
	ticks(script, 5);
}

PLAY(bad_cable_elsewhere)
{
	struct script_link *other = script_plug(script, "mlx5_1");

	three_tenants(script, link);
	ticks(script, 1);
	script_add(other, "symbol_error", 9);
	ticks(script, 5);
}

PLAY(half_counted)
{
	script_create_qp(link, 3001, spawn_in_job(script, 102, 7));
	noisy_neighbour(script, link);
}

PLAY(nobody_counted)
{
	ticks(script, 1);
	script_add(link, ERRORS, 50);
	ticks(script, 5);
}

static void share(struct script *script, struct script_link *link, uint32_t other_job)
{
	script_bind(link, 1001, spawn_in_job(script, 100, 7), 4, BIND_MANUAL);
	script_bind(link, 2001, spawn_in_job(script, 101, other_job), 4, BIND_MANUAL);
	ticks(script, 1);
	script_qp_add(link, 1001, ERRORS, 6);
	ticks(script, 5);
}

/* clang-format off */
PLAY(shared_in_a_job) { share(script, link, 7); }
PLAY(shared_by_jobs) { share(script, link, 8); }
/* clang-format on */

PLAY(dies_unfollowed)
{
	script_bind(link, 1001, spawn_in_job(script, 100, 7), 4, BIND_MANUAL);
	ticks(script, 2);
	script_qp_add(link, 1001, ERRORS, 6);
	script_destroy_qp(link, 1001);
	ticks(script, 4);
}

/* Between two ticks a new follower binds the same QP, and gets the old counter's id. */
PLAY(followed_again)
{
	const struct thread *thread = spawn_in_job(script, 100, 7);

	follow(link, 1001, thread, 4);
	ticks(script, 1);
	script_qp_add(link, 1001, ERRORS, 6);
	ticks(script, 1);
	script_destroy_qp(link, 1001);
	script_destroy_qp(link, FIRST_ANCHOR + 1001);
	script_bind(link, 1001, thread, 4, BIND_MANUAL);
	script_bind(link, FIRST_ANCHOR + 1002, thread, 4, BIND_MANUAL);
	script_qp_add(link, 1001, ERRORS, 100);
	ticks(script, 2);
}

/* Of job 7, one process dies in its errors and one lives between two ticks. Job 8 goes on. */
PLAY(dies_followed)
{
	follow(link, 2002, spawn_in_job(script, 200, 8), 6);
	ticks(script, 2);
	follow(link, 1001, spawn_in_job(script, 100, 7), 4);
	ticks(script, 1);
	script_qp_add(link, 2002, ERRORS, 999);
	script_qp_add(link, 1001, ERRORS, 6);
	script_destroy_qp(link, 1001);
	follow(link, 3001, spawn_in_job(script, 101, 7), 5);
	script_qp_add(link, 3001, ERRORS, 11);
	script_destroy_qp(link, 3001);
	/* The list of QPs is older than their end. */
	link->outcome[PART_QPS] = PART_DEFERRED;
	ticks(script, 2);
	script_destroy_qp(link, FIRST_ANCHOR + 1001);
	script_destroy_qp(link, FIRST_ANCHOR + 3001);
	ticks(script, 2);
}

/* A tick sees job 7's QP before "qp follow" has bound it, long before the errors of others. */
PLAY(bound_late)
{
	const struct thread *rank = spawn_in_job(script, 100, 7);

	follow(link, 2002, spawn_in_job(script, 200, 8), 6);
	script_create_qp(link, 1001, rank);
	ticks(script, 1);
	script_destroy_qp(link, 1001);
	follow(link, 1001, rank, 4);
	ticks(script, 3);
	script_qp_add(link, 2002, ERRORS, 999);
	script_add(link, ERRORS, 1);
	ticks(script, 2);
}

/* Job 7 is counted as far as the kernel lists its QPs. */
PLAY(unlisted_qps)
{
	three_tenants(script, link);
	nobody_counted(script, link);
}

PLAY(neighbours_share)
{
	script_bind(link, 2003, spawn_in_job(script, 201, 8), 6, BIND_MANUAL);
	noisy_neighbour(script, link);
}

PLAY(half_counted_in_errors)
{
	half_counted(script, link);
	script_add(link, ERRORS, 50);
	ticks(script, 1);
}

/* More processes than an old finding keeps shares of. Each has as many errors as its rank. */
PLAY(twenty_ranks)
{
	follow(link, 2002, spawn_in_job(script, 200, 8), 4);
	for (uint32_t rank = 1; rank <= 20; rank++)
		follow(link, rank, spawn_in_job(script, 100 + rank, 7), 4 + rank);
	ticks(script, 1);
	for (uint32_t rank = 1; rank <= 20; rank++)
		script_qp_add(link, rank, ERRORS, rank);
	script_qp_add(link, 2002, ERRORS, 999);
	ticks(script, 5);
}

PLAY(nvme)
{
	const struct thread module = { { OWNER_KERNEL, .name = "nvme_rdma" } };

	script_create_qp(link, 5, script_thread(script, &module, 0));
	ticks(script, 6);
}

PLAY(moves_into_a_pod)
{
	strcpy(link->link.netns.name, "host");
	ticks(script, 2);
	link->link.netns = (struct netns_label){ "blue", "web-0", "prod" };
	link->outcome[PART_NETDEV] = PART_UNSUPPORTED;
	ticks(script, 1);
	link->state.netdev_index++;
	ticks(script, 3);
}

PLAY(fails_in_a_pod)
{
	link->link.netns = (struct netns_label){ "blue", "web-0", "prod" };
	three_tenants(script, link);
	nobody_counted(script, link);
}

PLAY(moves_away)
{
	script->origin.is_partial = true;
	ticks(script, 2);
	link->presence = LINK_RENAMED_AWAY;
	jobs_tick(script)->readings.at->moved_away = true;
	ticks(script, 3);
}

PLAY(moves_and_returns)
{
	moves_away(script, link);
	link->presence = LINK_PRESENT;
	ticks(script, 2);
}

static void stay(struct script *script, struct script_link *link, uint8_t state, size_t count)
{
	link->state.state = state;
	ticks(script, count);
}

/* As a CNI plugin does it: first the netdev, which that takes down, and then the device. */
PLAY(is_down_while_it_moves)
{
	strcpy(link->link.netns.name, "host");
	ticks(script, 2);
	stay(script, link, STATE_DOWN, 1);
	link->state.netdev[0] = '\0';
	ticks(script, 2);
	stay(script, link, PORT_STATE_ACTIVE, 1);
	strcpy(link->link.netns.name, "blue");
	strcpy(link->state.netdev, "net1");
	ticks(script, 2);
}

PLAY(returns_down)
{
	script_plug(script, "mlx5_1");
	is_down_while_it_moves(script, link);
	strcpy(link->link.netns.name, "host");
	stay(script, link, STATE_DOWN, 30);
}

PLAY(flaps_after_a_move)
{
	is_down_while_it_moves(script, link);
	stay(script, link, STATE_DOWN, 2);
	stay(script, link, PORT_STATE_ACTIVE, 2);
}

PLAY(flaps_between_moves)
{
	flaps_after_a_move(script, link);
	is_down_while_it_moves(script, link);
}

PLAY(fails_and_then_moves)
{
	script_plug(script, "mlx5_1");
	strcpy(link->link.netns.name, "blue");
	ticks(script, 2);
	stay(script, link, STATE_DOWN, 16);
	strcpy(link->link.netns.name, "host");
	ticks(script, 2);
}

PLAY(infiniband_flaps_in_a_move)
{
	link->facts[FACT_LINK_LAYER] = fact_text(FACT_LINK_LAYER, "InfiniBand");
	is_down_while_it_moves(script, link);
}

PLAY(goes_down_and_away)
{
	ticks(script, 2);
	link->state.state = STATE_DOWN;
	moves_and_returns(script, link);
	stay(script, link, PORT_STATE_ACTIVE, 2);
}

/* Job 7 is on a link whose QPs are not read in the first ticks of six. Job 8 is on another. */
static void hide(struct script *script, struct script_link *link, enum part_state outcome,
		 size_t count)
{
	script_bind(link, 1001, spawn_in_job(script, 100, 7), 4, BIND_MANUAL);
	script_bind(script_plug(script, "mlx5_1"), 2002, spawn_in_job(script, 200, 8), 4,
		    BIND_MANUAL);
	for (size_t i = 0; i < 6; i++) {
		if (i < count)
			link->outcome[PART_QPS] = link->outcome[PART_COUNTERS] = outcome;
		ticks(script, 1);
	}
}

/* clang-format off */
PLAY(never_answers) { hide(script, link, PART_LATE, 6); }
PLAY(answers_second) { hide(script, link, PART_LATE, 1); }
PLAY(answers_fourth) { hide(script, link, PART_LATE, 3); }
PLAY(always_fails) { hide(script, link, PART_FAILED, 6); }
/* clang-format on */

static void clear_folder(void)
{
	DIR *dir = opendir(folder);

	assert_non_null(dir);
	for (const struct dirent *entry; (entry = readdir(dir));)
		unlinkat(dirfd(dir), entry->d_name, 0);
	closedir(dir);
}

static void record(struct source *source, int64_t interval_ns)
{
	struct tick tick = { 0 };
	struct recorder *recorder;
	struct stat_error err;

	clear_folder();
	recorder = recorder_open(&(struct recorder_options){ .directory = folder }, &err);
	assert_non_null(recorder);
	source->demand.parts = PART_BIT(PART_COUNT) - 1;
	while (source_next(source, -1, &tick) == SOURCE_TICK) {
		tick.is_recorded = true;
		tick.recorded_interval_ns = interval_ns;
		assert_int_equal(recorder_add(recorder, &tick, &err), 0);
		tick_free(&tick);
	}
	assert_int_equal(recorder_close(recorder, &err), 0);
}

static int report_of_files(struct cli *cli, const struct request *request, struct source *source)
{
	struct request from_folder = *request;

	record(source, ((struct script *)source)->interval_ns);
	from_folder.read = folder;
	return cmd_report(cli, &from_folder);
}

static view_function *view_of(const char *words)
{
	return strstr(words, "qp show")	   ? qp_show_by_pid_view
	       : strstr(words, "qp watch") ? qp_watch_view
	       : strstr(words, "watch")	   ? watch_view
	       : strstr(words, "check")	   ? check_view
					   : report_of_files;
}

/* clang-format off */
static const struct {
	void (*play)(struct script *script, struct script_link *link);
	const char *words;
	int status;
	const char *pattern, *absent; /* of stdout; the second may be NULL */
} rows[] = {
	{ old_errors, "qp show by job counters out*", 0, "link mlx5_0/1 job 7 pids 100-101 cntn 4-5 out_of_buffer 5 \n*job 8 * 999 \nlink mlx5_0/1 no job pids 300 cntn 7 out_of_buffer 40 \n" },
	{ old_errors, "-j qp show by pod counters out*", 0, "*\"pod\":\"pod-7\",\"pod_namespace\":\"prod\",\"group\":\"named\",\"pids\":[100,101],\"cntn\":[4,5],\"out_of_buffer\":5,*\"pod\":null,*\"group\":\"none\"*:40,*" },
	{ old_errors, "-csv qp show by user counters out*", 0, "ifname,port,user,group,*\nmlx5_0,1,user-0,named,200 300,6 7,0,0,,out_of_buffer,1039,ok\r\n*user-1*,5,ok\r\n" },
	{ old_errors, "qp show by peer counters out*", 0, "*peer 10.0.0.1 * 2 \n*peer 10.0.0.2 pids 101,200 * 1002 \n*unknown peer * 40 \n" },
	{ old_errors, "qp show by cgroup job 7 counters out*", 0, "link mlx5_0/1 cgroup /slurm/job_7 pids 100-101 cntn 4-5 out_of_buffer 5 \n" },
	{ old_errors, "-csv qp show by pid pod pod-8 counters out*", 0, "ifname,port,owner,pid,comm,pids,cntn,counter,value,status,job,*,999,ok,8,pod-8,prod,user-0,/slurm/job_8,,\r\n", "job_7" },
	{ old_errors, "-j qp show by pid job 8", 0, "*\"job\":\"8\",\"pod\":\"pod-8\",\"pod_namespace\":\"prod\",\"user\":\"user-0\",\"cgroup\":\"/slurm/job_8\",*", "netns" },
	{ half_counted, "qp show by job job 7", 0, "*job 7 pids 100-102 * 1 QP not counted: rdma statistic qp bind link mlx5_0/1 job 7 \n" },
	{ half_counted, "qp show by pid comm rank", 0, "*pid 100 *", "not counted" },

	{ new_errors, "qp watch by job count 1", 0, "*job 7 * +5 (5/s) \n*job 8 * +999 *\n*no job * +40 *" },
	{ new_errors, "-j qp watch by peer count 1 counters out*", 0, "*\"peer\":\"10.0.0.2\"*{\"out_of_buffer\":1002}*\"peer\":null,\"group\":\"unknown\"*:40}*" },
	{ new_errors, "-csv qp watch by pod count 1 counters out*", 0, "time,interval,ifname,port,pod,pod_namespace,group,*,pod-7,prod,named,*,out_of_buffer,5,5,,,ok\r\n*" },
	{ shared_in_a_job, "qp watch by job count 1", 0, "22:13:22 link mlx5_0/1 job 7 pids 100-101 cntn 4 out_of_buffer +6 (6/s) \n" },
	{ shared_in_a_job, "qp watch by peer count 1", 0, "*peer 10.0.0.1 pids 100 (1 QP on shared counters) \n*several peers * +6 *" },
	{ shared_by_jobs, "qp watch by job count 1", 0, "*job 7 pids 100 (1 QP on shared counters) \n*job 8 pids 101 (1 QP on shared counters) \n*several jobs * +6 *" },
	{ dies_followed, "qp watch by job job 7", 0, "*job 7 pids 100-101 cntn 4-5 ended out_of_buffer +17 (17/s) *", "not counted" },
	{ dies_followed, "qp watch by pid nonzero", 0, "*pid 100 * ended out_of_buffer +6 (6/s) age*pid 101 comm rank cntn 5 job 7 * ended out_of_buffer +11 (11/s) or more *", "not counted" },

	{ new_errors, "check", 1, "RDMA WARNING * in pid 200 comm rank job 8 pod pod-8 * (+999), *", "locate" },
	{ twenty_ranks, "check", 1, "* (+999), pid 120 * (+20), * (+14) and 13 more\n*QP and its peer*rdmastat locate link mlx5_0/1\n" },
	{ new_errors, "check by job", 1, "* +1044 (209/s) in job 8 (+999), no job (+40), job 7 (+5)\n*" },
	{ new_errors, "-j check by peer", 1, "*\"processes\":[{*\"job\":\"7\"*\"groups\":[{\"peer\":\"10.0.0.2\",\"group\":\"named\",\"delta\":1002}*" },
	{ new_errors, "check job 7 warning retry=0", 1, "RDMA WARNING - mlx5_0/1: out_of_buffer +5 (1/s) in *", "999" },
	{ noisy_neighbour, "check job 7", 0, "RDMA OK - no fault of job 7 on 1 link in 5 s\n" },
	{ noisy_neighbour, "check user user-0", 1, "* +999 *job 8*" },
	{ noisy_neighbour, "check job 9", 3, "RDMA UNKNOWN - no QP matches job 9\n*" },
	{ unlisted_qps, "check job 7", 3, "RDMA UNKNOWN - mlx5_0/1: out_of_buffer grew on the link, mostly in no QP counter\n*UCX*" },
	{ unlisted_qps, "check job 7 warning retry=off", 0, "RDMA OK - *\nNOTE mlx5_0/1: out_of_buffer grew*" },
	{ bad_cable, "check job 7", 1, "*symbol_error +9*" },
	{ bad_cable_elsewhere, "check job 7", 0, "RDMA OK*" },
	{ half_counted, "check job 7", 3, "*: 1 QP of job 7 was not counted\n*qp follow all*" },
	{ nobody_counted, "-j check", 1, "*\"hint\":\"rdmastat locate link mlx5_0/1\"*" },
	{ shared_in_a_job, "check job 7", 1, "* +6 *job 7*" },
	{ shared_in_a_job, "check pid 100", 3, "*pid 100 shares a counter*" },
	{ shared_by_jobs, "check job 7", 3, "*job 7 shares a counter with others, in which out_of_buffer grew\n*" },
	{ dies_unfollowed, "check job 7", 3, "*job 7 was not counted all the time, and out_of_buffer grew*" },
	{ followed_again, "check job 7", 1, "* +106 * (+106)*" },
	{ dies_followed, "check job 7", 1, "* +17 *", "UNKNOWN" },

	{ new_errors, "report by job", 0, "*\nJOB *\njob 8 * 999       -\nno job * 40       -\njob 7 * 5       -\n*" },
	{ new_errors, "report by peer", 0, "*\npeer 10.0.0.2 * 1002       -\nunknown peer * 40       -\n*job 8, peer 10.0.0.2) +999*" },
	{ new_errors, "report job 7", 0, "Job 7 on host, *\nIt was still running at the last sample.\nPeers: 10.0.0.1, 10.0.0.2\n*\ntotal * 5       -\n*" },
	{ new_errors, "-csv report by pod pod pod-8", 0, "*presence,pod,pod_namespace,group,pids,counter,*,pod-8,prod,named,200,out_of_buffer,999,*" },
	{ new_errors, "-csv report job 8", 0, "*,problem,processes,job,pod_namespace,pod_uid,user,cgroup,peers,rx_paused_percent,*,999,199.8,,ok,,,,,,,,8,prod,,user-0,/slurm/job_8,10.0.0.2,,,0,\r\n*" },
	{ old_errors, "-j report job 8", 0, "*\"running\":true,\"incomplete\":true,*" },
	{ half_counted, "report job 7 by job", 0, "*job 7 * 0+       ?\n*No episode was seen, but not everything*" },
	{ half_counted_in_errors, "report job 7", 0, "*out_of_buffer +1049 *+999 is others' and +50 *" },
	{ bound_late, "-j report job 7", 0, "*\"incomplete\":true,*\"events\":[]}]\n" },
	{ unlisted_qps, "report job 7", 0, "*WARNING  mlx5_0/1: " ERRORS " +50 *owner*unknown\n*" },
	{ neighbours_share, "report job 7", 0, "*\nNo episode: nothing*" },
	{ unlisted_qps, "-j report job 7", 0, "*\"events\":[{*\"delta\":50,*\"processes\":[]*" },
	{ twenty_ranks, "report job 7", 0, "*\ntotal * 210       -\n*processes +153; +999 more on the link*" },
	{ shared_in_a_job, "report job 7", 0, "*shared, 100, 101, job 7 * 6       -\n* in job 7*" },
	{ shared_by_jobs, "report job 7", 0, "*\ntotal * ?\n*", "Peers" },
	{ dies_unfollowed, "report job 7", 0, "*100 rank, job 7 * 0+       ?\n*out_of_buffer +6*" },
	{ dies_followed, "report job 7", 0, "Job 7 on host, 2023-11-14 22:13:22 to 2023-11-14 22:13:24 (2s, *\n101 rank* 11       -\n100 rank* 6       -\ntotal * 17       -\n*+999 more on the link*", "running" },
	{ dies_followed, "-j report job 7 by job", 0, "[{*\"job\":\"7\",\"group\":\"named\",\"pids\":[100,101],\"ended\":true,*\"out_of_buffer\":17,*", "incomplete" },
	{ dies_followed, "-j report pid 100", 0, "*\"peers\":[\"10.0.0.1\"],\"ended\":true,*\"out_of_buffer\":6,*", "incomplete" },

	{ nvme, "qp show by pid kernel", 0, "link mlx5_0/1 comm [nvme_rdma] 1 QP not counted: * comm nvme_rdma \n" },
	{ nvme, "-csv qp show by pid comm nvme_rdma", 0, "*\nmlx5_0,1,kernel,,nvme_rdma,,,,,not-counted,,,,,,1,\r\n" },
	{ nvme, "qp watch by pid comm nvme_rdma count 1", 0, "* comm [nvme_rdma] 1 QP not counted: *" },
	{ nvme, "qp watch by pid count 1", 0, "" },
	{ nvme, "check kernel", 3, "*1 QP of kernel was not counted*qp follow kernel*" },
	{ nvme, "report kernel", 0, "*\n[nvme_rdma] * ?\n*" },

	{ moves_into_a_pod, "check netns all", 0, "RDMA OK - no fault on 1 link in 5 s\n" },
	{ moves_into_a_pod, "watch netns all", 0, "*netns host rx     0 b/s \n* netns blue pod web-0 pod_namespace prod rx     0 b/s \n*" },
	{ moves_into_a_pod, "report netns all", 0, "*\nmlx5_0/1 (netns blue, pod prod/web-0) *No episode*" },
	{ fails_in_a_pod, "check netns all", 1, "* mlx5_0/1 (netns blue, pod prod/web-0): *ip netns exec blue rdmastat locate link mlx5_0/1\n" },
	{ fails_in_a_pod, "-j check netns all", 1, "*\"port\":1,\"netns\":\"blue\",\"pod\":\"web-0\",\"pod_namespace\":\"prod\",*" },
	{ fails_in_a_pod, "-csv watch netns all count 1 counters out*", 0, "*,status,netns,pod,pod_namespace\r\n*,ok,blue,web-0,prod\r\n" },
	{ fails_in_a_pod, "-j qp watch by pid pid 100 netns all count 1", 0, "*\"netns\":\"blue\",*\"pod\":\"pod-7\"*", "web-0" },
	{ fails_in_a_pod, "-j qp watch by pid pid 300 netns all count 1", 0, "*\"netns\":\"blue\",\"pod\":\"web-0\"*", "\"pod\":null" },
	{ fails_in_a_pod, "-csv report netns all", 0, "*,processes,netns,pod,pod_namespace,rx_paused_percent,*,blue,web-0,prod,,,0,\r\n" },
	{ moves_away, "check expect links=9", 3, "RDMA UNKNOWN - ? of the 9 expected links * known to be active*" },
	{ moves_away, "check", 0, "RDMA OK - *; devices in other network namespaces were not checked\nNOTE mlx5_0/1: the device moved to another*" },
	{ moves_away, "-j report", 0, "*\"moved\":true*\"rule\":\"partly-seen\",\"status\":\"OK\"*", "WARNING" },
	{ is_down_while_it_moves, "check netns all", 0, "RDMA OK - no fault on 1 link in 7 s\n" },
	{ is_down_while_it_moves, "-j report", 0, "*\"events\":[]*" },
	{ returns_down, "check netns all", 0, "RDMA OK - *\nNOTE mlx5_0/1*is down after it or its netdev changed*" },
	{ returns_down, "check netns all link mlx5_0", 2, "*the link is down*" },
	{ returns_down, "-j report", 0, "*\"rule\":\"link-down\",\"status\":\"OK\"*", "CRITICAL" },
	{ flaps_after_a_move, "check netns all", 1, "*went down and came back*" },
	{ flaps_between_moves, "check netns all", 1, "*went down and came back*" },
	{ flaps_between_moves, "report", 0, "*WARNING*went down and*", "times" },
	{ fails_and_then_moves, "check netns all", 2, "*the link is down*" },
	{ fails_and_then_moves, "report", 0, "*CRITICAL*is down*" },
	{ infiniband_flaps_in_a_move, "check netns all", 1, "*went down and came back*" },
	{ goes_down_and_away, "check", 0, "RDMA OK - no fault on 1 link *" },
	{ goes_down_and_away, "-j report", 0, "*partly-seen*", "link-" },
	{ moves_and_returns, "check", 0, "RDMA OK - no fault on 1 link *" },
	{ moves_and_returns, "-j report", 0, "*partly-seen*", "\"moved\"" },
};
/* clang-format on */

TEST(each_view_tells_whose_it_is)
{
	size_t wrong = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct script *script = script_new();
		const struct printed *printed;

		rows[i].play(script, script_plug(script, "mlx5_0"));
		printed = run_view(view_of(rows[i].words), rows[i].words, script);
		if (printed->status != rows[i].status || !is_like(printed->out, rows[i].pattern) ||
		    (rows[i].absent && strstr(printed->out, rows[i].absent))) {
			fprintf(stderr, "row %zu, %s: status %d\n%s%s", i, rows[i].words,
				printed->status, printed->out, printed->errors);
			wrong++;
		}
	}
	assert_int_equal(wrong, 0);
}

TEST(a_link_that_went_unread_is_not_one_without_qps)
{
	/* clang-format off */
	static const struct {
		void (*play)(struct script *script, struct script_link *link);
		const char *words;
		int status;
		const char *out, *errors;
	} cases[] = {
		{ never_answers, "qp watch count 1", 1, "*link mlx5_1/1 *", "rdmastat: the QPs of mlx5_0/1 are missing: *" },
		{ never_answers, "-j qp watch by job job 7", 1, "[]\n[]\n[]\n[]\n[]\n", "rdmastat: note: mlx5_0/1 has not answered yet, so its QPs are missing\nrdmastat: the QPs of mlx5_0/1 *" },
		{ never_answers, "watch", 0, "*link mlx5_0/1 *", "" },
		{ answers_second, "qp watch by pid", 0, "*link mlx5_0/1 pid 100 *", "" },
		{ answers_fourth, "qp watch by pid", 0, "*link mlx5_0/1 pid 100 *", "rdmastat: note: mlx5_0/1 has not answered yet, so its QPs are missing\n" },
		{ never_answers, "report pid 100", 1, "*No such process was seen*", "rdmastat: note: QPs that match may be missing: *mlx5_0/1*no recorded QP matches*" },
		{ never_answers, "-j report job 8", 0, "*\"job\":\"8\"*", "rdmastat: note: QPs that match may be missing: *mlx5_0/1*" },
		{ always_fails, "report job 7", 1, "", "rdmastat: note: QPs that match may be missing: *mlx5_0/1*no recorded QP matches*" },
		{ answers_fourth, "report job 7", 0, "Job 7 *", "" },
		{ never_answers, "report by pid", 0, "*UNKNOWN  mlx5_0/1: *", "" },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct script *script = script_new();
		const struct printed *printed;

		cases[i].play(script, script_plug(script, "mlx5_0"));
		printed = run_view(view_of(cases[i].words), cases[i].words, script);
		if (printed->status != cases[i].status || !is_like(printed->out, cases[i].out) ||
		    !is_like(printed->errors, cases[i].errors))
			fail_msg("case %zu, %s: status %d\n%s%s", i, cases[i].words,
				 printed->status, printed->out, printed->errors);
	}
}

/* Ten hours, in which job 7 runs in the fourth and again in the sixth. */
static struct script *long_night(void)
{
	struct script *script = script_new();
	struct script_link *link = script_plug(script, "mlx5_0");

	script->interval_ns = 120 * NS_PER_S;
	follow(link, 2002, spawn_in_job(script, 200, 77), 6);
	ticks(script, 100);
	for (uint32_t pid = 100; pid < 102; pid++) {
		follow(link, 1000 + pid, spawn_in_job(script, pid, 7), 4);
		script_qp_add(link, 1000 + pid, ERRORS, 500);
		ticks(script, 5);
		script_qp_add(link, 1000 + pid, ERRORS, 1);
		script_destroy_qp(link, 1000 + pid);
		ticks(script, 1);
		script_destroy_qp(link, FIRST_ANCHOR + 1000 + pid);
		ticks(script, 54);
	}
	ticks(script, 80);
	return script;
}

TEST(a_job_is_found_without_replaying_the_rest)
{
	const int64_t start_ns = SCRIPT_EPOCH_S * NS_PER_S, minute_ns = 60 * NS_PER_S;
	const struct printed *printed =
		run_view(report_of_files, "-j report job 7 from @1", long_night());
	char *whole = xstrndup(printed->out, sizeof(printed->out));
	int64_t from_ns, to_ns;

	assert_true(is_like(whole, "[{*\"" ERRORS "\":501,*\"" ERRORS "\":501,*"));
	assert_string_equal(run_view(report_of_files, "-j report job 7", long_night())->out, whole);
	free(whole);
	job_search(folder, "7", &from_ns, &to_ns);
	assert_in_range(from_ns, start_ns + 180 * minute_ns, start_ns + 201 * minute_ns);
	assert_in_range(to_ns, start_ns + 332 * minute_ns, start_ns + 372 * minute_ns);
	job_search(folder, "9", &from_ns, &to_ns);
	assert_true(from_ns >= start_ns + 570 * minute_ns);
	job_search("/dev/null", "7", &from_ns, &to_ns);
	assert_true(!from_ns && !to_ns);
}

TEST(an_unknown_job_is_an_error)
{
	const struct printed *printed = run_view(report_of_files, "report job 9", long_night());

	assert_int_equal(printed->status, 1);
	assert_string_equal(printed->out, "");
	assert_contains(printed->errors, "no recorded QP matches job 9");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_view_tells_whose_it_is),
		cmocka_unit_test(a_link_that_went_unread_is_not_one_without_qps),
		cmocka_unit_test(a_job_is_found_without_replaying_the_rest),
		cmocka_unit_test(an_unknown_job_is_an_error),
	};
	int failures;

	setenv("TZ", "UTC", 1);
	tzset();
	strcpy(folder, "/tmp/report_jobs_test.XXXXXX");
	if (!mkdtemp(folder))
		return EXIT_FAILURE;
	failures = cmocka_run_group_tests(tests, NULL, NULL);
	clear_folder();
	rmdir(folder);
	return failures;
}
