name: monthly-report
description: >-
  Write the team's monthly report (月报) from the last 30 days of commits, tickets and documents, compared with the month
  before, with a source for every line. Not for a single week.
examples: [Write the monthly report, Put together this month's status update, 写一份本月月报, 生成这个月的工作总结]
input:
  type: object
  properties:
    module: {type: string, description: "Only this module (模块) of the repository."}
    previous: {type: string, description: "The report to compare with. Default: the last one saved as Markdown."}
    format: {type: string, enum: [markdown, html, docx], default: markdown, description: "markdown (md), html (网页), docx (Word)"}
    language: {type: string, default: en, examples: [en, zh], description: "Headings come in en and zh. A model translates the text too, into any language."}
tools: [load_template, recent_changes, search_tickets, search_documents, compare_versions, build_section, render_document]
steps:
  - id: report
    skill: weekly-report
    arguments:
      days: 30
      module: "{{ input.module | default(none) }}"
      previous: "{{ input.previous | default(none) }}"
      format: "{{ input.format }}"
      language: "{{ input.language }}"
answer: "{{ steps.report.text }}"
