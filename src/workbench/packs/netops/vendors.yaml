# What differs between makes of device. A vendors.yaml in the data folder adds to this one.

cisco_ios:
  aliases: [cisco, ios, cisco_xe, ios_xe, cisco_ios_xe, 思科]
  snmp:
    cpu_percent: 1.3.6.1.4.1.9.9.109.1.1.1.1.8  # cpmCPUTotal5minRev
    memory_used: 1.3.6.1.4.1.9.9.48.1.1.1.5  # ciscoMemoryPoolUsed
    memory_free: 1.3.6.1.4.1.9.9.48.1.1.1.6
    memory_row: "1"  # The processor pool; the I/O pool is nearly full by design.
  cli:
    netmiko: cisco_ios
    hier_config: CISCO_IOS
    show_config: show running-config
    configure: configure terminal
    finish: end
    negation: "no"
    error: '(?m)^\s*(% ?(Invalid|Incomplete|Ambiguous|Unknown|Unrecognized|Bad|Error|Authorization)|Command (rejected|authorization failed)).*'
    volatile: '^(Building configuration|Current configuration|! (Last configuration|NVRAM config|No configuration)|ntp clock-period|end$)'
    changed_at: 'Last configuration change at (?P<time>\d\d:\d\d:\d\d \S+ \w{3} \w{3} +\d+ \d{4})(?: by (?P<user>\S+))?'
    sections: '(interface |vlan \d|ip(v6)? access-list (standard |extended )?\S+$|router |line |route-map |class-map |policy-map |ip dhcp pool |vrf definition |ap \S+$)'
    subsections: 'address-family '
    leave: exit
    top_level: '(ip (route(?!-)|default-gateway|routing|ssh|http|domain|name-server|prefix-list)|access-list|snmp-server|username|aaa|enable|ntp|logging (host|trap|buffered)|crypto|service |spanning-tree (mode|vlan \S+ (root|priority))|vtp|lldp run|cdp run)\b'
    forbidden: [do, do-exec, end, reload, write, copy, erase, delete, format, show, configure, hostname, prompt, banner,
                alias, macro, kron, event, boot, config-register, default, logout, tclsh, autocommand, menu]
    single: [description, name, ip address, ip default-gateway, switchport mode, switchport access vlan,
             switchport voice vlan, switchport trunk native vlan, switchport trunk encapsulation, speed, duplex, mtu,
             transport input, exec-timeout, vrf forwarding, ip vrf forwarding, spanning-tree mode, power inline,
             snmp-server location, snmp-server contact, dot11 5ghz channel, dot11 24ghz channel]
    known: [interface, interface range, vlan, shutdown, switchport, ip route, ip routing, ip access-group, access-class,
            access-list, ip access-list standard, ip access-list extended, permit, deny, remark, line vty, line con,
            login, router ospf, router bgp, network, neighbor, spanning-tree portfast, spanning-tree bpduguard,
            channel-group, ip helper-address, ntp server, logging host, snmp-server, username, aaa, crypto key, ip ssh,
            lldp, cdp, storm-control, ap]
    unshown: '(switchport mode dynamic auto|switchport (access|trunk native) vlan 1|(speed|duplex|power inline) auto|mtu 1500|exec-timeout 10 0)$'
    on_by_default: '(switchport|cdp (run|enable)|lldp (transmit|receive)|ip (redirects|proxy-arp|unreachables|domain.lookup)|exec)$'
    vlan_range: "-"
    vlan_separator: ","
    vlan_lists:
      - prefix: switchport trunk allowed vlan
        add: switchport trunk allowed vlan add
        remove: switchport trunk allowed vlan remove
        replaces: true
        default: all
    access_vlan: switchport access vlan
    bundle: 'channel-group (\d+)'
    bundle_name: Port-channel
    filters:
      - {match: 'ip access-group (\S+) in$', guards: interface}
      - {match: '(?:access-class|ip ssh access-class) (\S+) in\b', guards: ssh}
      - {match: 'snmp-server community \S+ (?:view \S+ )?R[OW] (\S+)$', guards: snmp}
    trunk: switchport mode (trunk|dynamic)
    locks_out: '(transport input (?!.*\b(ssh|all)\b)|no (transport input|login|exec$|aaa|snmp-server$|line vty)|crypto key zeroize)'

