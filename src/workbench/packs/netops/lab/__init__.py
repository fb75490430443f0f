"""An invented campus on loopback, which speaks real SNMP and SSH."""
