/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A ConnectX as Linux's own mlx5 drivers see it: a PCI function and its firmware's commands. */
#ifndef LABFW_H
#define LABFW_H

#include <linux/irq_work.h>
#include <linux/mlx5/driver.h>
#include <linux/pci.h>
#include <linux/version.h>
#include <linux/xarray.h>
#include <rdma/ib_verbs.h>
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#include "../labctl/labctl.h"

#define PCI_DOMAIN 1
#define MAX_CARDS 16
#define BAR_SIZE SZ_4M
#define MSIX_TABLE 0x3000
#define MSIX_PENDING 0x4000
#define MSIX_VECTORS 64
#define FIRST_UAR 16
#define LOG_SLOTS 5
#define LOG_SLOT_SIZE 6
#define COUNTER_SETS 256
#define PRIORITIES 8
#define MODULE_PAGES 0x12
#define PPCNT_GROUPS 64
#define PPCNT_SIZE MLX5_FLD_SZ_BYTES(ppcnt_reg, counter_set)

/* Every command's input starts like this one's, and most have an object's number next. */
#define OPCODE(in) MLX5_GET(destroy_qp_in, in, opcode)
#define OP_MOD(in) MLX5_GET(destroy_qp_in, in, op_mod)
#define NUMBER(in) MLX5_GET(destroy_qp_in, in, qpn)
#define SET_NUMBER(out, number) MLX5_SET(create_qp_out, out, qpn, number)

#define MAX_FAULTS 8
#define ALWAYS U32_MAX

/* KIND makes such commands fail, for a QP or ALWAYS. KIND-delay makes them take milliseconds. */
struct fault {
	char name[48];
	u32 value;
};

/* A speed, as the PTYS register gives it for Ethernet and for InfiniBand. */
struct link_mode {
	unsigned int gbps, lanes, ethernet_bit, ib_width, ib_lane_speed;
};

struct command {
	void *in, *out; /* both are padded with zeros, to more than any layout */
	size_t in_size, out_size;
	struct card *card;
	unsigned int slot;
	struct work_struct work; /* while the gate holds it */
};

struct config_space {
	u8 value[PCI_CFG_SPACE_EXP_SIZE], writable[PCI_CFG_SPACE_EXP_SIZE];
};

/* The input of the command that created an object. Later commands edit the context in it. */
struct object {
	u32 index; /* of a queue: the entries written, or for an SQ those completed */
	int irq;   /* of an EQ */
	u32 rq; /* of an SQ: the RQ that was made next, which in a raw packet QP is its other half
		 */
	u8 in[] __aligned(8);
};

enum kind {
	EQ,
	CQ,
	QP,
	RQ,
	SQ,
	UAR,
	COUNTER_SET,
	FLOW_COUNTER,
	KINDS
};

struct card {
	int number;
	bool infiniband;
	enum ib_port_state state;
	const struct link_mode *mode;
	struct config_space port, function;
	struct mlx5_init_seg *bar;
	phys_addr_t bar_address;

	struct task_struct *thread;
	struct irq_work doorbell;
	unsigned long rung; /* slots of the command queue */

	struct mutex lock; /* for all that follows */
	struct xarray objects[KINDS];
	u32 next[KINDS], next_plain;
	u32 port_set; /* the counter set of QPs that are not bound */
	struct xarray tallies;
	struct xarray registers; /* as they were last written */
	struct xarray rules;	 /* SET_FLOW_TABLE_ENTRY's input, by table and index */
	u8 caps[MLX5_CAP_NUM][MLX5_UN_SZ_BYTES(hca_cap_union)];
	u8 nic_vport[MLX5_ST_SZ_BYTES(nic_vport_context)];

	u8 ppcnt[PPCNT_GROUPS][PRIORITIES][PPCNT_SIZE];
	u8 vport[MLX5_ST_SZ_BYTES(query_vport_counter_out)];
	u8 congestion[MLX5_ST_SZ_BYTES(query_cong_statistics_out)];
	u8 vnic[MLX5_ST_SZ_BYTES(vnic_diagnostic_statistics)];
	u8 pcie[MLX5_ST_SZ_BYTES(pcie_perf_cntrs_grp_data_layout)];

	unsigned int fec; /* its bit in PPLM */
	u16 down_reason;
	u8 module[MODULE_PAGES][256]; /* the lower half of each page is page 0's */
	bool lacks_power;
	bool is_reset; /* until the driver starts it again */

	struct fault faults[MAX_FAULTS];
};

extern struct card *cards[MAX_CARDS];
extern unsigned int num_cards;

/* Functions that take a command return its status. */
void set_caps(struct card *card);
u8 execute(struct card *card, struct command *cmd);
void free_objects(struct card *card);

static inline struct object *find(struct card *card, enum kind kind, u32 number)
{
	return xa_load(&card->objects[kind], number);
}

u8 access_register(struct card *card, struct command *cmd);
const struct link_mode *find_link_mode(unsigned int gbps, unsigned int lanes);

u8 modify_qp(struct card *card, struct command *cmd);
u8 query_qp(struct card *card, u32 qpn, void *out);
u8 modify_rq(struct card *card, struct command *cmd);
u8 modify_sq(struct card *card, struct command *cmd);
int counter_set_of(struct card *card, u32 qpn);
void complete_sends(struct card *card);

int start_doorbells(void);
void stop_doorbells(void);
int start_firmware(struct card *card);
void *queue_entry(const __be64 *pages, unsigned int log_page_size, size_t offset);
void post_event(struct card *card, struct object *eq, const struct mlx5_eqe *event);
void raise_event(struct card *card, const struct mlx5_eqe *event);

/* counters.c; all but show_fields() need the card's lock */
int inject(struct card *card, u32 qpn, const char *name, u64 amount);
int change_counter(struct card *card, const char *group, const char *name, u64 amount, bool add);
int count_flow(struct card *card, u32 id, u64 packets, u64 bytes);
u32 flow_counter_of(const void *rule);
int show_fields(struct seq_file *file, void *unused);

/* optics.c and health.c */
void start_optics(struct card *card);
void read_optics_register(struct card *card, u16 id, void *reg);
void read_health_register(struct card *card, u16 id, void *reg);
int cmd_fec(struct lab_request *req);
int cmd_fec_bin(struct lab_request *req);
int cmd_eeprom(struct lab_request *req);
int cmd_down_reason(struct lab_request *req);
int cmd_health(struct lab_request *req);

/* faults.c */
bool must_fail(const struct card *card, const void *in);
void delay(struct card *card, const void *in);
bool is_caught(const struct card *card, const void *in);
int set_fault(struct card *card, const char *name, u32 value);

/* tally.c */
const char *command_name(const void *in);
void tally(struct card *card, const void *in);
int start_files(void);
void stop_files(void);

/* control.c */
extern const struct lab_driver firmware_driver;

#endif
