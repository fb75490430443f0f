channels:
  team: {kind: outbox}
burst: 3