cisco_wlc:
  aliases: [cisco_controller, cisco_aireos, aireos, wlc]
  snmp:
    cpu_percent: 1.3.6.1.4.1.14179.1.1.5.1  # agentCurrentCPUUtilization
    memory_total: 1.3.6.1.4.1.14179.1.1.5.2
    memory_free: 1.3.6.1.4.1.14179.1.1.5.3
  wireless: &airespace
    access_points:  # bsnAPTable, by MAC address
      name: 1.3.6.1.4.1.14179.2.2.1.1.3
      location: 1.3.6.1.4.1.14179.2.2.1.1.4
      state: 1.3.6.1.4.1.14179.2.2.1.1.6
    radios:  # by MAC address and slot
      channel: 1.3.6.1.4.1.14179.2.2.2.1.4
      state: 1.3.6.1.4.1.14179.2.2.2.1.12
      channel_use_percent: 1.3.6.1.4.1.14179.2.2.13.1.3
      clients: 1.3.6.1.4.1.14179.2.2.13.1.4
      interference_check: 1.3.6.1.4.1.14179.2.2.16.1.2
    spectrum:  # by MAC address, slot and channel
      interference_dbm: 1.3.6.1.4.1.14179.2.2.14.1.2
      interference_percent: 1.3.6.1.4.1.14179.2.2.14.1.22
      noise_dbm: 1.3.6.1.4.1.14179.2.2.15.1.21
    meanings:
      access_points.state: {1: up, 2: down, 3: upgrading}
      radios.state: {1: down, 2: up}
      radios.interference_check: {0: failed, 1: passed}

cisco_ios_wlc:
  like: cisco_ios
  aliases: [cisco_9800, catalyst_9800, cisco_ioswlc]
  wireless: *airespace

huawei_vrp:
  aliases: [huawei, vrp, 华为]
  snmp:
    cpu_percent: 1.3.6.1.4.1.2011.5.25.31.1.1.1.1.5  # hwEntityCpuUsage
    memory_percent: 1.3.6.1.4.1.2011.5.25.31.1.1.1.1.7
  cli:
    netmiko: huawei
    hier_config: HUAWEI_VRP
    show_config: display current-configuration
    configure: system-view
    finish: return
    negation: undo
    error: '(?m)^\s*Error:.*'
    volatile: '^(!(Software Version|Last configuration)|return$)'
    changed_at: 'Last configuration was updated at (?P<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\S*)(?: by (?P<user>\S+))?'
    sections: '(interface |vlan \d+$|acl (?!.*bound$)\S+( \S+){0,3}$|ospf( \d+)?( router-id \S+)?$|bgp \d|user-interface |line |aaa$|wlan$|ip pool |route-policy |local-user \S+ class )'
    subsections: '(area \S+$|ipv[46]-family |address-family |ap-id )'
    leave: quit
    top_level: '(vlan (batch|\d)|ip route-static|snmp-agent|ssh |stelnet|telnet|ntp-service|info-center|stp (mode|instance|root|global)|lldp global|dhcp enable|http )'
    forbidden: [return, reboot, reset, save, delete, format, display, system-view, sysname, header, execute, run,
                schedule, scheduler, startup, command-alias, auto-execute, clear, rollback, commit, diagnose, port-group]
    single: [description, name, ip address, port link-type, port default vlan, port trunk pvid vlan, speed, duplex,
             protocol inbound, idle-timeout, authentication-mode, ip binding vpn-instance, stp mode, stp edged-port,
             traffic-filter inbound, traffic-filter outbound, eth-trunk, channel, snmp-agent acl, ssh server acl]
    known: [interface, vlan, vlan batch, shutdown, ip route-static, acl, acl number, acl name, rule, user-interface vty,
            aaa, local-user, stelnet server enable, snmp-agent, ospf, area, network, bgp, peer, ntp-service,
            info-center, lldp, poe enable, dhcp, ssh user]
    unshown: '(port (default|access|trunk pvid) vlan 1|(speed|duplex) auto|port link-type (negotiation-\w+|hybrid))$'
    on_by_default: '(portswitch|(poe|stp|lldp|info-center) enable|negotiation auto|shell)$'
    vlan_range: " to "
    vlan_separator: " "
    vlan_lists:
      - prefix: port trunk allow-pass vlan
        add: port trunk allow-pass vlan
        remove: undo port trunk allow-pass vlan
        default: "1"
      - {prefix: port hybrid tagged vlan, add: port hybrid tagged vlan, remove: undo port hybrid tagged vlan}
    access_vlan: port default vlan
    deleting_vlan_resets_ports: true
    bundle: '(?:eth-trunk|port link-aggregation group) (\d+)'
    bundle_name: Eth-Trunk
    filters:
      - {match: 'traffic-filter inbound acl (?:name )?(\S+)', guards: interface, unmatched: permit}
      - {match: 'packet-filter (?:name )?(\S+) inbound', guards: interface, unmatched: permit}
      - {match: 'acl (\S+) inbound$', guards: ssh}
      - {match: 'ssh server acl (\S+)$', guards: ssh}
      - {match: 'snmp-agent (?:community .* )?acl (\S+)$', guards: snmp}
    trunk: port link-type (trunk|hybrid)
    locks_out: '(protocol inbound (?!ssh|all)|undo (stelnet (ipv4 )?server|ssh server enable|snmp-agent$|authentication-mode|shell))'

