/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values of match words, as users type them. */
#ifndef FLOW_VALUES_H
#define FLOW_VALUES_H

#include "base/numbers.h"

/* "MAC[/MASK]". Like the next, it clears the bits of the value that lie outside the mask. */
int flow_mac_parse(const char *text, uint8_t value[6], uint8_t mask[6], struct stat_error *err);
/* "ADDR[/LEN]". Returns the IP version, 4 or 6. */
int flow_prefix_parse(const char *text, uint8_t value[16], uint8_t mask[16],
		      struct stat_error *err);
/* "PORT[-PORT]" */
int flow_ports_parse(const char *text, struct range *ports, struct stat_error *err);
/* A number, or a name such as "arp". */
int flow_ethertype_parse(const char *text, uint64_t *type, struct stat_error *err);
/* A number, or a name such as "AF41". */
int flow_dscp_parse(const char *text, uint64_t *dscp, struct stat_error *err);

#endif
