# SPDX-License-Identifier: GPL-2.0-or-later
# Lists the commands, registers and counter fields of mlx5_ifc.h and driver.h.
$1 ~ /^MLX5_CMD_OP_/ && $2 == "=" && $1 !~ /GENERAL_(START|END)/ { print "COMMAND(" substr($1, 13) ")" }
$1 ~ /^MLX5_REG_/ && $2 == "=" { print "REGISTER(" substr($1, 10) ")" }

/^struct mlx5_ifc_.*_bits \{/ {
	layout = substr($2, 10, length($2) - 14)
	if (layout !~ /^(query_q_counter_out|query_cong_statistics_out|query_vport_counter_out)$/ &&
	    layout !~ /^(vnic_diagnostic_statistics|pcie_perf_cntrs_grp_data_layout)$/ &&
	    layout !~ /^(phys_layer(_statistical)?_cntrs|ib_port_cntrs_grp_data_layout)$/ &&
	    layout !~ /^eth_(802_3|2863|2819|extended)_cntrs_grp_data_layout$/ &&
	    layout != "eth_per_prio_grp_data_layout")
		layout = ""
	next
}
/^}/ { layout = "" }
layout && $1 == "u8" && $2 !~ /^(reserved|status\[|syndrome\[)|_low\[/ {
	sub(/\[.*/, "", $2)
	print (sub(/_high$/, "", $2) ? "SPLIT(" : "FIELD(") layout ", " $2 ")"
}
layout && $2 == "mlx5_ifc_traffic_counter_bits" {
	sub(/;/, "", $3)
	print "FIELD(" layout ", " $3 ".packets)"
	print "FIELD(" layout ", " $3 ".octets)"
}
