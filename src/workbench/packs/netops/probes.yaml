- tool: check_device_status
  arguments: {device_ip: 192.0.2.1}
  expect:
    state: {equals: up}
    hostname: {equals: core-sw}
    uptime_seconds: {type: integer, min: 1}
  confirmed: 2026-12-26
- tool: check_device_status
  arguments: {device_ip: 192.0.2.12}
  expect:
    hostname: {equals: sw-f2}
  confirmed: 2026-12-26
- tool: check_device_status
  arguments: {device_ip: 192.0.2.13}
  expect:
    hostname: {equals: sw-f3}
  confirmed: 2026-12-26
- tool: network_port_status_query
  arguments: {device_ip: 192.0.2.12, port_index: 24}
  expect:
    name: {equals: GigabitEthernet0/0/24}
    speed_mbps: {equals: 1000}
  confirmed: 2026-12-26
- tool: network_port_status_query
  arguments: {device_ip: 192.0.2.12, port_index: 4}
  expect:
    name: {equals: GigabitEthernet0/0/4}
  confirmed: 2026-12-26
- tool: network_port_status_query
  arguments: {device_ip: 192.0.2.13, port_index: 4}
  expect:
    name: {equals: GigabitEthernet1/0/4}
  confirmed: 2026-12-26
- tool: get_cpu_memory
  arguments: {device_ip: 192.0.2.13}
  expect:
    cpu_percent: {type: integer, min: 0, max: 100}
    memory_percent: {min: 0, max: 100}
  confirmed: 2026-12-26
- tool: get_cpu_memory
  arguments: {device_ip: 192.0.2.1}
  expect:
    cpu_percent: {type: integer, min: 0, max: 100}
  confirmed: 2026-12-26
- tool: get_cpu_memory
  arguments: {device_ip: 192.0.2.2}
  expect:
    cpu_percent: {type: integer, min: 0, max: 100}
  confirmed: 2026-12-26
- tool: measure_port_traffic
  arguments: {device_ip: 192.0.2.14, port_index: 4}
  expect:
    ports.0.in_mbps: {equals: 80, tolerance: 5}
    ports.0.counter_bits: {equals: 64}
  confirmed: 2026-12-26
- tool: measure_port_traffic
  arguments: {device_ip: 192.0.2.12, port_index: 4}
  expect:
    ports.0.in_mbps: {equals: 80, tolerance: 5}
  confirmed: 2026-12-26
- tool: measure_port_traffic
  arguments: {device_ip: 192.0.2.13, port_index: 4}
  expect:
    ports.0.in_mbps: {equals: 80, tolerance: 5}
  confirmed: 2026-12-26
- tool: list_devices
  arguments: {area: floor 2}
  expect:
    count: {equals: 1}
    devices.0.vendor: {equals: huawei_vrp}
  confirmed: 2026-12-26
- tool: list_devices
  arguments: {area: sw-f2}
  expect:
    devices.0.device_ip: {equals: 192.0.2.12}
  confirmed: 2026-12-26
- tool: list_devices
  arguments: {area: sw-f3}
  expect:
    devices.0.device_ip: {equals: 192.0.2.13}
  confirmed: 2026-12-26
- tool: list_neighbours
  arguments: {device_ip: 192.0.2.2}
  expect:
    neighbours.0.neighbour: {equals: core-sw}
  confirmed: 2026-12-26
- tool: list_neighbours
  arguments: {device_ip: 192.0.2.12}
  expect:
    neighbours.0.port: {matches: ^GigabitEthernet}
  confirmed: 2026-12-26
- tool: list_neighbours
  arguments: {device_ip: 192.0.2.13}
  expect:
    neighbours.0.port: {matches: ^GigabitEthernet}
  confirmed: 2026-12-26
- tool: get_health_score
  arguments: {device_ip: 192.0.2.14}
  expect:
    score: {type: integer, min: 0, max: 100}
  confirmed: 2026-12-26
- tool: get_health_score
  arguments: {device_ip: 192.0.2.13}
  expect:
    device: {equals: sw-f3}
    score: {type: integer, min: 0, max: 100}
  confirmed: 2026-12-26
- tool: get_health_score
  arguments: {device_ip: sw-f2}
  expect:
    state: {equals: up}
    problems: {type: array}
  confirmed: 2026-12-26
- tool: collect_device_metrics
  arguments: {area: floor 4}
  expect:
    readings.0.device: {equals: sw-f4}
  confirmed: 2026-12-26
- tool: collect_device_metrics
  arguments: {devices: [sw-f3]}
  expect:
    readings: {type: array, min: 1, max: 1}
    readings.0.cpu_percent: {type: integer, min: 0, max: 100}
  confirmed: 2026-12-26
- tool: collect_device_metrics
  arguments: {area: 二楼}
  expect:
    readings.0.device: {equals: sw-f2}
    readings.0.ports_up: {type: integer, min: 1}
  confirmed: 2026-12-26
- tool: find_access_points
  arguments: {area: 四楼}
  expect:
    access_points.0.name: {equals: AP-4F-01}
    access_points.2.switch: {equals: sw-f4}
  confirmed: 2026-12-26
- tool: find_access_points
  arguments: {area: floor 2}
  expect:
    access_points.0.name: {equals: AP-2F-01}
  confirmed: 2026-12-26
- tool: find_access_points
  arguments: {area: floor 3}
  expect:
    access_points.0.name: {equals: AP-3F-01}
  confirmed: 2026-12-26
