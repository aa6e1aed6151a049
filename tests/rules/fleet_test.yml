rule_files: [../../deploy/rules/sloprobe.yml]
tests:
  - name: two shards become one, so a target moves, and a pod has none for 20 minutes and is removed
    interval: 1m
    input_series:
      - {series: 'up{job="j",instance="a",pod="s-0-0"}', values: 1x14 stale}
      - {series: 'sloprobe_build_info{job="j",instance="a",pod="s-0-0"}', values: 1x14 stale}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="a",pod="s-0-0"}', values: 1x14 stale}
      - {series: 'sloprobe_shard_index{job="j",instance="a",pod="s-0-0"}', values: 0x14 stale}
      - {series: 'sloprobe_shards{job="j",instance="a",pod="s-0-0"}', values: 2x14 stale}
      - {series: 'sloprobe_process_info{job="j",instance="a",pod="s-0-0",sloprobe_process="1"}', values: 1x14 stale}
      - {series: 'sloprobe_process_targets{job="j",instance="a",pod="s-0-0",sloprobe_process="1",sloprobe_shard="0/2"}', values: 0x14 stale}
      - {series: 'up{job="j",instance="b",pod="s-1-0"}', values: 1x14 stale}
      - {series: 'sloprobe_build_info{job="j",instance="b",pod="s-1-0"}', values: 1x14 stale}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="b",pod="s-1-0"}', values: 1x14 stale}
      - {series: 'sloprobe_shard_index{job="j",instance="b",pod="s-1-0"}', values: 1x14 stale}
      - {series: 'sloprobe_shards{job="j",instance="b",pod="s-1-0"}', values: 2x14 stale}
      - {series: 'sloprobe_process_info{job="j",instance="b",pod="s-1-0",sloprobe_process="2"}', values: 1x14 stale}
      - {series: 'sloprobe_process_targets{job="j",instance="b",pod="s-1-0",sloprobe_process="2",sloprobe_shard="1/2"}', values: 1x14 stale}
      - {series: 'sloprobe_target_info{job="j",instance="b",pod="s-1-0",target="moved",source="kubernetes"}', values: 1x14 stale}
      - {series: 'sloprobe_target_process_info{job="j",instance="b",pod="s-1-0",target="moved",sloprobe_process="2"}', values: 1x14 stale}
      - {series: 'sloprobe_target_up{job="j",instance="b",pod="s-1-0",target="moved"}', values: 1x14 stale}
      - {series: 'sloprobe_probes_total{job="j",instance="b",pod="s-1-0",target="moved",result="success"}', values: 0+6x14 stale}
      # Both restart at new addresses.
      - {series: 'up{job="j",instance="c",pod="s-0-0"}', values: _x17 1x90}
      - {series: 'sloprobe_build_info{job="j",instance="c",pod="s-0-0"}', values: _x17 1x90}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="c",pod="s-0-0"}', values: _x17 1x90}
      - {series: 'sloprobe_shard_index{job="j",instance="c",pod="s-0-0"}', values: _x17 0x90}
      - {series: 'sloprobe_shards{job="j",instance="c",pod="s-0-0"}', values: _x17 1x90}
      - {series: 'sloprobe_process_info{job="j",instance="c",pod="s-0-0",sloprobe_process="3"}', values: _x17 1x90}
      - {series: 'sloprobe_process_targets{job="j",instance="c",pod="s-0-0",sloprobe_process="3",sloprobe_shard="0/1"}', values: _x17 1x90}
      - {series: 'sloprobe_target_info{job="j",instance="c",pod="s-0-0",target="moved",source="kubernetes"}', values: _x17 1x90}
      - {series: 'sloprobe_target_process_info{job="j",instance="c",pod="s-0-0",target="moved",sloprobe_process="3"}', values: _x17 1x90}
      - {series: 'sloprobe_target_up{job="j",instance="c",pod="s-0-0",target="moved"}', values: _x17 1x90}
      - {series: 'sloprobe_probes_total{job="j",instance="c",pod="s-0-0",target="moved",result="success"}', values: _x17 0+6x90}
      - {series: 'up{job="j",instance="d",pod="s-1-0"}', values: _x16 1x20 stale}
      - {series: 'sloprobe_build_info{job="j",instance="d",pod="s-1-0"}', values: _x16 1x20 stale}
      - {series: 'sloprobe_discovery_healthy{job="j",instance="d",pod="s-1-0"}', values: _x16 1x20 stale}
      - {series: 'sloprobe_shard_index{job="j",instance="d",pod="s-1-0"}', values: _x16 1x20 stale}
      - {series: 'sloprobe_shards{job="j",instance="d",pod="s-1-0"}', values: _x16 1x20 stale}
      - {series: 'sloprobe_process_info{job="j",instance="d",pod="s-1-0",sloprobe_process="4"}', values: _x16 1x20 stale}
      - {series: 'sloprobe_process_targets{job="j",instance="d",pod="s-1-0",sloprobe_process="4",sloprobe_shard="1/1"}', values: _x16 0x20 stale}
      - {series: 'sloprobe_fleet_complete{job="j",instance="d",pod="s-1-0"}', values: _x16 0 0 1x18 stale}
      - {series: 'sloprobe_peers{job="j",instance="c",pod="s-0-0",state="missing"}', values: _x17 0x19 1 0x69}
    promql_expr_test:
      - {eval_time: 105m, expr: 'count_over_time(ALERTS{alertstate="firing"}[2h])'}

  - name: a shard retires between two scrapes, while a replica of one that stays is lost
    interval: 1m
    input_series:
      - {series: 'sloprobe_build_info{job="j",instance="a",pod="s-0-0"}', values: 1x30}
      - {series: 'sloprobe_shard_index{job="j",instance="a",pod="s-0-0"}', values: 0+0x30}
      - {series: 'sloprobe_shards{job="j",instance="a",pod="s-0-0"}', values: 2x15 1x14}
      - {series: 'sloprobe_build_info{job="j",instance="b",pod="s-0-1"}', values: &gone 1x15 stale}
      - {series: 'sloprobe_shard_index{job="j",instance="b",pod="s-0-1"}', values: 0+0x15 stale}
      - {series: 'sloprobe_build_info{job="j",instance="c",pod="s-1-0"}', values: *gone}
      - {series: 'sloprobe_shard_index{job="j",instance="c",pod="s-1-0"}', values: *gone}
    promql_expr_test:
      - eval_time: 30m
        expr: group by (alertname, pod) (ALERTS)
        exp_samples: [{labels: '{alertname="SloprobeInstanceDown",pod="s-0-1"}', value: 1}]

  - name: a peer stays missing, and so does a shard that has no address, but not a peer in a rollout
    interval: 1m
    input_series:
      - {series: 'sloprobe_peers{job="peer",instance="a",state="missing"}', values: 0 1x20 0}
      - {series: 'sloprobe_peers{job="peer",instance="b",state="missing"}', values: 0 1x20 0}
      - {series: 'sloprobe_fleet_complete{job="peer",instance="a"}', values: 1 0x20 1}
      - {series: 'sloprobe_peers{job="shard",instance="a",state="missing"}', values: 0+0x22}
      - {series: 'sloprobe_fleet_complete{job="shard",instance="a"}', values: 1 0x20 1}
      - {series: 'sloprobe_peers{job="rollout",instance="a",state="missing"}', values: 1x9 0 1x9 0 0}
      - {series: 'sloprobe_peers{job="rollout",instance="a",state="answering"}', values: 2x22}
    alert_rule_test:
      - {eval_time: 15m, alertname: SloprobePeersMissing}
      - eval_time: 16m
        alertname: SloprobePeersMissing
        exp_alerts:
          - exp_labels: {job: peer, severity: ticket}
            exp_annotations: &missing
              summary: sloprobe cannot reach all of its peers, so its page, reports and gate may be incomplete
              description: >-
                Probes and alerts go on, but history and maintenance do not reach every pod. /api/v1/fleet names what is missing.
          - exp_labels: {job: shard, severity: ticket}
            exp_annotations: *missing
      - {eval_time: 22m, alertname: SloprobePeersMissing}

  - name: a pod that is down is one ticket, unless its peers missed it first
    interval: 1m
    input_series:
      - {series: 'sloprobe_build_info{job="down",instance="a"}', values: 1x40}
      - {series: 'sloprobe_peers{job="down",instance="a",state="missing"}', values: 0 1x39}
      - {series: 'sloprobe_build_info{job="down",instance="b"}', values: 1 stale}
      - {series: 'up{job="down",instance="b"}', values: 1 0x39}
      - {series: 'sloprobe_build_info{job="cut",instance="a"}', values: 1x40}
      - {series: 'sloprobe_peers{job="cut",instance="a",state="missing"}', values: 0 1x39}
      - {series: 'sloprobe_build_info{job="cut",instance="b"}', values: 1x20 stale}
      - {series: 'up{job="cut",instance="b"}', values: 1x20 0x19}
    promql_expr_test:
      - eval_time: 40m
        expr: sum by (alertname, job) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        exp_samples:
          - {labels: '{alertname="SloprobeInstanceDown",job="down"}', value: 35}
          - {labels: '{alertname="SloprobeInstanceDown",job="cut"}', value: 15}
          - {labels: '{alertname="SloprobePeersMissing",job="cut"}', value: 25}
