- tool: search_documents
  arguments: {query: cache hit rate}
  expect:
    passages.0.uri: {matches: "^doc://source/notes/checkout-latency.md#L"}
    passages.0.text: {matches: "93%"}
  confirmed: 2026-12-26
- tool: search_documents
  arguments: {query: 超卖 原因}
  expect:
    passages.0.text: {matches: "37 笔超卖"}
  confirmed: 2026-12-26
- tool: search_tickets
  arguments: {query: ORD-101}
  expect:
    count: {equals: 1}
    tickets.0.state: {equals: closed}
    tickets.0.module: {equals: payments}
  confirmed: 2026-12-26
- tool: recent_changes
  arguments: {days: 30, style: table}
  expect:
    count: {type: integer, min: 0}
    figures.0.measure: {equals: Commits}
    text: {type: string}
  confirmed: 2026-12-26
- tool: search_archive
  arguments: {since: v1.1.0, until: v1.2.0}
  expect:
    count: {equals: 4}
    changes.0.message: {equals: "chore: release 1.2.0"}
  confirmed: 2026-12-26
- tool: load_template
  arguments: {name: weekly-report, language: zh}
  expect:
    title: {equals: 周报}
    layout: {type: string}
  confirmed: 2026-12-26
- tool: build_section
  arguments: {title: Notes, items: [{text: A fact., uri: "doc://source/a.md"}]}
  expect:
    markdown: {matches: "- A fact\\. \\[doc://source/a\\.md\\]"}
  confirmed: 2026-12-26
- tool: compare_versions
  arguments: {old: specs/refunds-v1.md, new: specs/refunds-v2.md}
  expect:
    unchanged: {equals: 1}
    changed.0.new.text: {matches: "14 days"}
  confirmed: 2026-12-26
