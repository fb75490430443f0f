"""The devices server: what SNMP says, and what to conclude from it."""