- tool: get_channel_usage
  arguments: {area: AP-4F-01}
  expect:
    access_points.0.radios.0.interference_percent: {type: integer, min: 0, max: 100}
  confirmed: 2026-12-26
- tool: get_channel_usage
  arguments: {area: AP-2F-03}
  expect:
    access_points.0.radios.1.band: {equals: 5 GHz}
  confirmed: 2026-12-26
- tool: get_channel_usage
  arguments: {area: AP-3F-03}
  expect:
    access_points.0.radios.1.band: {equals: 5 GHz}
  confirmed: 2026-12-26
- tool: query_alarms
  arguments: {since: "2025-11-03T00:00:00+00:00", until: "2025-11-04T00:00:00+00:00"}
  expect:
    count: {equals: 1}
    alarms.0.kind: {equals: hardware}
    alarms.0.open: {equals: false}
  confirmed: 2026-12-26
- tool: query_alarms
  arguments: {since: "2025-11-10T00:00:00+00:00", until: "2025-11-19T00:00:00+00:00"}
  expect:
    alarms.0.kind: {equals: link_down}
  confirmed: 2026-12-26
- tool: query_alarms
  arguments: {since: "2025-11-18T00:00:00+00:00", until: "2025-11-19T00:00:00+00:00"}
  expect:
    alarms.0.kind: {equals: interference}
  confirmed: 2026-12-26
- tool: get_running_config
  arguments: {device_ip: 192.0.2.14}
  expect:
    configuration: {matches: "snmp-server community <masked:"}
  confirmed: 2026-12-26
- tool: get_running_config
  arguments: {device_ip: 192.0.2.12}
  expect:
    configuration: {matches: sysname sw-f2}
  confirmed: 2026-12-26
- tool: get_running_config
  arguments: {device_ip: 192.0.2.13}
  expect:
    configuration: {matches: sysname sw-f3}
  confirmed: 2026-12-26
- tool: list_config_changes
  arguments: {device_ip: 192.0.2.14}
  expect:
    devices.0.version: {matches: "^v[0-9a-f]{10}$"}
  confirmed: 2026-12-26
- tool: list_config_changes
  arguments: {devices: [sw-f1], hours: 1}
  expect:
    devices.0.device: {equals: sw-f1}
    unread: {type: array, max: 0}
  confirmed: 2026-12-26
- tool: list_config_changes
  arguments: {device_ip: sw-f4, since: "2020-01-01T00:00", until: "2020-01-02T00:00"}
  expect:
    changes: {type: array, max: 0}
  confirmed: 2026-12-26
- tool: diff_config
  arguments: {device_ip: sw-f4}
  expect:
    edits.0.section: {equals: vlan 20}
    edits.0.created: {equals: true}
    diff: {matches: "\\n[+] ?name guests"}
  confirmed: 2026-12-26
- tool: diff_config
  arguments: {device_ip: 192.0.2.12}
  expect:
    device: {equals: sw-f2}
    from_version: {matches: "^v[0-9a-f]{10}$"}
    edits: {type: array, min: 1}
  confirmed: 2026-12-26
- tool: diff_config
  arguments: {device_ip: 192.0.2.1}
  expect:
    device: {equals: core-sw}
    diff: {matches: "^--- v[0-9a-f]{10}\\n[+]{3} v[0-9a-f]{10}\\n@@"}
  confirmed: 2026-12-26
- tool: assess_change
  arguments: {device_ip: 192.0.2.14, commands: [interface Vlan99, shutdown]}
  expect:
    risk: {equals: high}
    findings.0.kind: {equals: management_cut}
  confirmed: 2026-12-26
- tool: assess_change
  arguments: {device_ip: sw-f4, commands: [interface Gi1/0/24, switchport trunk allowed vlan 40]}
  expect:
    findings.0.kind: {equals: vlan_list_trap}
  confirmed: 2026-12-26
- tool: assess_change
  arguments: {device_ip: sw-f4, commands: [vlan 77]}
  expect:
    affected.vlans.0: {equals: 77}
    rollback.0: {equals: no vlan 77}
  confirmed: 2026-12-26
- tool: conclude_inspection
  arguments: {readings: [{device: a, state: up}], alarms: []}
  expect:
    devices.0.score: {equals: 100}
    findings: {type: array, max: 0}
  confirmed: 2026-12-26
- tool: conclude_inspection
  arguments: {readings: [{device: a, state: timeout}]}
  expect:
    devices.0.score: {equals: 0}
    summary: {matches: Alarms could not be read}
  confirmed: 2026-12-26
- tool: conclude_inspection
  arguments: {readings: [{device: a, state: up, problems: [{kind: cpu_high, severity: high, summary: Loaded.}]}]}
  expect:
    devices.0.score: {equals: 60}
    findings.0.kind: {equals: cpu_high}
  confirmed: 2026-12-26
- tool: diagnose_wifi
  arguments: {area: floor 1, access_points: [{name: a}]}
  expect:
    summary: {matches: supports no cause}
    needs_review: {equals: false}
  confirmed: 2026-12-26
- tool: diagnose_wifi
  arguments: {area: floor 1, access_points: [{name: a, state: down}]}
  expect:
    cause: {equals: ap_down}
  confirmed: 2026-12-26
- tool: diagnose_wifi
  arguments: {area: 一楼, access_points: [{name: a, radios: [{channel: 1, clients: 200}]}]}
  expect:
    cause: {equals: ap_overload}
    summary: {matches: 负载过高}
  confirmed: 2026-12-26
