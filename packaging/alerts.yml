# SPDX-License-Identifier: GPL-2.0-or-later
# Prometheus rules for "rdmastat export". The limits are those of "rdmastat check", over 5 minutes.
# The group at the end sorts all vendors' counters by signal, for the alerts and the dashboard.
# Under "netns", a device that moves gets other netns and pod labels, and so other series.
groups:
  - name: rdmastat
    rules:
      # When each link was last seen in a namespace, and when it was last up there.
      - record: netns:rdma_port_state_id:seen_seconds
        expr: timestamp(rdma_port_state_id{netns!=""})
      - record: netns:rdma_port_state_id:up_seconds
        expr: timestamp(rdma_port_state_id{netns!=""}) and rdma_port_state_id >= 4
      # Packets a second, in the busier direction.
      - record: link:rdma_packets:rate5m
        expr: |
          max by (job, instance, device, port) (
            rate(rdma_throughput_rx_packets_total[5m]) > rate(rdma_throughput_tx_packets_total[5m])
            or rate(rdma_throughput_tx_packets_total[5m]))

      # Uncabled ports are common, so a link must have carried traffic or been up within a day. A move
      # takes a netdev down, so it must also have been up since it was last in another namespace.
      - alert: RdmaLinkDown
        expr: |
          rdma_port_state_id < 4
          and (max_over_time(rdma_port_state_id[1d]) >= 4
            or (rdma_port_state_id{netns=""}
              and on (job, instance, device, port) rdma_port_info{has_carried="true"}))
          unless on (job, instance, device, port)
            (rdma_port_info{is_representor="true"} or rdma_port_info{is_shut="true"})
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
      # The VFs of the host's own adapters, and their representors, come and go with their users.
      - alert: RdmaLinkGone
        expr: |
          (max without (netns, pod, pod_namespace, exported_pod) (max_over_time(rdma_port_state_id[1d])) >= 4
            unless on (job, instance, device, port) rdma_scrape_link_success)
          and on (job, instance) rdma_scrape_success
          unless on (job, instance) rdma_scrape_netns_hidden == 1
          unless on (job, instance, device, port)
            (max_over_time(rdma_port_info{pf_device!=""}[1d])
              or max_over_time(rdma_port_info{is_representor="true"}[1d]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} has vanished"
          action: Read the kernel log for a reset of the device or its driver.

      # One drop may be a switch's restart; a second within the hour is not.
      # The counters see flaps between scrapes; the state covers devices that have neither.
      # A device that has moved meanwhile is left out.
      - alert: RdmaLinkFlapping
        expr: |
          (increase(rdma_link_downed_total[1h]) > 1.5
            or increase(rdma_swlinkdown_total[1h]) > 1.5
            or max without (netdev) (increase(rdma_phy_link_down_events_total[1h])) > 1.5
            or resets((rdma_port_state_id >= bool 4)[1h:15s]) >= 2)
          unless on (job, instance, device, port)
            count by (job, instance, device, port) (count_over_time(rdma_port_state_id{netns!=""}[1h])) > 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} keeps going down"
          action: Reseat or replace the cable and the transceivers.

      # InfiniBand and Ethernet allow one symbol error in 10^12 bits. Ten more may be chance.
      - alert: RdmaLinkErrors
        expr: |
          max without (signal, counter) (
            link:rdma_trouble:rate5m{signal="damaged"}
            or (link:rdma_trouble:rate5m{signal="symbol_errors"} > 10 / 300
              unless link:rdma_trouble:rate5m{signal="symbol_errors"} <= on (job, instance, device, port) group_left ()
                (8e-12 * rdma_port_rate_bytes_per_second + 10 / 300)))
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} receives damaged data"
          action: Reseat, clean or replace the cable and the transceivers.

      # FEC repairs up to 5e-5 of the bits on lanes of 25 Gb/s, and 2.4e-4 on faster ones.
      - alert: RdmaBitErrors
        expr: |
          max without (signal, counter) (
            link:rdma_trouble:rate5m{signal="fec_tail"} > 1
            or link:rdma_trouble:rate5m{signal="corrected_bits"} > on (job, instance, device, port) group_left ()
              (8e-5 * (rdma_port_rate_bytes_per_second > 0)))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "FEC on {{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} has little to spare"
          action: Clean and reseat both ends of the cable, or else replace it.

      - alert: RdmaModuleWarning
        expr: |
          max by (job, instance, device, port, module_warning) (rdma_port_optics_info{module_warning!=""})
          and on (job, instance, device, port) rdma_port_state_id >= 4
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The transceiver of {{ $labels.device }}/{{ $labels.port }} on {{ $labels.instance }} has {{ $labels.module_warning }}"
          action: Clean and reseat both ends of the cable, or else replace it.

      # The time of the driver's last logged fault rises with each, and falls to 0 at a reboot.
      - alert: RdmaFirmwareFault
        expr: |
          group by (job, instance, device) (
            rdma_port_health_info{firmware_failed="true"}
            or rdma_log_fault_uptime_seconds > rdma_log_fault_uptime_seconds offset 15m)
        labels: {severity: critical}
        annotations:
          summary: "The firmware of {{ $labels.device }} on {{ $labels.instance }} failed"
          action: Drain the host, and read its kernel log.

      # The worst links fill a 16-bit counter within minutes, and then look perfect.
      - alert: RdmaCounterSaturated
        expr: rdma_port_saturated{counter!~"port_xmit_wait|VL15_dropped|.*_(data|packets)"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} is stuck at its maximum"
          action: Clear the port's counters, as with perfquery -R, so that new errors can be seen.

      # The speed of each active link, with the labels that make links siblings. A bond's is a sum.
      - record: sibling:rdma_port_rate_bytes_per_second:active
        expr: |
          (rdma_port_rate_bytes_per_second unless on (job, instance, device, port) rdma_bond_member_up)
          * on (job, instance, device, port) group_left (link_layer, is_vf)
            rdma_port_info{state="ACTIVE", is_representor="", is_management=""}
          * on (job, instance, device) group_left (board_id, hca_type) rdma_device_info{board_id!=""}

      # A link is slower than most exactly if it is below the lower median, which takes three links.
      - alert: RdmaSlowRail
        expr: |
          sibling:rdma_port_rate_bytes_per_second:active
          < on (job, instance, board_id, hca_type, link_layer, is_vf) group_left ()
            max by (job, instance, board_id, hca_type, link_layer, is_vf) (
              sibling:rdma_port_rate_bytes_per_second:active
              <= on (job, instance, board_id, hca_type, link_layer, is_vf) group_left ()
                quantile by (job, instance, board_id, hca_type, link_layer, is_vf)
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

      # PCIe allows one error in 10^12 bits, which is 0.5 a second on 16 lanes at 32 GT/s.
      - alert: RdmaPcieErrors
        expr: |
          max without (signal, counter) (
            link:rdma_trouble:rate5m{signal="pcie_corrected", counter="aer_correctable"} > 0.5 + 10 / 300)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} has PCIe errors"
          action: Find the PCIe port in the kernel log's AER lines.

      - alert: RdmaDeviceFault
        expr: link:rdma_trouble:rate5m{signal="device_fault", counter!="tx_pause_storm_error_events"}
        labels: {severity: critical}
        annotations:
          summary: "The adapter or PCIe link of {{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} failed ({{ $labels.counter }})"
          action: Drain the host, and read its kernel log.

      - alert: RdmaPauseWatchdog
        expr: |
          max without (signal, counter) (
            link:rdma_trouble:rate5m{signal="device_fault", counter="tx_pause_storm_error_events"})
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} stalled and gave up pausing"
          action: Look for a hung host, or a PCIe or IOMMU fault, in the kernel log.

      # A counter that names the cause comes before one that counts any failed request.
      - alert: RdmaConnectionDied
        expr: |
          link:rdma_trouble:rate5m{signal="connection_died"}
          or on (job, instance, device, port) link:rdma_trouble:rate5m{signal="failed_request"}
        labels: {severity: warning}
        annotations:
          summary: "A connection died on {{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} ({{ $labels.counter }})"
          action: Run "rdmastat report" there, for the job, its peer and the timeouts before it.

      # A QP waits 4.3 s for each under NCCL and 1 s under UCX, so no rate of them is harmless.
      - alert: RdmaAckTimeouts
        expr: |
          max without (signal, counter) (
            link:rdma_trouble:rate5m{signal="timeout"})
        labels: {severity: warning}
        annotations:
          summary: "A collective on {{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} stands still for each ACK timeout"
          action: Run "rdmastat fleet", since the cause is often on another host.

      - alert: RdmaErrors
        expr: link:rdma_trouble:rate5m{signal=~"error|bad_length|module_fault|firmware_error|pause_storm|cnp_ignored"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.counter }} grows on {{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }}"
          action: Run "rdmastat explain" with that name, for the usual cause and the next step.

      # A loss costs a round trip, which matters only if it keeps happening. Adapters also resend
      # early by design; one packet in a hundred is loss.
      - alert: RdmaRetryStorm
        expr: |
          max without (signal, counter) (
            link:rdma_trouble:rate5m{signal=~"loss_in|loss_out|peer_no_buffer|retry"} > 1
            or link:rdma_trouble:rate5m{signal="pcie_corrected", counter!="aer_correctable"} > 1
            or (link:rdma_trouble:rate5m{signal="resent"} > 1000
              unless link:rdma_trouble:rate5m{signal="resent"} <= on (job, instance, device, port) group_left ()
                (0.01 * link:rdma_packets:rate5m)))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} keeps sending again"
          action: Look for discards and CRC errors on the path; rdma_process_* says whose traffic it is.

      # The durations are in microseconds. A job loses the time for which its link is paused.
      - alert: RdmaPauseStorm
        expr: |
          max without (signal, counter) (
            link:rdma_trouble:rate5m{signal=~"pause_sent|pause_received"} / 1e6 > 0.05)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} is often paused ({{ $labels.direction }})"
          action: For rx, look at the switch and beyond; for tx, at this host's PCIe and memory.

      # On a reliable connection this is flow control, so it is never critical.
      - alert: RdmaReceiveBuffersRunOut
        expr: |
          max without (signal, counter) (
            link:rdma_trouble:rate5m{signal="no_buffer"} > 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A receiver on {{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} runs out of buffers"
          action: Find it in rdma_process_out_of_buffer_total, and deepen its receive queue.

      - alert: RdmaPortBufferDiscards
        expr: |
          max without (signal, counter) (
            link:rdma_trouble:rate5m{signal="discards"})
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} drops packets for lack of buffer"
          action: Check that flow control is on for the priority, at both ends.

      # Marking a few packets in a hundred is congestion control at work.
      - alert: RdmaCongestion
        expr: |
          max without (signal, counter) (
            link:rdma_trouble:rate5m{signal=~"congested|slowed|congestion"} > 10000
            unless link:rdma_trouble:rate5m{signal=~"congested|slowed|congestion"} <= on (job, instance, device, port) group_left ()
              (0.1 * link:rdma_packets:rate5m))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} is congested"
          action: Look for many senders to one receiver, or an overloaded uplink.

      # The critical limits of the counters above.
      - alert: RdmaLinkCrippled
        expr: |
          link:rdma_trouble:rate5m{signal=~"error|damaged|symbol_errors|discards|bad_length|module_fault|firmware_error"} > 100
          or link:rdma_trouble:rate5m{signal=~"connection_died|failed_request"} > 100
          or link:rdma_trouble:rate5m{signal="pcie_corrected", counter="aer_correctable"} > 100
          or link:rdma_trouble:rate5m{signal=~"timeout|loss_in|loss_out|retry|pcie_corrected"} > 1000
          or link:rdma_trouble:rate5m{signal=~"pause_sent|pause_received"} / 1e6 > 0.5
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.counter }} grows so fast on {{ $labels.device }}{{ with $labels.port }}/{{ . }}{{ end }} on {{ $labels.instance }} that jobs cannot use it"
          action: Run "rdmastat explain" with that name, for the usual cause and the next step.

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

  # Made from the catalogue by "testsuite/host/alerts.t rewrite". A series exists only while it is
  # above 0: for a link the growth a second, and for a process or a peer the total. Flushes are no errors.
  - name: rdmastat-counters
    rules:
      - record: link:rdma_trouble:rate5m
        labels: {signal: no_buffer}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_out_of_buffer_total[5m]) > 0, "counter", "out_of_buffer", "", "")
            or label_replace(rate(rdma_rnr_sent_total[5m]) > 0, "counter", "RNR sent", "", "")
            or label_replace(rate(rdma_rx_out_of_buffer_total[5m]) > 0, "counter", "rx_out_of_buffer", "", "")
            or label_replace(rate(rdma_send_rnr_err_total[5m]) > 0, "counter", "send_rnr_err", "", "")
            or label_replace(rate(rdma_responder_rnr_nak_total[5m]) > 0, "counter", "responder_rnr_nak", "", "")
            or label_replace(rate(rdma_resp_tx_rnr_retry_err_total[5m]) > 0, "counter", "resp_tx_rnr_retry_err", "", "")
            or label_replace(rate(rdma_resp_rx_outof_buf_total[5m]) > 0, "counter", "resp_rx_outof_buf", "", "")
            or label_replace(rate(rdma_rq_num_rnr_total[5m]) > 0, "counter", "rq_num_rnr", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: loss_in}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_out_of_sequence_total[5m]) > 0, "counter", "out_of_sequence", "", "")
            or label_replace(rate(rdma_implied_nak_seq_err_total[5m]) > 0, "counter", "implied_nak_seq_err", "", "")
            or label_replace(rate(rdma_nak_sequence_error_implied_total[5m]) > 0, "counter", "Nak Sequence Error Implied", "", "")
            or label_replace(rate(rdma_rcvd_out_of_order_packets_total[5m]) > 0, "counter", "Rcvd Out of order packets", "", "")
            or label_replace(rate(rdma_missing_resp_total[5m]) > 0, "counter", "missing_resp", "", "")
            or label_replace(rate(rdma_oos_drop_count_total[5m]) > 0, "counter", "oos_drop_count", "", "")
            or label_replace(rate(rdma_out_of_seq_request_total[5m]) > 0, "counter", "out_of_seq_request", "", "")
            or label_replace(rate(rdma_responder_oos_total[5m]) > 0, "counter", "responder_oos", "", "")
            or label_replace(rate(rdma_requester_implicit_nak_total[5m]) > 0, "counter", "requester_implicit_nak", "", "")
            or label_replace(rate(rdma_req_rx_impl_nak_seq_err_total[5m]) > 0, "counter", "req_rx_impl_nak_seq_err", "", "")
            or label_replace(rate(rdma_resp_rx_outouf_seq_total[5m]) > 0, "counter", "resp_rx_outouf_seq", "", "")
            or label_replace(rate(rdma_resp_tx_pkt_seq_err_total[5m]) > 0, "counter", "resp_tx_pkt_seq_err", "", "")
            or label_replace(rate(rdma_rq_num_oos_total[5m]) > 0, "counter", "rq_num_oos", "", "")
            or label_replace(rate(rdma_rcseqnak_total[5m]) > 0, "counter", "RcSeqNak", "", "")
            or label_replace(rate(rdma_rdmaseq_total[5m]) > 0, "counter", "RdmaSeq", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: retry}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_duplicate_request_total[5m]) > 0, "counter", "duplicate_request", "", "")
            or label_replace(rate(rdma_roce_adp_retrans_to_total[5m]) > 0, "counter", "roce_adp_retrans_to", "", "")
            or label_replace(rate(rdma_tcpretranssegs_total[5m]) > 0, "counter", "tcpRetransSegs", "", "")
            or label_replace(rate(rdma_retranssegs_total[5m]) > 0, "counter", "RetransSegs", "", "")
            or label_replace(rate(rdma_recoverable_errors_total[5m]) > 0, "counter", "recoverable_errors", "", "")
            or label_replace(rate(rdma_dup_req_total[5m]) > 0, "counter", "dup_req", "", "")
            or label_replace(rate(rdma_responder_dup_request_total[5m]) > 0, "counter", "responder_dup_request", "", "")
            or label_replace(rate(rdma_requester_readresp_psn_mismatch_total[5m]) > 0, "counter", "requester_readresp_psn_mismatch", "", "")
            or label_replace(rate(rdma_dup_rx_requests_total[5m]) > 0, "counter", "dup_rx_requests", "", "")
            or label_replace(rate(rdma_req_rx_dup_response_total[5m]) > 0, "counter", "req_rx_dup_response", "", "")
            or label_replace(rate(rdma_resp_rx_dup_request_total[5m]) > 0, "counter", "resp_rx_dup_request", "", "")
            or label_replace(rate(rdma_rq_num_dup_total[5m]) > 0, "counter", "rq_num_dup", "", "")
            or label_replace(rate(rdma_rcduprew_total[5m]) > 0, "counter", "RcDupRew", "", "")
            or label_replace(rate(rdma_ip4retranssegs_total[5m]) > 0, "counter", "ip4RetransSegs", "", "")
            or label_replace(rate(rdma_ip6retranssegs_total[5m]) > 0, "counter", "ip6RetransSegs", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: peer_no_buffer}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_rnr_nak_retry_err_total[5m]) > 0, "counter", "rnr_nak_retry_err", "", "")
            or label_replace(rate(rdma_rnr_received_total[5m]) > 0, "counter", "RNR received", "", "")
            or label_replace(rate(rdma_rnr_naks_rcvd_total[5m]) > 0, "counter", "rnr_naks_rcvd", "", "")
            or label_replace(rate(rdma_rcvd_rnr_err_total[5m]) > 0, "counter", "rcvd_rnr_err", "", "")
            or label_replace(rate(rdma_requester_rnr_nak_total[5m]) > 0, "counter", "requester_rnr_nak", "", "")
            or label_replace(rate(rdma_req_rx_rnr_retry_err_total[5m]) > 0, "counter", "req_rx_rnr_retry_err", "", "")
            or label_replace(rate(rdma_sq_num_rnr_total[5m]) > 0, "counter", "sq_num_rnr", "", "")
            or label_replace(rate(rdma_rnrnak_total[5m]) > 0, "counter", "RnrNak", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: loss_out}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_packet_seq_err_total[5m]) > 0, "counter", "packet_seq_err", "", "")
            or label_replace(rate(rdma_retrans_timeout_events_total[5m]) > 0, "counter", "retrans_timeout_events", "", "")
            or label_replace(rate(rdma_nak_sequence_error_total[5m]) > 0, "counter", "Nak Sequence Error", "", "")
            or label_replace(rate(rdma_seq_err_naks_rcvd_total[5m]) > 0, "counter", "seq_err_naks_rcvd", "", "")
            or label_replace(rate(rdma_rcvd_seq_err_total[5m]) > 0, "counter", "rcvd_seq_err", "", "")
            or label_replace(rate(rdma_requester_oos_nak_total[5m]) > 0, "counter", "requester_oos_nak", "", "")
            or label_replace(rate(rdma_req_rx_pkt_seq_err_total[5m]) > 0, "counter", "req_rx_pkt_seq_err", "", "")
            or label_replace(rate(rdma_sq_num_oos_total[5m]) > 0, "counter", "sq_num_oos", "", "")
            or label_replace(rate(rdma_seqnak_total[5m]) > 0, "counter", "SeqNak", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: timeout}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_local_ack_timeout_err_total[5m]) > 0, "counter", "local_ack_timeout_err", "", "")
            or label_replace(rate(rdma_unresponsive_remote_events_total[5m]) > 0, "counter", "unresponsive_remote_events", "", "")
            or label_replace(rate(rdma_rto_total[5m]) > 0, "counter", "RTO", "", "")
            or label_replace(rate(rdma_to_retransmits_total[5m]) > 0, "counter", "to_retransmits", "", "")
            or label_replace(rate(rdma_completer_retry_err_total[5m]) > 0, "counter", "completer_retry_err", "", "")
            or label_replace(rate(rdma_requester_timeout_total[5m]) > 0, "counter", "requester_timeout", "", "")
            or label_replace(rate(rdma_tx_rdma_ack_timeout_total[5m]) > 0, "counter", "tx_rdma_ack_timeout", "", "")
            or label_replace(rate(rdma_sq_num_to_total[5m]) > 0, "counter", "sq_num_to", "", "")
            or label_replace(rate(rdma_rctimeout_total[5m]) > 0, "counter", "RcTimeOut", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: error}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_resp_local_length_error_total[5m]) > 0, "counter", "resp_local_length_error", "", "")
            or label_replace(rate(rdma_resp_remote_access_errors_total[5m]) > 0, "counter", "resp_remote_access_errors", "", "")
            or label_replace(rate(rdma_impaired_remote_conn_events_total[5m]) > 0, "counter", "impaired_remote_conn_events", "", "")
            or label_replace(rate(rdma_ip4indiscards_total[5m]) > 0, "counter", "ip4InDiscards", "", "")
            or label_replace(rate(rdma_ip4intruncatedpkts_total[5m]) > 0, "counter", "ip4InTruncatedPkts", "", "")
            or label_replace(rate(rdma_ip4outnoroutes_total[5m]) > 0, "counter", "ip4OutNoRoutes", "", "")
            or label_replace(rate(rdma_ip6indiscards_total[5m]) > 0, "counter", "ip6InDiscards", "", "")
            or label_replace(rate(rdma_ip6intruncatedpkts_total[5m]) > 0, "counter", "ip6InTruncatedPkts", "", "")
            or label_replace(rate(rdma_ip6outnoroutes_total[5m]) > 0, "counter", "ip6OutNoRoutes", "", "")
            or label_replace(rate(rdma_rxvlanerrors_total[5m]) > 0, "counter", "rxVlanErrors", "", "")
            or label_replace(rate(rdma_tcpinopterrors_total[5m]) > 0, "counter", "tcpInOptErrors", "", "")
            or label_replace(rate(rdma_inopterrors_total[5m]) > 0, "counter", "InOptErrors", "", "")
            or label_replace(rate(rdma_tcpinprotoerrors_total[5m]) > 0, "counter", "tcpInProtoErrors", "", "")
            or label_replace(rate(rdma_inprotoerrors_total[5m]) > 0, "counter", "InProtoErrors", "", "")
            or label_replace(rate(rdma_tx_roce_errors_total[5m]) > 0, "counter", "tx_roce_errors", "", "")
            or label_replace(rate(rdma_rx_roce_errors_total[5m]) > 0, "counter", "rx_roce_errors", "", "")
            or label_replace(rate(rdma_mem_mgmt_op_err_total[5m]) > 0, "counter", "mem_mgmt_op_err", "", "")
            or label_replace(rate(rdma_res_exceed_max_total[5m]) > 0, "counter", "res_exceed_max", "", "")
            or label_replace(rate(rdma_res_length_mismatch_total[5m]) > 0, "counter", "res_length_mismatch", "", "")
            or label_replace(rate(rdma_res_exceeds_wqe_total[5m]) > 0, "counter", "res_exceeds_wqe", "", "")
            or label_replace(rate(rdma_res_opcode_err_total[5m]) > 0, "counter", "res_opcode_err", "", "")
            or label_replace(rate(rdma_res_rx_invalid_rkey_total[5m]) > 0, "counter", "res_rx_invalid_rkey", "", "")
            or label_replace(rate(rdma_res_rx_domain_err_total[5m]) > 0, "counter", "res_rx_domain_err", "", "")
            or label_replace(rate(rdma_res_rx_no_perm_total[5m]) > 0, "counter", "res_rx_no_perm", "", "")
            or label_replace(rate(rdma_res_rx_range_err_total[5m]) > 0, "counter", "res_rx_range_err", "", "")
            or label_replace(rate(rdma_res_tx_invalid_rkey_total[5m]) > 0, "counter", "res_tx_invalid_rkey", "", "")
            or label_replace(rate(rdma_res_tx_domain_err_total[5m]) > 0, "counter", "res_tx_domain_err", "", "")
            or label_replace(rate(rdma_res_tx_no_perm_total[5m]) > 0, "counter", "res_tx_no_perm", "", "")
            or label_replace(rate(rdma_res_tx_range_err_total[5m]) > 0, "counter", "res_tx_range_err", "", "")
            or label_replace(rate(rdma_res_irrq_oflow_total[5m]) > 0, "counter", "res_irrq_oflow", "", "")
            or label_replace(rate(rdma_res_unsup_opcode_total[5m]) > 0, "counter", "res_unsup_opcode", "", "")
            or label_replace(rate(rdma_res_unaligned_atomic_total[5m]) > 0, "counter", "res_unaligned_atomic", "", "")
            or label_replace(rate(rdma_res_rem_inv_err_total[5m]) > 0, "counter", "res_rem_inv_err", "", "")
            or label_replace(rate(rdma_res_mem_err_total[5m]) > 0, "counter", "res_mem_err", "", "")
            or label_replace(rate(rdma_res_srq_err_total[5m]) > 0, "counter", "res_srq_err", "", "")
            or label_replace(rate(rdma_res_cmp_err_total[5m]) > 0, "counter", "res_cmp_err", "", "")
            or label_replace(rate(rdma_res_invalid_dup_rkey_total[5m]) > 0, "counter", "res_invalid_dup_rkey", "", "")
            or label_replace(rate(rdma_res_wqe_format_err_total[5m]) > 0, "counter", "res_wqe_format_err", "", "")
            or label_replace(rate(rdma_res_cq_load_err_total[5m]) > 0, "counter", "res_cq_load_err", "", "")
            or label_replace(rate(rdma_res_srq_load_err_total[5m]) > 0, "counter", "res_srq_load_err", "", "")
            or label_replace(rate(rdma_res_tx_pci_err_total[5m]) > 0, "counter", "res_tx_pci_err", "", "")
            or label_replace(rate(rdma_res_rx_pci_err_total[5m]) > 0, "counter", "res_rx_pci_err", "", "")
            or label_replace((
                (rdma_resp_cqe_error_total - rdma_resp_cqe_flush_error_total
                  - (rdma_resp_cqe_error_total offset 5m - rdma_resp_cqe_flush_error_total offset 5m)) / 300
                or (rate(rdma_resp_cqe_error_total[5m]) unless rdma_resp_cqe_flush_error_total)) > 0, "counter", "resp_cqe_error", "", "")
            or label_replace(rate(rdma_send_err_total[5m]) > 0, "counter", "send_err", "", "")
            or label_replace(rate(rdma_rx_err_pkt_total[5m]) > 0, "counter", "rx_err_pkt", "", "")
            or label_replace(rate(rdma_tx_err_pkt_total[5m]) > 0, "counter", "tx_err_pkt", "", "")
            or label_replace(rate(rdma_tx_disable_drop_cnt_total[5m]) > 0, "counter", "tx_disable_drop_cnt", "", "")
            or label_replace(rate(rdma_rx_disable_drop_cnt_total[5m]) > 0, "counter", "rx_disable_drop_cnt", "", "")
            or label_replace(rate(rdma_nak_inv_req_total[5m]) > 0, "counter", "nak_inv_req", "", "")
            or label_replace(rate(rdma_nak_access_error_total[5m]) > 0, "counter", "nak_access_error", "", "")
            or label_replace(rate(rdma_nak_opp_error_total[5m]) > 0, "counter", "nak_opp_error", "", "")
            or label_replace(rate(rdma_nak_inv_read_total[5m]) > 0, "counter", "nak_inv_read", "", "")
            or label_replace(rate(rdma_responder_local_len_error_total[5m]) > 0, "counter", "responder_local_len_error", "", "")
            or label_replace(rate(rdma_responder_rem_access_error_total[5m]) > 0, "counter", "responder_rem_access_error", "", "")
            or label_replace(rate(rdma_responder_local_qp_error_total[5m]) > 0, "counter", "responder_local_qp_error", "", "")
            or label_replace(rate(rdma_responder_malformed_wqe_total[5m]) > 0, "counter", "responder_malformed_wqe", "", "")
            or label_replace(rate(rdma_total_fatal_error_total[5m]) > 0, "counter", "total_fatal_error", "", "")
            or label_replace((
                (rdma_resp_rx_cqe_err_total - rdma_resp_rx_cqe_flush_total
                  - (rdma_resp_rx_cqe_err_total offset 5m - rdma_resp_rx_cqe_flush_total offset 5m)) / 300
                or (rate(rdma_resp_rx_cqe_err_total[5m]) unless rdma_resp_rx_cqe_flush_total)) > 0, "counter", "resp_rx_cqe_err", "", "")
            or label_replace(rate(rdma_req_tx_mem_mgmt_err_total[5m]) > 0, "counter", "req_tx_mem_mgmt_err", "", "")
            or label_replace(rate(rdma_resp_rx_outof_atomic_total[5m]) > 0, "counter", "resp_rx_outof_atomic", "", "")
            or label_replace(rate(rdma_resp_rx_loc_len_err_total[5m]) > 0, "counter", "resp_rx_loc_len_err", "", "")
            or label_replace(rate(rdma_resp_rx_loc_oper_err_total[5m]) > 0, "counter", "resp_rx_loc_oper_err", "", "")
            or label_replace(rate(rdma_resp_rx_inval_request_total[5m]) > 0, "counter", "resp_rx_inval_request", "", "")
            or label_replace(rate(rdma_resp_rx_s0_table_err_total[5m]) > 0, "counter", "resp_rx_s0_table_err", "", "")
            or label_replace(rate(rdma_resp_tx_rmt_inval_req_err_total[5m]) > 0, "counter", "resp_tx_rmt_inval_req_err", "", "")
            or label_replace(rate(rdma_resp_tx_rmt_acc_err_total[5m]) > 0, "counter", "resp_tx_rmt_acc_err", "", "")
            or label_replace(rate(rdma_resp_tx_rmt_oper_err_total[5m]) > 0, "counter", "resp_tx_rmt_oper_err", "", "")
            or label_replace(rate(rdma_resp_tx_loc_sgl_inv_err_total[5m]) > 0, "counter", "resp_tx_loc_sgl_inv_err", "", "")
            or label_replace(rate(rdma_rq_num_lle_total[5m]) > 0, "counter", "rq_num_lle", "", "")
            or label_replace(rate(rdma_rq_num_lqpoe_total[5m]) > 0, "counter", "rq_num_lqpoe", "", "")
            or label_replace(rate(rdma_rq_num_lpe_total[5m]) > 0, "counter", "rq_num_lpe", "", "")
            or label_replace(rate(rdma_sq_num_mwbe_total[5m]) > 0, "counter", "sq_num_mwbe", "", "")
            or label_replace(rate(rdma_rq_num_rire_total[5m]) > 0, "counter", "rq_num_rire", "", "")
            or label_replace(rate(rdma_rq_num_rae_total[5m]) > 0, "counter", "rq_num_rae", "", "")
            or label_replace(rate(rdma_num_cqovf_total[5m]) > 0, "counter", "num_cqovf", "", "")
            or label_replace(rate(rdma_rq_num_udsdprd_total[5m]) > 0, "counter", "rq_num_udsdprd", "", "")
            or label_replace(rate(rdma_txdropped_total[5m]) > 0, "counter", "TxDropped", "", "")
            or label_replace(rate(rdma_xmitdscd_total[5m]) > 0, "counter", "XmitDscd", "", "")
            or label_replace(rate(rdma_xmitcstrerr_total[5m]) > 0, "counter", "XmitCstrErr", "", "")
            or label_replace(rate(rdma_rcvcstrerr_total[5m]) > 0, "counter", "RcvCstrErr", "", "")
            or label_replace(rate(rdma_port_rcv_remote_physical_errors_total[5m]) > 0, "counter", "port_rcv_remote_physical_errors", "", "")
            or label_replace(rate(rdma_port_rcv_switch_relay_errors_total[5m]) > 0, "counter", "port_rcv_switch_relay_errors", "", "")
            or label_replace(rate(rdma_port_xmit_constraint_errors_total[5m]) > 0, "counter", "port_xmit_constraint_errors", "", "")
            or label_replace(rate(rdma_port_rcv_constraint_errors_total[5m]) > 0, "counter", "port_rcv_constraint_errors", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: failed_request}
        expr: |
          max without (netdev, severity) (
            label_replace((
                (rdma_req_cqe_error_total - rdma_req_cqe_flush_error_total
                  - (rdma_req_cqe_error_total offset 5m - rdma_req_cqe_flush_error_total offset 5m)) / 300
                or (rate(rdma_req_cqe_error_total[5m]) unless rdma_req_cqe_flush_error_total)) > 0, "counter", "req_cqe_error", "", "")
            or label_replace(rate(rdma_rdma_read_wr_err_total[5m]) > 0, "counter", "rdma_read_wr_err", "", "")
            or label_replace(rate(rdma_rdma_write_wr_err_total[5m]) > 0, "counter", "rdma_write_wr_err", "", "")
            or label_replace((
                (rdma_req_rx_cqe_err_total - rdma_req_rx_cqe_flush_total
                  - (rdma_req_rx_cqe_err_total offset 5m - rdma_req_rx_cqe_flush_total offset 5m)) / 300
                or (rate(rdma_req_rx_cqe_err_total[5m]) unless rdma_req_rx_cqe_flush_total)) > 0, "counter", "req_rx_cqe_err", "", "")
            or label_replace(rate(rdma_othernak_total[5m]) > 0, "counter", "OtherNak", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: connection_died}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_req_remote_invalid_request_total[5m]) > 0, "counter", "req_remote_invalid_request", "", "")
            or label_replace(rate(rdma_req_remote_access_errors_total[5m]) > 0, "counter", "req_remote_access_errors", "", "")
            or label_replace(rate(rdma_req_transport_retries_exceeded_total[5m]) > 0, "counter", "req_transport_retries_exceeded", "", "")
            or label_replace(rate(rdma_req_rnr_retries_exceeded_total[5m]) > 0, "counter", "req_rnr_retries_exceeded", "", "")
            or label_replace(rate(rdma_max_retry_exceeded_total[5m]) > 0, "counter", "max_retry_exceeded", "", "")
            or label_replace(rate(rdma_bad_resp_err_total[5m]) > 0, "counter", "bad_resp_err", "", "")
            or label_replace(rate(rdma_local_qp_op_err_total[5m]) > 0, "counter", "local_qp_op_err", "", "")
            or label_replace(rate(rdma_local_protection_err_total[5m]) > 0, "counter", "local_protection_err", "", "")
            or label_replace(rate(rdma_remote_invalid_req_err_total[5m]) > 0, "counter", "remote_invalid_req_err", "", "")
            or label_replace(rate(rdma_remote_access_err_total[5m]) > 0, "counter", "remote_access_err", "", "")
            or label_replace(rate(rdma_remote_op_err_total[5m]) > 0, "counter", "remote_op_err", "", "")
            or label_replace(rate(rdma_retry_exceeded_err_total[5m]) > 0, "counter", "retry_exceeded_err", "", "")
            or label_replace(rate(rdma_retry_rnr_exceeded_err_total[5m]) > 0, "counter", "retry_rnr_exceeded_err", "", "")
            or label_replace(rate(rdma_requestor_local_prot_error_total[5m]) > 0, "counter", "requestor_local_prot_error", "", "")
            or label_replace(rate(rdma_requester_rnr_nak_retries_exceeded_total[5m]) > 0, "counter", "requester_rnr_nak_retries_exceeded", "", "")
            or label_replace(rate(rdma_requester_retries_exceeded_total[5m]) > 0, "counter", "requester_retries_exceeded", "", "")
            or label_replace(rate(rdma_req_tx_retry_excd_err_total[5m]) > 0, "counter", "req_tx_retry_excd_err", "", "")
            or label_replace(rate(rdma_req_rx_rmt_acc_err_total[5m]) > 0, "counter", "req_rx_rmt_acc_err", "", "")
            or label_replace(rate(rdma_req_rx_rmt_req_err_total[5m]) > 0, "counter", "req_rx_rmt_req_err", "", "")
            or label_replace(rate(rdma_req_rx_oper_err_total[5m]) > 0, "counter", "req_rx_oper_err", "", "")
            or label_replace(rate(rdma_req_rx_inval_pkts_total[5m]) > 0, "counter", "req_rx_inval_pkts", "", "")
            or label_replace(rate(rdma_req_tx_loc_acc_err_total[5m]) > 0, "counter", "req_tx_loc_acc_err", "", "")
            or label_replace(rate(rdma_req_tx_loc_oper_err_total[5m]) > 0, "counter", "req_tx_loc_oper_err", "", "")
            or label_replace(rate(rdma_req_tx_loc_sgl_inv_err_total[5m]) > 0, "counter", "req_tx_loc_sgl_inv_err", "", "")
            or label_replace(rate(rdma_sq_num_lle_total[5m]) > 0, "counter", "sq_num_lle", "", "")
            or label_replace(rate(rdma_sq_num_lqpoe_total[5m]) > 0, "counter", "sq_num_lqpoe", "", "")
            or label_replace(rate(rdma_sq_num_lpe_total[5m]) > 0, "counter", "sq_num_lpe", "", "")
            or label_replace(rate(rdma_sq_num_bre_total[5m]) > 0, "counter", "sq_num_bre", "", "")
            or label_replace(rate(rdma_sq_num_rire_total[5m]) > 0, "counter", "sq_num_rire", "", "")
            or label_replace(rate(rdma_sq_num_rae_total[5m]) > 0, "counter", "sq_num_rae", "", "")
            or label_replace(rate(rdma_sq_num_roe_total[5m]) > 0, "counter", "sq_num_roe", "", "")
            or label_replace(rate(rdma_sq_num_tree_total[5m]) > 0, "counter", "sq_num_tree", "", "")
            or label_replace(rate(rdma_sq_num_rree_total[5m]) > 0, "counter", "sq_num_rree", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: resent}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_roce_adp_retrans_total[5m]) > 0, "counter", "roce_adp_retrans", "", "")
            or label_replace(rate(rdma_retrans_pkts_total[5m]) > 0, "counter", "retrans_pkts", "", "")
            or label_replace(rate(rdma_tx_rdma_retx_pkts_total[5m]) > 0, "counter", "tx_rdma_retx_pkts", "", "")
            or label_replace(rate(rdma_rcresend_total[5m]) > 0, "counter", "RcResend", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: congestion}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_roce_slow_restart_total[5m]) > 0, "counter", "roce_slow_restart", "", "")
            or label_replace(rate(rdma_roce_slow_restart_cnps_total[5m]) > 0, "counter", "roce_slow_restart_cnps", "", "")
            or label_replace(rate(rdma_roce_slow_restart_trans_total[5m]) > 0, "counter", "roce_slow_restart_trans", "", "")
            or label_replace(rate(rdma_ord_limit_count_total[5m]) > 0, "counter", "ord limit count", "", "")
            or label_replace(rate(rdma_ird_limit_count_total[5m]) > 0, "counter", "ird limit count", "", "")
            or label_replace(rate(rdma_pacing_reschedule_total[5m]) > 0, "counter", "pacing_reschedule", "", "")
            or label_replace(rate(rdma_pacing_complete_total[5m]) > 0, "counter", "pacing_complete", "", "")
            or label_replace(rate(rdma_pacing_alerts_total[5m]) > 0, "counter", "pacing_alerts", "", "")
            or label_replace(rate(rdma_tx_bps_limit_drop_cnt_total[5m]) > 0, "counter", "tx_bps_limit_drop_cnt", "", "")
            or label_replace(rate(rdma_tx_pps_limit_drop_cnt_total[5m]) > 0, "counter", "tx_pps_limit_drop_cnt", "", "")
            or label_replace(rate(rdma_rx_bps_limit_drop_cnt_total[5m]) > 0, "counter", "rx_bps_limit_drop_cnt", "", "")
            or label_replace(rate(rdma_rx_pps_limit_drop_cnt_total[5m]) > 0, "counter", "rx_pps_limit_drop_cnt", "", "")
            or label_replace(rate(rdma_rate_inc_events_total[5m]) > 0, "counter", "rate_inc_events", "", "")
            or label_replace(rate(rdma_num_qps_recovered_total[5m]) > 0, "counter", "num_qps_recovered", "", "")
            or label_replace(rate(rdma_qp_congested_events_edd1dc17_total[5m]) > 0, "counter", "qp_congested_events", "", "")
            or label_replace(rate(rdma_qp_recovered_events_86f1d486_total[5m]) > 0, "counter", "qp_recovered_events", "", "")
            or label_replace(rate(rdma_dmawait_total[5m]) > 0, "counter", "DmaWait", "", "")
            or label_replace(rate(rdma_netdev_prio_ecn_marked_total[5m]) > 0, "counter", "rx_prio#_marked", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: cnp_ignored}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_rp_cnp_ignored_total[5m]) > 0, "counter", "rp_cnp_ignored", "", "")
            or label_replace(rate(rdma_cnpignored_total[5m]) > 0, "counter", "cnpIgnored", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: slowed}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_rp_cnp_handled_total[5m]) > 0, "counter", "rp_cnp_handled", "", "")
            or label_replace(rate(rdma_cc_rx_cnp_pkts_total[5m]) > 0, "counter", "cc_rx_cnp_pkts", "", "")
            or label_replace(rate(rdma_cnphandled_total[5m]) > 0, "counter", "cnpHandled", "", "")
            or label_replace(rate(rdma_rx_cnp_pkts_total[5m]) > 0, "counter", "rx_cnp_pkts", "", "")
            or label_replace(rate(rdma_rx_cnp_pkt_total[5m]) > 0, "counter", "rx_cnp_pkt", "", "")
            or label_replace(rate(rdma_received_cnps_total[5m]) > 0, "counter", "received_cnps", "", "")
            or label_replace(rate(rdma_received_cnp_count_total[5m]) > 0, "counter", "received_cnp_count", "", "")
            or label_replace(rate(rdma_rx_rdma_cnp_pkts_total[5m]) > 0, "counter", "rx_rdma_cnp_pkts", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: congested}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_np_ecn_marked_roce_packets_total[5m]) > 0, "counter", "np_ecn_marked_roce_packets", "", "")
            or label_replace(rate(rdma_np_cnp_sent_total[5m]) > 0, "counter", "np_cnp_sent", "", "")
            or label_replace(rate(rdma_cc_rx_ce_pkts_total[5m]) > 0, "counter", "cc_rx_ce_pkts", "", "")
            or label_replace(rate(rdma_cc_tx_cnp_pkts_total[5m]) > 0, "counter", "cc_tx_cnp_pkts", "", "")
            or label_replace(rate(rdma_cnpsent_total[5m]) > 0, "counter", "cnpSent", "", "")
            or label_replace(rate(rdma_rxecnmrkd_total[5m]) > 0, "counter", "RxECNMrkd", "", "")
            or label_replace(rate(rdma_tx_cnp_pkts_total[5m]) > 0, "counter", "tx_cnp_pkts", "", "")
            or label_replace(rate(rdma_np_cnp_pkts_total[5m]) > 0, "counter", "np_cnp_pkts", "", "")
            or label_replace(rate(rdma_rx_ecn_marked_pkts_total[5m]) > 0, "counter", "rx_ecn_marked_pkts", "", "")
            or label_replace(rate(rdma_tx_cnp_pkt_total[5m]) > 0, "counter", "tx_cnp_pkt", "", "")
            or label_replace(rate(rdma_sent_cnps_total[5m]) > 0, "counter", "sent_cnps", "", "")
            or label_replace(rate(rdma_received_ecns_total[5m]) > 0, "counter", "received_ecns", "", "")
            or label_replace(rate(rdma_tx_rdma_cnp_pkts_total[5m]) > 0, "counter", "tx_rdma_cnp_pkts", "", "")
            or label_replace(rate(rdma_rx_rdma_ecn_pkts_total[5m]) > 0, "counter", "rx_rdma_ecn_pkts", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: damaged}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_rx_icrc_encapsulated_total[5m]) > 0, "counter", "rx_icrc_encapsulated", "", "")
            or label_replace(rate(rdma_crc_errors_total[5m]) > 0, "counter", "CRC errors", "", "")
            or label_replace(rate(rdma_link_error_recovery_total[5m]) > 0, "counter", "link_error_recovery", "", "")
            or label_replace(rate(rdma_port_rcv_errors_total[5m]) > 0, "counter", "port_rcv_errors", "", "")
            or label_replace(rate(rdma_local_link_integrity_errors_total[5m]) > 0, "counter", "local_link_integrity_errors", "", "")
            or label_replace(rate(rdma_excessive_buffer_overrun_errors_total[5m]) > 0, "counter", "excessive_buffer_overrun_errors", "", "")
            or label_replace(rate(rdma_phy_rx_crc_errors_total[5m]) > 0, "counter", "rx_crc_errors_phy", "", "")
            or label_replace(rate(rdma_phy_rx_symbol_err_total[5m]) > 0, "counter", "rx_symbol_err_phy", "", "")
            or label_replace(rate(rdma_netdev_rx_jabbers_phy_total[5m]) > 0, "counter", "rx_jabbers_phy", "", "")
            or label_replace(rate(rdma_netdev_rx_fragments_phy_total[5m]) > 0, "counter", "rx_fragments_phy", "", "")
            or label_replace(rate(rdma_netdev_rx_undersize_pkts_phy_total[5m]) > 0, "counter", "rx_undersize_pkts_phy", "", "")
            or label_replace(rate(rdma_netdev_rx_in_range_len_errors_phy_total[5m]) > 0, "counter", "rx_in_range_len_errors_phy", "", "")
            or label_replace(rate(rdma_netdev_rx_align_err_frames_total[5m]) > 0, "counter", "rx_align_err_frames", "", "")
            or label_replace(rate(rdma_netdev_rx_runt_frames_total[5m]) > 0, "counter", "rx_runt_frames", "", "")
            or label_replace(rate(rdma_netdev_rx_crc_errors_nic_total[5m]) > 0, "counter", "rx_crc_errors.nic", "", "")
            or label_replace(rate(rdma_netdev_illegal_bytes_nic_total[5m]) > 0, "counter", "illegal_bytes.nic", "", "")
            or label_replace(rate(rdma_netdev_rx_jabber_nic_total[5m]) > 0, "counter", "rx_jabber.nic", "", "")
            or label_replace(rate(rdma_netdev_rx_fragments_nic_total[5m]) > 0, "counter", "rx_fragments.nic", "", "")
            or label_replace(rate(rdma_netdev_rx_undersize_nic_total[5m]) > 0, "counter", "rx_undersize.nic", "", "")
            or label_replace(rate(rdma_netdev_fec_uncorrectable_blocks_total[5m]) > 0, "counter", "fec_uncorrectable_blocks", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: firmware_error}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_firmware_errors_total[5m]) > 0, "counter", "firmware_errors", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: device_fault}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_firmware_resets_total[5m]) > 0, "counter", "firmware_resets", "", "")
            or label_replace(rate(rdma_no_completion_cmds_total[5m]) > 0, "counter", "no_completion_cmds", "", "")
            or label_replace(rate(rdma_unrecoverable_err_total[5m]) > 0, "counter", "unrecoverable_err", "", "")
            or label_replace(rate(rdma_general_hw_error_total[5m]) > 0, "counter", "general_hw_error", "", "")
            or label_replace(rate(rdma_netdev_pause_storm_events_total{severity="error"}[5m]) > 0, "counter", "tx_pause_storm_error_events", "", "")
            or label_replace(rate(rdma_pcie_aer_nonfatal_total[5m]) > 0, "counter", "aer_nonfatal", "", "")
            or label_replace(rate(rdma_pcie_aer_fatal_total[5m]) > 0, "counter", "aer_fatal", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: discards}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_rx_drops_total[5m]) > 0, "counter", "rx_drops", "", "")
            or label_replace(rate(rdma_tx_roce_discards_total[5m]) > 0, "counter", "tx_roce_discards", "", "")
            or label_replace(rate(rdma_rx_roce_discards_total[5m]) > 0, "counter", "rx_roce_discards", "", "")
            or label_replace(rate(rdma_port_xmit_discards_total[5m]) > 0, "counter", "port_xmit_discards", "", "")
            or label_replace(rate(rdma_netdev_prio_discards_total[5m]) > 0, "counter", "rx_prio#_discards", "", "")
            or label_replace(rate(rdma_netdev_prio_buf_discard_total[5m]) > 0, "counter", "rx_prio#_buf_discard", "", "")
            or label_replace(rate(rdma_netdev_prio_cong_discard_total[5m]) > 0, "counter", "rx_prio#_cong_discard", "", "")
            or label_replace(rate(rdma_netdev_rx_discards_phy_total[5m]) > 0, "counter", "rx_discards_phy", "", "")
            or label_replace(rate(rdma_netdev_tx_discards_phy_total[5m]) > 0, "counter", "tx_discards_phy", "", "")
            or label_replace(rate(rdma_pcie_outbound_buffer_overflow_total[5m]) > 0, "counter", "outbound_pci_buffer_overflow", "", "")
            or label_replace(rate(rdma_netdev_rx_stat_discard_total[5m]) > 0, "counter", "rx_stat_discard", "", "")
            or label_replace(rate(rdma_netdev_rx_discard_packets_cos0_total[5m]) > 0, "counter", "rx_discard_packets_cos#", "", "")
            or label_replace(rate(rdma_netdev_rx_discard_packets_cos1_total[5m]) > 0, "counter", "rx_discard_packets_cos#", "", "")
            or label_replace(rate(rdma_netdev_rx_discard_packets_cos2_total[5m]) > 0, "counter", "rx_discard_packets_cos#", "", "")
            or label_replace(rate(rdma_netdev_rx_discard_packets_cos3_total[5m]) > 0, "counter", "rx_discard_packets_cos#", "", "")
            or label_replace(rate(rdma_netdev_rx_discard_packets_cos4_total[5m]) > 0, "counter", "rx_discard_packets_cos#", "", "")
            or label_replace(rate(rdma_netdev_rx_discard_packets_cos5_total[5m]) > 0, "counter", "rx_discard_packets_cos#", "", "")
            or label_replace(rate(rdma_netdev_rx_discard_packets_cos6_total[5m]) > 0, "counter", "rx_discard_packets_cos#", "", "")
            or label_replace(rate(rdma_netdev_rx_discard_packets_cos7_total[5m]) > 0, "counter", "rx_discard_packets_cos#", "", "")
            or label_replace(rate(rdma_netdev_rx_dropped_nic_total[5m]) > 0, "counter", "rx_dropped.nic", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: link_down}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_link_downed_total[5m]) > 0, "counter", "link_downed", "", "")
            or label_replace(rate(rdma_swlinkdown_total[5m]) > 0, "counter", "SwLinkDown", "", "")
            or label_replace(rate(rdma_phy_link_down_events_total[5m]) > 0, "counter", "link_down_events_phy", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: bad_length}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_rx_rdma_mtu_discard_pkts_total[5m]) > 0, "counter", "rx_rdma_mtu_discard_pkts", "", "")
            or label_replace(rate(rdma_netdev_rx_oversize_pkts_phy_total[5m]) > 0, "counter", "rx_oversize_pkts_phy", "", "")
            or label_replace(rate(rdma_netdev_tx_errors_phy_total[5m]) > 0, "counter", "tx_errors_phy", "", "")
            or label_replace(rate(rdma_netdev_rx_mtu_err_frames_total[5m]) > 0, "counter", "rx_mtu_err_frames", "", "")
            or label_replace(rate(rdma_netdev_rx_oversize_nic_total[5m]) > 0, "counter", "rx_oversize.nic", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: symbol_errors}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_symbol_error_total[5m]) > 0, "counter", "symbol_error", "", "")
            or label_replace(rate(rdma_phy_rx_pcs_symbol_err_total[5m]) > 0, "counter", "rx_pcs_symbol_err_phy", "", "")
            or label_replace(rate(rdma_netdev_rx_fec_uncorrectable_blocks_total[5m]) > 0, "counter", "rx_fec_uncorrectable_blocks", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: pause_received}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_roce_pfc_pause_duration_total{direction="rx"}[5m]) > 0, "counter", "rx_prio#_pause_duration", "", "")
            or label_replace(rate(rdma_netdev_global_pause_duration_total{direction="rx"}[5m]) > 0, "counter", "rx_global_pause_duration", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: pause_sent}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_roce_pfc_pause_duration_total{direction="tx"}[5m]) > 0, "counter", "tx_prio#_pause_duration", "", "")
            or label_replace(rate(rdma_netdev_global_pause_duration_total{direction="tx"}[5m]) > 0, "counter", "tx_global_pause_duration", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: pause_storm}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_netdev_pause_storm_events_total{severity="warning"}[5m]) > 0, "counter", "tx_pause_storm_warning_events", "", "")
            or label_replace(rate(rdma_netdev_continuous_roce_pause_events_total[5m]) > 0, "counter", "continuous_roce_pause_events", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: module_fault}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_netdev_module_high_temp_total[5m]) > 0, "counter", "module_high_temp", "", "")
            or label_replace(rate(rdma_netdev_module_bad_shorted_total[5m]) > 0, "counter", "module_bad_shorted", "", "")
            or label_replace(rate(rdma_netdev_module_bus_stuck_total[5m]) > 0, "counter", "module_bus_stuck", "", "")
            or label_replace(rate(rdma_netdev_module_unplug_total[5m]) > 0, "counter", "module_unplug", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: corrected_bits}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_phy_rx_corrected_bit_errors_total[5m]) > 0, "counter", "rx_corrected_bits_phy", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: pcie_corrected}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_pcie_signal_integrity_total{direction="rx"}[5m]) > 0, "counter", "rx_pci_signal_integrity", "", "")
            or label_replace(rate(rdma_pcie_signal_integrity_total{direction="tx"}[5m]) > 0, "counter", "tx_pci_signal_integrity", "", "")
            or label_replace(rate(rdma_pcie_aer_correctable_total[5m]) > 0, "counter", "aer_correctable", "", ""))
      - record: link:rdma_trouble:rate5m
        labels: {signal: fec_tail}
        expr: |
          max without (netdev, severity) (
            label_replace(rate(rdma_netdev_fec_marginal_blocks_total[5m]) > 0, "counter", "fec_marginal_blocks", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: no_buffer}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_out_of_buffer_total > 0, "counter", "out_of_buffer", "", "")
            or label_replace(rdma_process_resp_tx_rnr_retry_err_total > 0, "counter", "resp_tx_rnr_retry_err", "", "")
            or label_replace(rdma_process_resp_rx_outof_buf_total > 0, "counter", "resp_rx_outof_buf", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: loss_in}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_out_of_sequence_total > 0, "counter", "out_of_sequence", "", "")
            or label_replace(rdma_process_implied_nak_seq_err_total > 0, "counter", "implied_nak_seq_err", "", "")
            or label_replace(rdma_process_req_rx_impl_nak_seq_err_total > 0, "counter", "req_rx_impl_nak_seq_err", "", "")
            or label_replace(rdma_process_resp_rx_outouf_seq_total > 0, "counter", "resp_rx_outouf_seq", "", "")
            or label_replace(rdma_process_resp_tx_pkt_seq_err_total > 0, "counter", "resp_tx_pkt_seq_err", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: retry}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_duplicate_request_total > 0, "counter", "duplicate_request", "", "")
            or label_replace(rdma_process_roce_adp_retrans_to_total > 0, "counter", "roce_adp_retrans_to", "", "")
            or label_replace(rdma_process_req_rx_dup_response_total > 0, "counter", "req_rx_dup_response", "", "")
            or label_replace(rdma_process_resp_rx_dup_request_total > 0, "counter", "resp_rx_dup_request", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: peer_no_buffer}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_rnr_nak_retry_err_total > 0, "counter", "rnr_nak_retry_err", "", "")
            or label_replace(rdma_process_req_rx_rnr_retry_err_total > 0, "counter", "req_rx_rnr_retry_err", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: loss_out}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_packet_seq_err_total > 0, "counter", "packet_seq_err", "", "")
            or label_replace(rdma_process_req_rx_pkt_seq_err_total > 0, "counter", "req_rx_pkt_seq_err", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: timeout}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_local_ack_timeout_err_total > 0, "counter", "local_ack_timeout_err", "", "")
            or label_replace(rdma_process_tx_rdma_ack_timeout_total > 0, "counter", "tx_rdma_ack_timeout", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: error}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_resp_local_length_error_total > 0, "counter", "resp_local_length_error", "", "")
            or label_replace(rdma_process_resp_remote_access_errors_total > 0, "counter", "resp_remote_access_errors", "", "")
            or label_replace(rdma_process_resp_rx_cqe_err_total - rdma_process_resp_rx_cqe_flush_total > 0, "counter", "resp_rx_cqe_err", "", "")
            or label_replace(rdma_process_req_tx_mem_mgmt_err_total > 0, "counter", "req_tx_mem_mgmt_err", "", "")
            or label_replace(rdma_process_resp_rx_outof_atomic_total > 0, "counter", "resp_rx_outof_atomic", "", "")
            or label_replace(rdma_process_resp_rx_loc_len_err_total > 0, "counter", "resp_rx_loc_len_err", "", "")
            or label_replace(rdma_process_resp_rx_loc_oper_err_total > 0, "counter", "resp_rx_loc_oper_err", "", "")
            or label_replace(rdma_process_resp_rx_inval_request_total > 0, "counter", "resp_rx_inval_request", "", "")
            or label_replace(rdma_process_resp_rx_s0_table_err_total > 0, "counter", "resp_rx_s0_table_err", "", "")
            or label_replace(rdma_process_resp_tx_rmt_inval_req_err_total > 0, "counter", "resp_tx_rmt_inval_req_err", "", "")
            or label_replace(rdma_process_resp_tx_rmt_acc_err_total > 0, "counter", "resp_tx_rmt_acc_err", "", "")
            or label_replace(rdma_process_resp_tx_rmt_oper_err_total > 0, "counter", "resp_tx_rmt_oper_err", "", "")
            or label_replace(rdma_process_resp_tx_loc_sgl_inv_err_total > 0, "counter", "resp_tx_loc_sgl_inv_err", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: failed_request}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_req_cqe_error_total - rdma_process_req_cqe_flush_error_total > 0, "counter", "req_cqe_error", "", "")
            or label_replace(rdma_process_req_rx_cqe_err_total - rdma_process_req_rx_cqe_flush_total > 0, "counter", "req_rx_cqe_err", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: connection_died}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_req_remote_invalid_request_total > 0, "counter", "req_remote_invalid_request", "", "")
            or label_replace(rdma_process_req_remote_access_errors_total > 0, "counter", "req_remote_access_errors", "", "")
            or label_replace(rdma_process_req_transport_retries_exceeded_total > 0, "counter", "req_transport_retries_exceeded", "", "")
            or label_replace(rdma_process_req_rnr_retries_exceeded_total > 0, "counter", "req_rnr_retries_exceeded", "", "")
            or label_replace(rdma_process_req_tx_retry_excd_err_total > 0, "counter", "req_tx_retry_excd_err", "", "")
            or label_replace(rdma_process_req_rx_rmt_acc_err_total > 0, "counter", "req_rx_rmt_acc_err", "", "")
            or label_replace(rdma_process_req_rx_rmt_req_err_total > 0, "counter", "req_rx_rmt_req_err", "", "")
            or label_replace(rdma_process_req_rx_oper_err_total > 0, "counter", "req_rx_oper_err", "", "")
            or label_replace(rdma_process_req_rx_inval_pkts_total > 0, "counter", "req_rx_inval_pkts", "", "")
            or label_replace(rdma_process_req_tx_loc_acc_err_total > 0, "counter", "req_tx_loc_acc_err", "", "")
            or label_replace(rdma_process_req_tx_loc_oper_err_total > 0, "counter", "req_tx_loc_oper_err", "", "")
            or label_replace(rdma_process_req_tx_loc_sgl_inv_err_total > 0, "counter", "req_tx_loc_sgl_inv_err", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: resent}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_roce_adp_retrans_total > 0, "counter", "roce_adp_retrans", "", "")
            or label_replace(rdma_process_tx_rdma_retx_pkts_total > 0, "counter", "tx_rdma_retx_pkts", "", ""))
      - record: process:rdma_trouble:total
        labels: {signal: bad_length}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_process_rx_rdma_mtu_discard_pkts_total > 0, "counter", "rx_rdma_mtu_discard_pkts", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: no_buffer}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_out_of_buffer_total > 0, "counter", "out_of_buffer", "", "")
            or label_replace(rdma_peer_resp_tx_rnr_retry_err_total > 0, "counter", "resp_tx_rnr_retry_err", "", "")
            or label_replace(rdma_peer_resp_rx_outof_buf_total > 0, "counter", "resp_rx_outof_buf", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: loss_in}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_out_of_sequence_total > 0, "counter", "out_of_sequence", "", "")
            or label_replace(rdma_peer_implied_nak_seq_err_total > 0, "counter", "implied_nak_seq_err", "", "")
            or label_replace(rdma_peer_req_rx_impl_nak_seq_err_total > 0, "counter", "req_rx_impl_nak_seq_err", "", "")
            or label_replace(rdma_peer_resp_rx_outouf_seq_total > 0, "counter", "resp_rx_outouf_seq", "", "")
            or label_replace(rdma_peer_resp_tx_pkt_seq_err_total > 0, "counter", "resp_tx_pkt_seq_err", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: retry}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_duplicate_request_total > 0, "counter", "duplicate_request", "", "")
            or label_replace(rdma_peer_roce_adp_retrans_to_total > 0, "counter", "roce_adp_retrans_to", "", "")
            or label_replace(rdma_peer_req_rx_dup_response_total > 0, "counter", "req_rx_dup_response", "", "")
            or label_replace(rdma_peer_resp_rx_dup_request_total > 0, "counter", "resp_rx_dup_request", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: peer_no_buffer}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_rnr_nak_retry_err_total > 0, "counter", "rnr_nak_retry_err", "", "")
            or label_replace(rdma_peer_req_rx_rnr_retry_err_total > 0, "counter", "req_rx_rnr_retry_err", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: loss_out}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_packet_seq_err_total > 0, "counter", "packet_seq_err", "", "")
            or label_replace(rdma_peer_req_rx_pkt_seq_err_total > 0, "counter", "req_rx_pkt_seq_err", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: timeout}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_local_ack_timeout_err_total > 0, "counter", "local_ack_timeout_err", "", "")
            or label_replace(rdma_peer_tx_rdma_ack_timeout_total > 0, "counter", "tx_rdma_ack_timeout", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: error}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_resp_local_length_error_total > 0, "counter", "resp_local_length_error", "", "")
            or label_replace(rdma_peer_resp_remote_access_errors_total > 0, "counter", "resp_remote_access_errors", "", "")
            or label_replace(rdma_peer_resp_rx_cqe_err_total - rdma_peer_resp_rx_cqe_flush_total > 0, "counter", "resp_rx_cqe_err", "", "")
            or label_replace(rdma_peer_req_tx_mem_mgmt_err_total > 0, "counter", "req_tx_mem_mgmt_err", "", "")
            or label_replace(rdma_peer_resp_rx_outof_atomic_total > 0, "counter", "resp_rx_outof_atomic", "", "")
            or label_replace(rdma_peer_resp_rx_loc_len_err_total > 0, "counter", "resp_rx_loc_len_err", "", "")
            or label_replace(rdma_peer_resp_rx_loc_oper_err_total > 0, "counter", "resp_rx_loc_oper_err", "", "")
            or label_replace(rdma_peer_resp_rx_inval_request_total > 0, "counter", "resp_rx_inval_request", "", "")
            or label_replace(rdma_peer_resp_rx_s0_table_err_total > 0, "counter", "resp_rx_s0_table_err", "", "")
            or label_replace(rdma_peer_resp_tx_rmt_inval_req_err_total > 0, "counter", "resp_tx_rmt_inval_req_err", "", "")
            or label_replace(rdma_peer_resp_tx_rmt_acc_err_total > 0, "counter", "resp_tx_rmt_acc_err", "", "")
            or label_replace(rdma_peer_resp_tx_rmt_oper_err_total > 0, "counter", "resp_tx_rmt_oper_err", "", "")
            or label_replace(rdma_peer_resp_tx_loc_sgl_inv_err_total > 0, "counter", "resp_tx_loc_sgl_inv_err", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: failed_request}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_req_cqe_error_total - rdma_peer_req_cqe_flush_error_total > 0, "counter", "req_cqe_error", "", "")
            or label_replace(rdma_peer_req_rx_cqe_err_total - rdma_peer_req_rx_cqe_flush_total > 0, "counter", "req_rx_cqe_err", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: connection_died}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_req_remote_invalid_request_total > 0, "counter", "req_remote_invalid_request", "", "")
            or label_replace(rdma_peer_req_remote_access_errors_total > 0, "counter", "req_remote_access_errors", "", "")
            or label_replace(rdma_peer_req_transport_retries_exceeded_total > 0, "counter", "req_transport_retries_exceeded", "", "")
            or label_replace(rdma_peer_req_rnr_retries_exceeded_total > 0, "counter", "req_rnr_retries_exceeded", "", "")
            or label_replace(rdma_peer_req_tx_retry_excd_err_total > 0, "counter", "req_tx_retry_excd_err", "", "")
            or label_replace(rdma_peer_req_rx_rmt_acc_err_total > 0, "counter", "req_rx_rmt_acc_err", "", "")
            or label_replace(rdma_peer_req_rx_rmt_req_err_total > 0, "counter", "req_rx_rmt_req_err", "", "")
            or label_replace(rdma_peer_req_rx_oper_err_total > 0, "counter", "req_rx_oper_err", "", "")
            or label_replace(rdma_peer_req_rx_inval_pkts_total > 0, "counter", "req_rx_inval_pkts", "", "")
            or label_replace(rdma_peer_req_tx_loc_acc_err_total > 0, "counter", "req_tx_loc_acc_err", "", "")
            or label_replace(rdma_peer_req_tx_loc_oper_err_total > 0, "counter", "req_tx_loc_oper_err", "", "")
            or label_replace(rdma_peer_req_tx_loc_sgl_inv_err_total > 0, "counter", "req_tx_loc_sgl_inv_err", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: resent}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_roce_adp_retrans_total > 0, "counter", "roce_adp_retrans", "", "")
            or label_replace(rdma_peer_tx_rdma_retx_pkts_total > 0, "counter", "tx_rdma_retx_pkts", "", ""))
      - record: peer:rdma_trouble:total
        labels: {signal: bad_length}
        expr: |
          max without (netdev, severity) (
            label_replace(rdma_peer_rx_rdma_mtu_discard_pkts_total > 0, "counter", "rx_rdma_mtu_discard_pkts", "", ""))
