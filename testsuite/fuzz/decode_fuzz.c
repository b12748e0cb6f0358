// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives the input to every decoder, as a reply's attributes. */
#include "fuzz.h"
#include "kernel/decode.h"

static void check_values(const struct values *values)
{
	for (size_t i = 0; i < values_count(values); i++)
		require(strlen(values->schema->name[i].text) == values->schema->name[i].length);
}

static int decode_as_anything(void *context, struct span span)
{
	struct connection connection;
	statistic_list statistics;
	struct span raw;
	struct qp_counter counter;
	struct port_state state;
	struct device device;
	struct values values;
	struct qp_mode mode;
	struct resource_counts counts;
	struct qp qp;
	struct mr mr;
	struct creator creator;
	uint32_t mrn;

	require(decode_device(span, &device) || strlen(device.name) < sizeof(device.name));
	require(decode_port_state(span, &state) || strlen(state.netdev) < sizeof(state.netdev));
	require(decode_qp(span, &qp) || qp_type_name(qp.type));
	require(decode_connection(span, &connection) ||
		strlen(connection.peer.text) < sizeof(connection.peer.text));
	require(decode_raw(span, &raw) || (raw.at >= span.at && raw.end <= span.end));
	(void)context;
	require(decode_creator(span, RDMA_NLDEV_ATTR_RES_MRN, &mrn, &creator) ||
		strlen(creator.module) < sizeof(creator.module));
	decode_qp_mode(span, &mode);
	decode_resource_counts(span, &counts);
	/* Only a success is freed, so that the leak checker sees what a failure leaves. */
	if (!decode_port_values(span, &values)) {
		check_values(&values);
		values_free(&values);
	}
	if (!decode_counter(span, &counter)) {
		check_values(&counter.values);
		qp_counter_free(&counter);
	}
	if (!decode_mr(span, &mr))
		values_free(&mr.values);
	if (!decode_statistics(span, &statistics))
		vec_free(&statistics);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct span span = { (const char *)data, (const char *)data + size };

	decode_as_anything(NULL, span);
	decode_table(span, RDMA_NLDEV_ATTR_STAT_COUNTER, decode_as_anything, NULL);
	schemas_free();
	return 0;
}
