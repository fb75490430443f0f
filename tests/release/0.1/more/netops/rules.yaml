timezone: UTC
sample_seconds: 0.2
timeout_seconds: 60
ssh_timeout_seconds: 60
change_windows:
  - {days: [sat], start: 22:00, end: 02:00}
