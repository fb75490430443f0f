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
