"""The alarms server: syslog and CSV files."""
