weekly-report:
  title: {en: Weekly report, zh: 周报}
  headings: &report
    figures: {en: Against the period before, zh: 与上期对比}
    changes: {en: Changes, zh: 代码变更}
    closed: {en: Tickets closed, zh: 已关闭工单}
    open: {en: Still open, zh: 未关闭工单}
    notes: {en: From the documents, zh: 文档摘录}
    previous: {en: Open in the last report and no longer, zh: 上一份报告中未关闭、现已不在列表的工单}
    unread: {en: Sources that could not be read, zh: 未能读取的资料}
  guidance: >-
    Lead with what changed against the period before, then what was finished, then what is still open.
    Gather with recent_changes, search_tickets and search_documents, each with days set to 7.
monthly-report:
  title: {en: Monthly report, zh: 月报}
  headings: *report
  guidance: >-
    Lead with what changed against the month before, and group the work by theme.
    Gather with recent_changes, search_tickets and search_documents, each with days set to 30.
changelog:
  title: {en: Changelog, zh: 变更日志}
  headings:
    changes: {en: Changes, zh: 变更}
  guidance: >-
    One line for each commit, under its category, with its id. Leave no commit out and merge none.
    Gather with recent_changes, or with search_archive for a range of tags or dates.
release-notes:
  title: {en: Release notes, zh: 发布说明}
  headings:
    changes: {en: In this release, zh: 本次发布}
    open: {en: Known issues, zh: 已知问题}
  guidance: >-
    Write for users: what they can now do, what was fixed and what they must change. Breaking changes come first.
    Gather with search_archive between two tags, and search_tickets for what is still open.
requirements:
  title: {en: Requirements, zh: 需求文档}
  headings:
    background: {en: Background, zh: 背景}
    requests: {en: Requested, zh: 需求}
    delivered: {en: Already delivered, zh: 已交付}
  guidance: >-
    Give the background, then each requirement as one testable sentence with the ticket that asks for it.
    Add no requirement that no source asks for. Gather with search_documents and search_tickets.
summary:
  title: {en: Summary, zh: 摘要}
  headings:
    points: {en: Key points, zh: 要点}
  guidance: >-
    Keep the decisions, figures and dates, and drop the discussion. Read doc://summary/PATH first, and the
    whole of doc://source/PATH only when that is not enough.
brief:
  title: {en: Brief, zh: 简报}
  headings:
    points: {en: What the sources say, zh: 资料要点}
    tickets: {en: Related tickets, zh: 相关工单}
  guidance: >-
    Answer the question in the first paragraph, then give the evidence. Gather with search_documents and
    search_tickets.
