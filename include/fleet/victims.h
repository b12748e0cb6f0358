/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a suspect comes by its victims. */
#ifndef FLEET_VICTIMS_H
#define FLEET_VICTIMS_H

#include "fleet/correlation.h"

/* How a suspect must be related to a link, to explain its symptoms. */
enum relation {
	RELATED_ANYHOW,	 /* the fabric spreads its effect */
	RELATED_AS_PEER, /* by its QPs' peers, or failing those by a job */
	RELATED_BY_RAIL, /* as a peer; if no peer confirms that, a link of its rail must suffer */
	RELATED_SURELY,	 /* by its QPs' peers alone */
	RELATED_LOUDLY,	 /* by rail; if no peer confirms that, timeouts must be beyond doubt */
};

/* How many hosts have some of these symptoms unexplained, that could be the suspect's doing. */
size_t count_victims(const struct correlation *corr, const struct fleet_suspect *suspect,
		     uint64_t symptoms, enum relation relation);
/* Makes them its victims, which explains all of their symptoms in `symptoms | also`. */
void explain(struct correlation *corr, struct fleet_suspect *suspect, uint64_t symptoms,
	     uint64_t also, enum relation relation);
/* A host is the victim of the first suspect that explains something of it. */
void add_victim(struct fleet_suspect *suspect, const struct compared_link *link, uint64_t symptoms);

#endif
