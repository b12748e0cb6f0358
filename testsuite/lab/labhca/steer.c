// SPDX-License-Identifier: GPL-2.0-or-later
/* A port's flow tables, and the frames that walk through them. */
#include <linux/hashtable.h>
#include <linux/if_arp.h>
#include <linux/if_vlan.h>
#include <linux/jhash.h>
#include <linux/rtnetlink.h>

#include "flow.h"

/* The rules of a table that share a mask. A frame costs one look-up for each, at any size. */
struct flow_group {
	struct list_head node;
	union flow_key mask;
	unsigned int num_rules;
};

static DEFINE_SPINLOCK(rules_lock);
static DEFINE_HASHTABLE(rules, 12);
static u64 next_serial;

static LIST_HEAD(attached_ports); /* under the RTNL */

static u32 hash_of(const struct flow_group *group, const union flow_key *value)
{
	return jhash2(value->word, ARRAY_SIZE(value->word), hash_ptr(group, 32));
}

static struct flow_group *get_group(struct list_head *table, const union flow_key *mask)
{
	struct flow_group *group;

	list_for_each_entry(group, table, node)
		if (!memcmp(&group->mask, mask, sizeof(*mask)))
			return group;
	group = kzalloc(sizeof(*group), GFP_ATOMIC);
	if (group) {
		group->mask = *mask;
		list_add_tail(&group->node, table);
	}
	return group;
}

int lab_add_rule(struct lab_port *port, unsigned int table, const union flow_key *mask,
		 struct lab_rule *rule)
{
	spin_lock_bh(&rules_lock);
	rule->group = get_group(&port->flow_tables[table], mask);
	if (rule->group) {
		rule->group->num_rules++;
		rule->serial = next_serial++;
		hash_add(rules, &rule->node, hash_of(rule->group, &rule->value));
	}
	spin_unlock_bh(&rules_lock);
	return rule->group ? 0 : -ENOMEM;
}

void lab_remove_rule(struct lab_rule *rule)
{
	spin_lock_bh(&rules_lock);
	hash_del(&rule->node);
	if (!--rule->group->num_rules) {
		list_del(&rule->group->node);
		kfree(rule->group);
	}
	spin_unlock_bh(&rules_lock);
}

static struct lab_rule *oldest_match(struct list_head *table, const union flow_key *key)
{
	struct lab_rule *rule, *oldest = NULL;
	struct flow_group *group;
	union flow_key masked;

	list_for_each_entry(group, table, node) {
		for (int i = 0; i < ARRAY_SIZE(masked.word); i++)
			masked.word[i] = key->word[i] & group->mask.word[i];
		hash_for_each_possible(rules, rule, node, hash_of(group, &masked))
		{
			if (rule->group == group &&
			    !memcmp(&rule->value, &masked, sizeof(masked)) &&
			    (!oldest || rule->serial < oldest->serial))
				oldest = rule;
		}
	}
	return oldest;
}

static unsigned int receive(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	unsigned int bytes = ETH_HLEN + (skb_vlan_tag_present(skb) ? VLAN_HLEN : 0) + skb->len;
	struct lab_port *port = priv;
	bool swallowed = false;
	union flow_key key;

	lab_parse_frame(skb, &key);
	spin_lock_bh(&rules_lock);
	for (int i = 0; i < LAB_FLOW_TABLES && !swallowed; i++) {
		struct lab_rule *rule = oldest_match(&port->flow_tables[i], &key);

		if (rule && rule->counts) {
			atomic64_inc(&rule->counts->packets);
			atomic64_add(bytes, &rule->counts->bytes);
		}
		swallowed = rule && rule->swallows;
	}
	spin_unlock_bh(&rules_lock);
	return swallowed ? NF_DROP : NF_ACCEPT;
}

void lab_detach(struct lab_port *port)
{
	ASSERT_RTNL();
	if (!port->hook.dev)
		return;
	nf_unregister_net_hook(dev_net(port->hook.dev), &port->hook);
	synchronize_net();
	port->hook.dev = NULL;
	list_del(&port->attached_node);
}

/* The ingress hook is the one that can drop a frame and runs before VLAN devices take theirs. */
int lab_attach(struct lab_port *port, const char *name)
{
	struct net_device *netdev = __dev_get_by_name(current->nsproxy->net_ns, name);
	int err;

	if (!netdev || (netdev->type != ARPHRD_ETHER && netdev->type != ARPHRD_LOOPBACK))
		return -ENODEV;
	lab_detach(port);
	port->hook = (struct nf_hook_ops){
		.hook = receive,
		.dev = netdev,
		.priv = port,
		.pf = NFPROTO_NETDEV,
		.hooknum = NF_NETDEV_INGRESS,
	};
	err = nf_register_net_hook(dev_net(netdev), &port->hook);
	if (err)
		port->hook.dev = NULL;
	else
		list_add(&port->attached_node, &attached_ports);
	return err;
}

static int netdev_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct lab_port *port, *next;

	if (event != NETDEV_UNREGISTER)
		return NOTIFY_DONE;
	list_for_each_entry_safe(port, next, &attached_ports, attached_node)
		if (port->hook.dev == netdev_notifier_info_to_dev(info))
			lab_detach(port);
	return NOTIFY_DONE;
}

struct notifier_block lab_netdev_notifier = { .notifier_call = netdev_event };