huawei_wlc:
  like: huawei_vrp
  aliases: [huawei_ac, 华为ac]
  wireless:
    access_points:  # hwWlanApTable, by MAC address
      name: 1.3.6.1.4.1.2011.6.139.13.3.3.1.4
      location: 1.3.6.1.4.1.2011.6.139.13.3.3.1.5  # The AP group
      state: 1.3.6.1.4.1.2011.6.139.13.3.3.1.6
    radios:  # by MAC address and radio. Only the channel in use is measured.
      state: 1.3.6.1.4.1.2011.6.139.16.1.2.1.6
      channel: 1.3.6.1.4.1.2011.6.139.16.1.2.1.7
      noise_dbm: 1.3.6.1.4.1.2011.6.139.16.1.2.1.24
      channel_use_percent: 1.3.6.1.4.1.2011.6.139.16.1.2.1.25
      interference_percent: 1.3.6.1.4.1.2011.6.139.16.1.2.1.29
      clients: 1.3.6.1.4.1.2011.6.139.16.1.2.1.40
    meanings:
      access_points.state: {1: idle, 4: down, 7: upgrading, 8: up, 11: standby}
      radios.state: {1: up, 2: down}

h3c_comware:
  like: huawei_vrp
  aliases: [h3c, comware, hp_comware, 华三, 新华三]
  snmp:
    cpu_percent: 1.3.6.1.4.1.25506.2.6.1.1.1.1.6  # hh3cEntityExtCpuUsage
    memory_percent: 1.3.6.1.4.1.25506.2.6.1.1.1.1.8
  cli:
    netmiko: hp_comware
    hier_config: HP_COMWARE5
    error: '(?m)^\s*(% ?(Unrecognized|Incomplete|Wrong|Too many|Ambiguous)|Permission denied|Error:).*'
    changed_at: null
    single: [description, name, ip address, port link-type, port access vlan, port trunk pvid vlan, speed, duplex,
             protocol inbound, idle-timeout, authentication-mode, ip binding vpn-instance, stp mode,
             port link-aggregation group, channel, ssh server acl]
    known: [interface, interface range, vlan, shutdown, ip route-static, acl, acl number, acl basic, acl advanced, rule,
            packet-filter, line vty, user-interface vty, local-user, ssh server enable, snmp-agent, ospf, area, network,
            bgp, peer, ntp-service, info-center, lldp, poe enable, dhcp, stp edged-port]
    vlan_lists:
      - {prefix: port trunk permit vlan, add: port trunk permit vlan, remove: undo port trunk permit vlan, default: "1"}
    unshown: '(port (access|trunk pvid) vlan 1|(speed|duplex) auto|port link-type access)$'
    on_by_default: '((stp|lldp|info-center) enable|shell)$'
    access_vlan: port access vlan
    bundle_name: Bridge-Aggregation

generic:
  aliases: [other, linux, 其他]
  snmp:
    cpu_percent: 1.3.6.1.2.1.25.3.3.1.2  # hrProcessorLoad
