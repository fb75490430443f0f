# The rules of an invented campus. Every key is optional.
timezone: UTC

# The lab answers at once. Real devices refresh their counters every few seconds: leave this at 10 for them.
sample_seconds: 0.5

thresholds:
  cpu_percent: 80
  memory_percent: 85
  link_percent: 80
  error_percent: 0.1
  interference_percent: 30
  clients_per_radio: 50

severities:
  hardware: high

# No window is set for access switches, so they may be changed at any time.
change_windows:
  - {roles: [core, controller], days: [sat], start: "22:00", end: "02:00"}

management_sources: [198.51.100.0/24]

areas:
  图书馆: floor 4
  library: floor 4
  机房: Data centre
