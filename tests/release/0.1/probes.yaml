- tool: box.get_suggestion_statistics
  arguments: {days: 7}
  expect: {total: {type: integer, min: 0}}
  confirmed: 2026-12-26
