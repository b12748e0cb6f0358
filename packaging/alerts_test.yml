# SPDX-License-Identifier: GPL-2.0-or-later
# For "promtool test rules". In each test, the devices named bad* fire the alert and the others do not.
# Every counter is also tried against the limits of "check"; see testsuite/host/alerts.t.
rule_files: [alerts.yml]
group_eval_order: [rdmastat-counters, rdmastat]
evaluation_interval: 1m
tests:
  - name: a link that goes down, beside one that never was up and one that comes back
    interval: 1m
    input_series:
      - {series: 'rdma_port_state_id{instance="h",device="bad",port="1"}', values: 4x4 1x10}
      - {series: 'rdma_port_state_id{instance="h",device="uncabled",port="1"}', values: 1x15}
      - {series: 'rdma_port_state_id{instance="h",device="back",port="1"}', values: 4x4 1 4x9}
    alert_rule_test:
      - {alertname: RdmaLinkDown, eval_time: 6m}
      - alertname: RdmaLinkDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, port: "1", severity: critical}
            exp_annotations:
              summary: bad/1 on h is down
              action: Check the cable, the switch port and the subnet manager.
      - {alertname: RdmaLinkFlapping, eval_time: 14m}

  - name: a device that vanishes, beside a host that does
    interval: 1m
    input_series:
      - {series: 'rdma_port_state_id{instance="h",device="bad",port="1"}', values: 4x4 stale}
      - {series: 'rdma_scrape_link_success{instance="h",device="bad",port="1"}', values: 1x4 stale}
      - {series: 'rdma_scrape_success{instance="h"}', values: 1x90}
      - {series: 'rdma_port_state_id{instance="h",device="good",port="1"}', values: 4x90}
      - {series: 'rdma_scrape_link_success{instance="h",device="good",port="1"}', values: 1x90}
      - {series: 'rdma_port_state_id{instance="h",device="vf",port="1"}', values: 4x4 stale}
      - {series: 'rdma_port_info{instance="h",device="vf",port="1",pf_device="good"}', values: 1x4 stale}
      - {series: 'rdma_port_state_id{instance="h",device="good",port="2"}', values: 4x4 stale}
      - {series: 'rdma_port_info{instance="h",device="good",port="2",is_representor="true"}', values: 1x4 stale}
      - {series: 'rdma_port_state_id{instance="off",device="good",port="1"}', values: 4x4 stale}
    alert_rule_test:
      - {alertname: RdmaLinkGone, eval_time: 8m}
      - alertname: RdmaLinkGone
        eval_time: 12m
        exp_alerts: &gone
          - exp_labels: {instance: h, device: bad, port: "1", severity: warning}
            exp_annotations:
              summary: bad/1 on h has vanished
              action: Read the kernel log for a reset of the device or its driver.
      - {alertname: RdmaLinkGone, eval_time: 80m, exp_alerts: *gone}

  - name: flapping, by each of its three signs
    interval: 1m
    input_series:
      - {series: 'rdma_link_downed_total{instance="h",device="bad",port="1"}', values: 0x5 1 2x11}
      - {series: 'rdma_phy_link_down_events_total{instance="h",device="bad",port="1",netdev="e0"}', values: 0x5 1 2x11}
      - {series: 'rdma_phy_link_down_events_total{instance="h",device="bad_phy",port="1",netdev="e1"}', values: 0x5 1 2x11}
      - {series: 'rdma_link_downed_total{instance="h",device="bad_ib",port="1"}', values: 0x5 1 2x11}
      - {series: 'rdma_port_state_id{instance="h",device="bad_state",port="1"}', values: 4x4 1 4 1 2 4x9}
      - {series: 'rdma_link_downed_total{instance="h",device="once",port="1"}', values: 7x5 8x12}
      - {series: 'rdma_port_state_id{instance="h",device="once",port="1"}', values: 4x4 2 1 2 4x10}
    alert_rule_test:
      - {alertname: RdmaLinkFlapping, eval_time: 5m}
      - alertname: RdmaLinkFlapping
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, port: "1", severity: critical}
            exp_annotations:
              summary: bad/1 on h keeps going down
              action: Reseat or replace the cable and the transceivers.
          - exp_labels: {instance: h, device: bad_phy, port: "1", severity: critical}
            exp_annotations:
              summary: bad_phy/1 on h keeps going down
              action: Reseat or replace the cable and the transceivers.
          - exp_labels: {instance: h, device: bad_ib, port: "1", severity: critical}
            exp_annotations:
              summary: bad_ib/1 on h keeps going down
              action: Reseat or replace the cable and the transceivers.
          - exp_labels: {instance: h, device: bad_state, port: "1", severity: critical}
            exp_annotations:
              summary: bad_state/1 on h keeps going down
              action: Reseat or replace the cable and the transceivers.

  - name: a link that has been down for over a day, beside one that an admin shut
    interval: 1m
    input_series:
      - {series: 'rdma_port_state_id{instance="h",device="bad",port="1"}', values: 1x5}
      - {series: 'rdma_port_info{instance="h",device="bad",port="1",has_carried="true"}', values: 1x5}
      - {series: 'rdma_port_state_id{instance="h",device="shut",port="1"}', values: 4 1x4}
      - {series: 'rdma_port_info{instance="h",device="shut",port="1",has_carried="true",is_shut="true"}', values: 1x5}
    alert_rule_test:
      - alertname: RdmaLinkDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, severity: critical}
            exp_annotations:
              summary: bad/1 on h is down
              action: Check the cable, the switch port and the subnet manager.

  - name: one timeout and then a dead connection, beside flushes and a restart of the exporter
    interval: 1m
    input_series:
      - {series: 'rdma_local_ack_timeout_err_total{instance="h",device="bad",port="1"}', values: 0x6 1x9}
      - {series: 'rdma_req_transport_retries_exceeded_total{instance="h",device="bad",port="1"}', values: 0x6 1x9}
      - {series: 'rdma_req_cqe_error_total{instance="h",device="bad",port="1"}', values: 0x6 65x9}
      - {series: 'rdma_req_cqe_flush_error_total{instance="h",device="bad",port="1"}', values: 0x6 64x9}
      - {series: 'rdma_req_cqe_error_total{instance="h",device="bad_old_card",port="1"}', values: 7x6 72x9}
      - {series: 'rdma_req_cqe_flush_error_total{instance="h",device="bad_old_card",port="1"}', values: 0x6 64x9}
      - {series: 'rdma_req_cqe_error_total{instance="h",device="flushes",port="1"}', values: 7x6 5007x9}
      - {series: 'rdma_req_cqe_flush_error_total{instance="h",device="flushes",port="1"}', values: 0x6 5000x9}
      - {series: 'rdma_local_ack_timeout_err_total{instance="h",device="restart",port="1"}', values: 5000000000x5 0x10}
    alert_rule_test:
      - alertname: RdmaAckTimeouts
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, severity: warning}
            exp_annotations:
              summary: A collective on bad/1 on h stands still for each ACK timeout
              action: Run "rdmastat fleet", since the cause is often on another host.
      - alertname: RdmaConnectionDied
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, signal: connection_died, counter: req_transport_retries_exceeded, severity: warning}
            exp_annotations:
              summary: A connection died on bad/1 on h (req_transport_retries_exceeded)
              action: Run "rdmastat report" there, for the job, its peer and the timeouts before it.
          - exp_labels: {instance: h, port: "1", device: bad_old_card, signal: failed_request, counter: req_cqe_error, severity: warning}
            exp_annotations:
              summary: A connection died on bad_old_card/1 on h (req_cqe_error)
              action: Run "rdmastat report" there, for the job, its peer and the timeouts before it.
      - {alertname: RdmaConnectionDied, eval_time: 14m}

  - name: lasting loss, pause, congestion and want of buffers, beside a burst
    interval: 1m
    input_series:
      - {series: 'rdma_packet_seq_err_total{instance="h",device="bad",port="1"}', values: 0+120x12}
      - {series: 'rdma_out_of_buffer_total{instance="h",device="bad",port="1"}', values: 0+600000x12}
      - {series: 'rdma_rp_cnp_handled_total{instance="h",device="bad",port="1"}', values: 0+1200000x12}
      - {series: 'rdma_roce_pfc_pause_duration_total{instance="h",device="bad",port="1",direction="rx",priority="3"}', values: 0+48000000x12}
      - {series: 'rdma_packet_seq_err_total{instance="h",device="burst",port="1"}', values: 0x8 6000x4}
    alert_rule_test:
      - {alertname: RdmaRetryStorm, eval_time: 4m}
      - alertname: RdmaRetryStorm
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, severity: warning}
            exp_annotations:
              summary: bad/1 on h keeps sending again
              action: Look for discards and CRC errors on the path; rdma_process_* says whose traffic it is.
      - alertname: RdmaReceiveBuffersRunOut
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, severity: warning}
            exp_annotations:
              summary: A receiver on bad/1 on h runs out of buffers
              action: Find it in rdma_process_out_of_buffer_total, and deepen its receive queue.
      - alertname: RdmaCongestion
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, severity: warning}
            exp_annotations:
              summary: bad/1 on h is congested
              action: Look for many senders to one receiver, or an overloaded uplink.
      - alertname: RdmaPauseStorm
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, direction: rx, priority: "3", severity: warning}
            exp_annotations:
              summary: bad/1 on h is often paused (rx)
              action: For rx, look at the switch and beyond; for tx, at this host's PCIe and memory.
      - alertname: RdmaLinkCrippled
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, direction: rx, priority: "3", signal: pause_received, counter: rx_prio#_pause_duration, severity: critical}
            exp_annotations:
              summary: rx_prio#_pause_duration grows so fast on bad/1 on h that jobs cannot use it
              action: Run "rdmastat explain" with that name, for the usual cause and the next step.

  - name: faults of the adapter and the port, beside old errors
    interval: 1m
    input_series:
      - {series: 'rdma_netdev_pause_storm_events_total{instance="h",device="bad",port="1",severity="error"}', values: 0x4 1x9}
      - {series: 'rdma_pcie_aer_fatal_total{instance="h",device="bad"}', values: 0x4 1x9}
      - {series: 'rdma_pcie_aer_correctable_total{instance="h",device="bad"}', values: 0+100x9}
      - {series: 'rdma_netdev_module_high_temp_total{instance="h",device="bad",port="1",netdev="e0"}', values: 0x4 1x9}
      - {series: 'rdma_netdev_rx_discards_phy_total{instance="h",device="bad",port="1"}', values: 0x4 1x9}
      - {series: 'rdma_phy_rx_crc_errors_total{instance="h",device="bad",port="1",netdev="e0"}', values: 0x4 1x9}
      - {series: 'rdma_symbol_error_total{instance="h",device="old",port="1"}', values: 60000x9}
      - {series: 'rdma_port_saturated{instance="h",device="bad",port="1",counter="symbol_error"}', values: 1x9}
      - {series: 'rdma_port_saturated{instance="h",device="busy",port="1",counter="port_xmit_wait"}', values: 1x9}
    alert_rule_test:
      - alertname: RdmaPauseWatchdog
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, severity: critical}
            exp_annotations:
              summary: bad/1 on h stalled and gave up pausing
              action: Look for a hung host, or a PCIe or IOMMU fault, in the kernel log.
      - alertname: RdmaDeviceFault
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, signal: device_fault, counter: aer_fatal, severity: critical}
            exp_annotations:
              summary: The adapter or PCIe link of bad on h failed (aer_fatal)
              action: Drain the host, and read its kernel log.
      - alertname: RdmaPcieErrors
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, severity: warning}
            exp_annotations:
              summary: bad on h has PCIe errors
              action: Find the PCIe port in the kernel log's AER lines.
      - alertname: RdmaErrors
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, signal: module_fault, counter: module_high_temp, severity: warning}
            exp_annotations:
              summary: module_high_temp grows on bad/1 on h
              action: Run "rdmastat explain" with that name, for the usual cause and the next step.
      - alertname: RdmaPortBufferDiscards
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, severity: warning}
            exp_annotations:
              summary: bad/1 on h drops packets for lack of buffer
              action: Check that flow control is on for the priority, at both ends.
      - alertname: RdmaLinkErrors
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, severity: warning}
            exp_annotations:
              summary: bad/1 on h receives damaged data
              action: Reseat, clean or replace the cable and the transceivers.
      - alertname: RdmaCounterSaturated
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: h, port: "1", device: bad, counter: symbol_error, severity: warning}
            exp_annotations:
              summary: symbol_error of bad/1 on h is stuck at its maximum
              action: Clear the port's counters, as with perfquery -R, so that new errors can be seen.
      - {alertname: RdmaPauseWatchdog, eval_time: 12m}

  - name: the exporter's own troubles
    interval: 1m
    input_series:
      - {series: 'rdma_scrape_link_success{instance="h",device="bad",port="1"}', values: 0x15}
      - {series: 'rdma_scrape_link_success{instance="h",device="good",port="1"}', values: 1x9 0 1x5}
      - {series: 'rdma_scrape_dropped_series{instance="h"}', values: 33x15}
      - {series: 'rdma_scrape_dropped_series{instance="good"}', values: 0x15}
    alert_rule_test:
      - alertname: RdmaLinkUnreadable
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, port: "1", severity: warning}
            exp_annotations:
              summary: bad/1 on h cannot be read in full
              action: Read the exporter's log, or exclude the device.
      - alertname: RdmaSeriesDropped
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: h, severity: info}
            exp_annotations:
              summary: The exporter on h leaves out QP, process or peer series
              action: Raise max-series, or leave qp or peer out of parts.

  - name: a slow rail, beside an uncabled port, a pair of another board, and an even split
    interval: 1m
    input_series:
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="bad",port="1"}', values: 200x9}
      - {series: 'rdma_port_info{instance="h",device="bad",port="1",state="ACTIVE",link_layer="Ethernet"}', values: 1x9}
      - {series: 'rdma_device_info{instance="h",device="bad",board_id="A"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="a1",port="1"}', values: 400x9}
      - {series: 'rdma_port_info{instance="h",device="a1",port="1",state="ACTIVE",link_layer="Ethernet"}', values: 1x9}
      - {series: 'rdma_device_info{instance="h",device="a1",board_id="A"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="a2",port="1"}', values: 400x9}
      - {series: 'rdma_port_info{instance="h",device="a2",port="1",state="ACTIVE",link_layer="Ethernet"}', values: 1x9}
      - {series: 'rdma_device_info{instance="h",device="a2",board_id="A"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="uncabled",port="1"}', values: 10x9}
      - {series: 'rdma_port_info{instance="h",device="uncabled",port="1",state="DOWN",link_layer="Ethernet"}', values: 1x9}
      - {series: 'rdma_device_info{instance="h",device="uncabled",board_id="A"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="storage",port="1"}', values: 100x9}
      - {series: 'rdma_port_info{instance="h",device="storage",port="1",state="ACTIVE",link_layer="Ethernet"}', values: 1x9}
      - {series: 'rdma_device_info{instance="h",device="storage",board_id="B"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="pair",port="1"}', values: 200x9}
      - {series: 'rdma_port_info{instance="h",device="pair",port="1",state="ACTIVE",link_layer="Ethernet"}', values: 1x9}
      - {series: 'rdma_device_info{instance="h",device="pair",board_id="B"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="half1",port="1"}', values: 100x9}
      - {series: 'rdma_port_info{instance="h",device="half1",port="1",state="ACTIVE",link_layer="Ethernet"}', values: 1x9}
      - {series: 'rdma_device_info{instance="h",device="half1",board_id="C"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="half2",port="1"}', values: 100x9}
      - {series: 'rdma_port_info{instance="h",device="half2",port="1",state="ACTIVE",link_layer="Ethernet"}', values: 1x9}
      - {series: 'rdma_device_info{instance="h",device="half2",board_id="C"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="half3",port="1"}', values: 400x9}
      - {series: 'rdma_port_info{instance="h",device="half3",port="1",state="ACTIVE",link_layer="Ethernet"}', values: 1x9}
      - {series: 'rdma_device_info{instance="h",device="half3",board_id="C"}', values: 1x9}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="half4",port="1"}', values: 400x9}
      - {series: 'rdma_port_info{instance="h",device="half4",port="1",state="ACTIVE",link_layer="Ethernet"}', values: 1x9}
      - {series: 'rdma_device_info{instance="h",device="half4",board_id="C"}', values: 1x9}
    alert_rule_test:
      - {alertname: RdmaSlowRail, eval_time: 3m}
      - alertname: RdmaSlowRail
        eval_time: 8m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, port: "1", board_id: A, link_layer: Ethernet, severity: warning}
            exp_annotations:
              summary: bad/1 on h is slower than most of its siblings
              action: Check the cable, and the speed and width of the switch port.

  - name: a bond that loses a member
    interval: 1m
    input_series:
      - {series: 'rdma_bond_member_up{instance="h",device="bad",port="1",member="e0"}', values: 1x9}
      - {series: 'rdma_bond_member_up{instance="h",device="bad",port="1",member="e1"}', values: 1x2 0x6}
    alert_rule_test:
      - alertname: RdmaBondMemberDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, port: "1", member: e1, severity: warning}
            exp_annotations:
              summary: bad/1 on h has lost e1
              action: Check that member's cable and switch port.

  - name: PCIe links that trained slow or narrow
    interval: 1m
    input_series:
      - {series: 'rdma_pcie_link_transfers_per_second{instance="h",device="bad_speed",pci_addr="a"}', values: 8x9}
      - {series: 'rdma_pcie_link_max_transfers_per_second{instance="h",device="bad_speed",pci_addr="a"}', values: 32x9}
      - {series: 'rdma_pcie_link_lanes{instance="h",device="bad_speed",pci_addr="a"}', values: 16x9}
      - {series: 'rdma_pcie_link_max_lanes{instance="h",device="bad_speed",pci_addr="a"}', values: 16x9}
      - {series: 'rdma_pcie_link_transfers_per_second{instance="h",device="bad_width",pci_addr="a"}', values: 32x9}
      - {series: 'rdma_pcie_link_max_transfers_per_second{instance="h",device="bad_width",pci_addr="a"}', values: 32x9}
      - {series: 'rdma_pcie_link_lanes{instance="h",device="bad_width",pci_addr="a"}', values: 8x9}
      - {series: 'rdma_pcie_link_max_lanes{instance="h",device="bad_width",pci_addr="a"}', values: 16x9}
      - {series: 'rdma_pcie_link_transfers_per_second{instance="h",device="good",pci_addr="a"}', values: 32x9}
      - {series: 'rdma_pcie_link_max_transfers_per_second{instance="h",device="good",pci_addr="a"}', values: 32x9}
      - {series: 'rdma_pcie_link_lanes{instance="h",device="good",pci_addr="a"}', values: 16x9}
      - {series: 'rdma_pcie_link_max_lanes{instance="h",device="good",pci_addr="a"}', values: 16x9}
    alert_rule_test:
      - alertname: RdmaPcieDowngraded
        eval_time: 8m
        exp_alerts:
          - exp_labels: {instance: h, device: bad_speed, pci_addr: a, severity: warning}
            exp_annotations:
              summary: The PCIe link of a, which bad_speed on h uses, is slower than it can be
              action: Reseat the card and its riser, and check the slot's settings in the BIOS.
          - exp_labels: {instance: h, device: bad_width, pci_addr: a, severity: warning}
            exp_annotations:
              summary: The PCIe link of a, which bad_width on h uses, is slower than it can be
              action: Reseat the card and its riser, and check the slot's settings in the BIOS.

  - name: devices that move into a pod, and one that returns with its netdev down, fire nothing
    interval: 1m
    input_series:
      - {series: 'rdma_scrape_success{instance="h"}', values: 1x40}
      - {series: 'rdma_scrape_netns_hidden{instance="h"}', values: 0x40}
      - {series: 'rdma_port_state_id{instance="h",device="stays",port="1",netns="host"}', values: 4x4 stale}
      - {series: 'rdma_port_state_id{instance="h",device="stays",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _x5 1 4x34}
      - {series: 'rdma_scrape_link_success{instance="h",device="stays",port="1",netns="host"}', values: 1x4 stale}
      - {series: 'rdma_scrape_link_success{instance="h",device="stays",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _x5 1x35}
      - {series: 'rdma_symbol_error_total{instance="h",device="stays",port="1",netns="host"}', values: 5000x4 stale}
      - {series: 'rdma_symbol_error_total{instance="h",device="stays",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _x5 5000x35}
      - {series: 'rdma_port_state_id{instance="h",device="returns",port="1",netns="host"}', values: 4x4 stale _x4 1x30}
      - {series: 'rdma_port_state_id{instance="h",device="returns",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _x5 4x4 stale}
      - {series: 'rdma_scrape_link_success{instance="h",device="returns",port="1",netns="host"}', values: 1x4 stale _x4 1x30}
      - {series: 'rdma_scrape_link_success{instance="h",device="returns",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _x5 1x4 stale}
      - {series: 'rdma_port_state_id{instance="h",device="busy",port="1",netns="host"}', values: 4 stale 1 4 stale 1 4 stale 1 4x31}
      - {series: 'rdma_port_state_id{instance="h",device="busy",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _ 4 stale _ 4 stale _ 4 stale}
      - {series: 'rdma_scrape_link_success{instance="h",device="busy",port="1",netns="host"}', values: 1 stale 1 1 stale 1 1 stale 1x32}
      - {series: 'rdma_scrape_link_success{instance="h",device="busy",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _ 1 stale _ 1 stale _ 1 stale}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 40m}

  - name: devices that fail after a move
    interval: 1m
    input_series:
      - {series: 'rdma_scrape_success{instance="h"}', values: 1x20}
      - {series: 'rdma_port_state_id{instance="h",device="bad",port="1",netns="host"}', values: 4x4 stale}
      - {series: 'rdma_port_state_id{instance="h",device="bad",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _x5 4x4 1x10}
      - {series: 'rdma_scrape_link_success{instance="h",device="bad",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _x5 1x15}
      - {series: 'rdma_port_state_id{instance="h",device="bad_gone",port="1",netns="host"}', values: 4x4 stale}
      - {series: 'rdma_port_state_id{instance="h",device="bad_gone",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _x5 4x4 stale}
      - {series: 'rdma_scrape_link_success{instance="h",device="bad_gone",port="1",netns="4026532001",pod="web",pod_namespace="ml"}', values: _x5 1x4 stale}
    alert_rule_test:
      - alertname: RdmaLinkDown
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, port: "1", netns: "4026532001", pod: web, pod_namespace: ml, severity: critical}
            exp_annotations:
              summary: bad/1 on h is down
              action: Check the cable, the switch port and the subnet manager.
      - alertname: RdmaLinkGone
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: h, device: bad_gone, port: "1", severity: warning}
            exp_annotations:
              summary: bad_gone/1 on h has vanished
              action: Read the kernel log for a reset of the device or its driver.

  - name: a device that leaves the sight of an exporter without "netns"
    interval: 1m
    input_series:
      - {series: 'rdma_scrape_success{instance="h"}', values: 1x15}
      - {series: 'rdma_scrape_netns_hidden{instance="h"}', values: 1x15}
      - {series: 'rdma_port_state_id{instance="h",device="moved",port="1"}', values: 4x4 stale}
    alert_rule_test:
      - {alertname: RdmaLinkGone, eval_time: 12m}
      - alertname: RdmaNamespacesHidden
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: h, severity: info}
            exp_annotations:
              summary: The exporter on h cannot see devices that are inside pods
              action: Give it "netns all" and the drop-in netns.conf; see rdmastat-export(8).

  - name: many corrected bits, beside few and a link of unknown speed
    interval: 1m
    input_series:
      - {series: 'rdma_phy_rx_corrected_bit_errors_total{instance="h",device="bad",port="1",netdev="e0"}', values: 0+480000000x12}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="bad",port="1"}', values: 50000000000x12}
      - {series: 'rdma_phy_rx_corrected_bit_errors_total{instance="h",device="few",port="1",netdev="e1"}', values: 0+48000000x12}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="few",port="1"}', values: 50000000000x12}
      - {series: 'rdma_phy_rx_corrected_bit_errors_total{instance="h",device="unknown",port="1",netdev="e2"}', values: 0+60x12}
      - {series: 'rdma_port_rate_bytes_per_second{instance="h",device="unknown",port="1"}', values: 0x12}
    alert_rule_test:
      - alertname: RdmaBitErrors
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, port: "1", severity: warning}
            exp_annotations:
              summary: FEC on bad/1 on h has little to spare
              action: Clean and reseat both ends of the cable, or else replace it.

  - name: weak light, beside a sound module and the darkness of an unused port
    interval: 1m
    input_series:
      - {series: 'rdma_port_optics_info{instance="h",device="bad",port="1",fec="rs",module_warning="low received power"}', values: 1x8}
      - {series: 'rdma_port_state_id{instance="h",device="bad",port="1"}', values: 4x8}
      - {series: 'rdma_port_optics_info{instance="h",device="good",port="1",fec="rs"}', values: 1x8}
      - {series: 'rdma_port_state_id{instance="h",device="good",port="1"}', values: 4x8}
      - {series: 'rdma_port_optics_info{instance="h",device="unused",port="1",module_warning="low received power"}', values: 1x8}
      - {series: 'rdma_port_state_id{instance="h",device="unused",port="1"}', values: 1x8}
    alert_rule_test:
      - alertname: RdmaModuleWarning
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, port: "1", module_warning: low received power, severity: warning}
            exp_annotations:
              summary: The transceiver of bad/1 on h has low received power
              action: Clean and reseat both ends of the cable, or else replace it.

  - name: failed firmware and a new fault in the log, beside an old one and a reboot
    interval: 1m
    input_series:
      - {series: 'rdma_port_health_info{instance="h",device="bad",port="1",firmware_failed="true"}', values: 1x22}
      - {series: 'rdma_log_fault_uptime_seconds{instance="h",device="bad_log",port="1"}', values: 0x16 900x5}
      - {series: 'rdma_log_fault_uptime_seconds{instance="h",device="old",port="1"}', values: 900x22}
      - {series: 'rdma_log_fault_uptime_seconds{instance="h",device="rebooted",port="1"}', values: 900x16 0x5}
    alert_rule_test:
      - alertname: RdmaFirmwareFault
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: h, device: bad, severity: critical}
            exp_annotations:
              summary: The firmware of bad on h failed
              action: Drain the host, and read its kernel log.
          - exp_labels: {instance: h, device: bad_log, severity: critical}
            exp_annotations:
              summary: The firmware of bad_log on h failed
              action: Drain the host, and read its kernel log.
