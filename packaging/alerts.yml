# SPDX-License-Identifier: GPL-2.0-or-later
# Prometheus alert rules for "rdmastat export". The thresholds are starting points.
# Vendors name one event differently, so a rule lists each name. "rdmastat explain" describes them.
# Under "netns", a device that moves gets other netns and pod labels, and so other series.
groups:
  - name: rdmastat
    rules:
      # When each link was last seen in a namespace, and when it was last up there.
      - record: netns:rdma_port_state_id:seen_seconds
        expr: timestamp(rdma_port_state_id{netns!=""})
      - record: netns:rdma_port_state_id:up_seconds
        expr: timestamp(rdma_port_state_id{netns!=""}) and rdma_port_state_id >= 4

      # Uncabled ports are common, so only a link that was up within a day counts. A move takes a
      # netdev down, so it must also have been up since it was last in another namespace.
      - alert: RdmaLinkDown
        expr: |
          rdma_port_state_id < 4 and max_over_time(rdma_port_state_id[1d]) >= 4
          unless on (job, instance, device, port) rdma_port_info{is_representor="true"}
          unless max_over_time(netns:rdma_port_state_id:up_seconds[1d])
            < on (job, instance, device, port) group_left ()
              max by (job, instance, device, port) (
                max_over_time(netns:rdma_port_state_id:seen_seconds[1d]) unless rdma_port_state_id)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} is down"
          action: Check the cable, the switch port and the subnet manager.

      # Where namespaces are hidden, it may only have moved into a pod.
      - alert: RdmaLinkGone
        expr: |
          (max without (netns, pod, pod_namespace, exported_pod) (max_over_time(rdma_port_state_id[1h])) >= 4
            unless on (job, instance, device, port) rdma_scrape_link_success)
          and on (job, instance) rdma_scrape_success
          unless on (job, instance) rdma_scrape_netns_hidden == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} has vanished"
          action: Read the kernel log for a reset of the device or its driver.

      # The counters see flaps between scrapes; the state covers devices that have neither.
      # A device that has moved meanwhile is left out.
      - alert: RdmaLinkFlapping
        expr: |
          (increase(rdma_link_downed_total[15m]) > 2.5
            or max without (netdev) (increase(rdma_phy_link_down_events_total[15m])) > 2.5
            or changes(rdma_port_state_id[15m]) >= 6)
          unless on (job, instance, device, port)
            count by (job, instance, device, port) (count_over_time(rdma_port_state_id{netns!=""}[15m])) > 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} keeps going down"
          action: Reseat or replace the cable and the transceivers.

      # A standard counter that is stuck at its maximum cannot grow: see rdma_port_saturated.
      - alert: RdmaLinkErrors
        expr: |
          increase(rdma_symbol_error_total[1h]) > 120
          or increase(rdma_port_rcv_errors_total[1h]) > 120
          or increase(rdma_link_error_recovery_total[1h]) > 2.5
          or increase(rdma_local_link_integrity_errors_total[1h]) > 0
          or increase(rdma_excessive_buffer_overrun_errors_total[1h]) > 0
          or max without (netdev) (increase(rdma_phy_rx_crc_errors_total[1h])) > 120
          or max without (netdev) (increase(rdma_phy_rx_symbol_err_total[1h])) > 120
          or max without (netdev) (increase(rdma_phy_rx_pcs_symbol_err_total[1h])) > 120
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} receives damaged data"
          action: Reseat, clean or replace the cable and the transceivers.

      # The speed of each active link, with the labels that make links siblings. A bond's is a sum.
      - record: sibling:rdma_port_rate_bytes_per_second:active
        expr: |
          (rdma_port_rate_bytes_per_second unless on (job, instance, device, port) rdma_bond_member_up)
          * on (job, instance, device, port) group_left (link_layer, is_vf)
            rdma_port_info{state="ACTIVE", is_representor="", is_management=""}
          * on (job, instance, device) group_left (board_id) rdma_device_info{board_id!=""}

      # A link is slower than most exactly if it is below the lower median, which takes three links.
      - alert: RdmaSlowRail
        expr: |
          sibling:rdma_port_rate_bytes_per_second:active
          < on (job, instance, board_id, link_layer, is_vf) group_left ()
            max by (job, instance, board_id, link_layer, is_vf) (
              sibling:rdma_port_rate_bytes_per_second:active
              <= on (job, instance, board_id, link_layer, is_vf) group_left ()
                quantile by (job, instance, board_id, link_layer, is_vf)
                  (0.5, sibling:rdma_port_rate_bytes_per_second:active))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} is slower than most of its siblings"
          action: Check the cable, and the speed and width of the switch port.

      - alert: RdmaBondMemberDown
        expr: rdma_bond_member_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} has lost {{ $labels.member }}"
          action: Check that member's cable and switch port.

      - alert: RdmaPcieDowngraded
        expr: |
          rdma_pcie_link_transfers_per_second < rdma_pcie_link_max_transfers_per_second
          or rdma_pcie_link_lanes < rdma_pcie_link_max_lanes
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The PCIe link of {{ $labels.pci_addr }}, which {{ $labels.device }} on {{ $labels.instance }} uses, is slower than it can be"
          action: Reseat the card and its riser, and check the slot's settings in the BIOS.

      - alert: RdmaPcieErrors
        expr: |
          increase(rdma_pcie_aer_fatal_total[1h]) > 0
          or increase(rdma_pcie_aer_nonfatal_total[1h]) > 0
          or increase(rdma_pcie_aer_correctable_total[1h]) > 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} has PCIe errors"
          action: Find the PCIe port in the kernel log's AER lines.

      - alert: RdmaRetryStorm
        expr: |
          rate(rdma_local_ack_timeout_err_total[5m]) > 100
          or rate(rdma_packet_seq_err_total[5m]) > 100
          or rate(rdma_implied_nak_seq_err_total[5m]) > 100
          or rate(rdma_rnr_nak_retry_err_total[5m]) > 100
          or rate(rdma_to_retransmits_total[5m]) > 100
          or rate(rdma_seq_err_naks_rcvd_total[5m]) > 100
          or rate(rdma_retrans_timeout_events_total[5m]) > 100
          or rate(rdma_tcpretranssegs_total[5m]) > 100
          or rate(rdma_retranssegs_total[5m]) > 100
          or rate(rdma_requester_timeout_total[5m]) > 100
          or rate(rdma_completer_retry_err_total[5m]) > 100
          or rate(rdma_tx_rdma_ack_timeout_total[5m]) > 100
          or rate(rdma_req_rx_pkt_seq_err_total[5m]) > 100
          or rate(rdma_sq_num_to_total[5m]) > 100
          or rate(rdma_sq_num_oos_total[5m]) > 100
          or rate(rdma_rctimeout_total[5m]) > 100
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} keeps sending again"
          action: Look for discards and CRC errors on the path; rdma_process_* says whose traffic it is.

      # The durations are in microseconds, so this is more than half of the time.
      - alert: RdmaPauseStorm
        expr: |
          rate(rdma_roce_pfc_pause_duration_total[5m]) / 1e6 > 0.5
          or rate(rdma_netdev_global_pause_duration_total[5m]) / 1e6 > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} is mostly paused ({{ $labels.direction }})"
          action: For rx, look at the switch and beyond; for tx, at this host's PCIe and memory.

      - alert: RdmaPauseWatchdog
        expr: sum without (severity) (increase(rdma_netdev_pause_storm_events_total{severity="error"}[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} stalled and gave up pausing"
          action: Look for a hung host, or a PCIe or IOMMU fault, in the kernel log.

      - alert: RdmaReceiveBuffersRunOut
        expr: |
          rate(rdma_out_of_buffer_total[5m]) > 1
          or rate(rdma_rx_out_of_buffer_total[5m]) > 1
          or rate(rdma_rnr_sent_total[5m]) > 1
          or rate(rdma_responder_rnr_nak_total[5m]) > 1
          or rate(rdma_send_rnr_err_total[5m]) > 1
          or rate(rdma_resp_rx_outof_buf_total[5m]) > 1
          or rate(rdma_rq_num_rnr_total[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A receiver on {{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} runs out of buffers"
          action: Find it in rdma_process_out_of_buffer_total, and deepen its receive queue.

      - alert: RdmaPortBufferDiscards
        expr: rate(rdma_netdev_rx_discards_phy_total[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} drops packets for lack of buffer"
          action: Check that flow control is on for the priority, at both ends.

      # Some notifications are how congestion control works; this is many, for long.
      - alert: RdmaCongestion
        expr: |
          rate(rdma_rp_cnp_handled_total[5m]) > 10000
          or rate(rdma_np_ecn_marked_roce_packets_total[5m]) > 10000
          or rate(rdma_rx_cnp_pkts_total[5m]) > 10000
          or rate(rdma_rx_cnp_pkt_total[5m]) > 10000
          or rate(rdma_cnphandled_total[5m]) > 10000
          or rate(rdma_received_cnps_total[5m]) > 10000
          or rate(rdma_rx_rdma_cnp_pkts_total[5m]) > 10000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} is congested"
          action: Look for many senders to one receiver, or an overloaded uplink.

      - alert: RdmaLinkUnreadable
        expr: rdma_scrape_link_success == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} cannot be read in full"
          action: Read the exporter's log, or exclude the device.

      - alert: RdmaSeriesDropped
        expr: rdma_scrape_dropped_series > 0
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "The exporter on {{ $labels.instance }} leaves out QP, process or peer series"
          action: Raise max-series, or leave qp or peer out of parts.

      - alert: RdmaNamespacesHidden
        expr: rdma_scrape_netns_hidden == 1
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "The exporter on {{ $labels.instance }} cannot see devices that are inside pods"
          action: Give it "netns all" and the drop-in netns.conf; see rdmastat-export(8).
