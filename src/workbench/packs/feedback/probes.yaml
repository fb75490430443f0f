- tool: get_suggestion_statistics
  arguments: {days: 7}
  expect:
    total: {type: integer, min: 0}
    summary: {type: string, matches: "suggestion"}
    categories: {type: array}
  confirmed: 2026-12-25
- tool: get_suggestion_statistics
  arguments: {since: "2020-01-06T00:00:00+08:00", until: "2020-01-13T00:00:00+08:00"}
  expect:
    total: {equals: 0}
    daily.0.date: {equals: "2020-01-06"}
    daily.6.date: {equals: "2020-01-12"}
  confirmed: 2026-12-25
- tool: get_suggestion_statistics
  arguments: {days: 366}
  expect:
    categories.0.category: {equals: 功能建议}
    priorities.0.count: {type: integer, min: 0}
    keywords: {type: array}
  confirmed: 2026-12-25
- tool: get_suggestion_status
  arguments: {suggestion_id: S-0000000001, user_id: u-0901}
  expect:
    state: {equals: done}
    reply: {equals: Shipped in 2.4.}
    created_at: {equals: "2024-03-04T00:00:00+00:00"}
  confirmed: 2026-12-26
- tool: get_suggestion_status
  arguments: {suggestion_id: S-0000000002, user_id: u-0902}
  expect:
    state: {equals: declined}
    content: {equals: 希望支持传真发送报表}
    category: {equals: 功能建议}
  confirmed: 2026-12-26
- tool: get_suggestion_status
  arguments: {suggestion_id: s-0000000003, user_id: u-0903}
  expect:
    id: {equals: S-0000000003}
    state: {equals: planned}
    updated_at: {equals: "2024-03-05T00:00:00+00:00"}
  confirmed: 2026-12-26
