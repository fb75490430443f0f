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
- tool: search_documents
  arguments: {query: quasar}
  expect:
    count: {equals: 0}
    skipped: {type: array, max: 0}
  confirmed: 2026-12-26
- tool: search_tickets
  arguments: {query: ORD-101}
  expect:
    count: {equals: 1}
    tickets.0.state: {equals: closed}
    tickets.0.module: {equals: payments}
  confirmed: 2026-12-26
- tool: search_tickets
  arguments: {query: 乱码}
  expect:
    tickets.0.ticket: {equals: ORD-102}
  confirmed: 2026-12-26
- tool: search_tickets
  arguments: {query: export, state: open}
  expect:
    tickets.*.state: {equals: open}
    count: {min: 1}
  confirmed: 2026-12-26
- tool: recent_changes
  arguments: {days: 30, style: table}
  expect:
    count: {type: integer, min: 0}
    figures.0.measure: {equals: Commits}
    text: {type: string}
  confirmed: 2026-12-26
- tool: recent_changes
  arguments: {days: 1}
  expect:
    summary: {matches: "in the last 1 day"}
    figures.1.measure: {equals: Authors}
  confirmed: 2026-12-26
- tool: recent_changes
  arguments: {module: checkout, style: semantic}
  expect:
    since: {matches: "^\\d{4}-\\d\\d-\\d\\d$"}
    truncated: {equals: false}
  confirmed: 2026-12-26
- tool: search_archive
  arguments: {since: v1.1.0, until: v1.2.0}
  expect:
    count: {equals: 4}
    changes.0.message: {equals: "chore: release 1.2.0"}
  confirmed: 2026-12-26
- tool: search_archive
  arguments: {since: previous-tag, until: latest-tag}
  expect:
    since: {equals: v1.2.0}
    until: {equals: v1.3.0}
  confirmed: 2026-12-26
- tool: search_archive
  arguments: {query: queue}
  expect:
    changes.0.message: {matches: queue}
    passages.0.uri: {matches: "^doc://source/"}
  confirmed: 2026-12-26
- tool: load_template
  arguments: {name: weekly-report, language: zh}
  expect:
    title: {equals: 周报}
    layout: {type: string}
  confirmed: 2026-12-26
- tool: load_template
  arguments: {name: changelog}
  expect:
    title: {equals: Changelog}
    guidance: {matches: square brackets}
  confirmed: 2026-12-26
- tool: load_template
  arguments: {name: weekly-report}
  expect:
    title: {equals: Weekly report}
    headings.open: {type: string}
  confirmed: 2026-12-26
- tool: build_section
  arguments: {title: Notes, items: [{text: A fact., uri: "doc://source/a.md"}]}
  expect:
    markdown: {matches: "- A fact\\. \\[doc://source/a\\.md\\]"}
  confirmed: 2026-12-26
- tool: build_section
  arguments: {title: 工单, language: zh}
  expect:
    markdown: {matches: 未找到相关内容}
  confirmed: 2026-12-26
- tool: build_section
  arguments: {title: Figures, style: table, items: [{measure: Commits, value: 5, previous: 3, change: 2}]}
  expect:
    markdown: {matches: "Commits . 5 . 3 . .?[+]2"}
  confirmed: 2026-12-26
- tool: compare_versions
  arguments: {old: specs/refunds-v1.md, new: specs/refunds-v2.md}
  expect:
    unchanged: {equals: 1}
    changed.0.new.text: {matches: "14 days"}
  confirmed: 2026-12-26
- tool: compare_versions
  arguments: {old: specs/refunds-v1.md, new: specs/refunds-v1.md}
  expect:
    unchanged: {equals: 4}
    changed: {type: array, max: 0}
  confirmed: 2026-12-26
- tool: compare_versions
  arguments: {old: specs/refunds-v1.md, draft: Gift cards never expire.}
  expect:
    added.0.text: {equals: Gift cards never expire.}
    removed: {type: array, min: 4, max: 4}
  confirmed: 2026-12-26
