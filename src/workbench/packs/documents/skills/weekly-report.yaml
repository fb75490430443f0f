name: weekly-report
description: >-
  Write the team's weekly report (周报) from the last 7 days of commits, tickets and documents, compared with the week
  before, with a source for every line. Not for the audit of tools, and not for a month.
examples: [Write this week's report, Put together the weekly status update for the team, 写一份本周周报, 生成这周的工作周报]
input:
  type: object
  properties:
    module: {type: string, description: "Only this module (模块) of the repository."}
    previous: {type: string, description: "The report to compare with. Default: the last one saved as Markdown."}
    days: {type: integer, minimum: 1, maximum: 30, default: 7, description: "How many days it covers."}
    format: {type: string, enum: [markdown, html, docx], default: markdown, description: "markdown (md), html (网页), docx (Word)"}
    language: {type: string, default: en, examples: [en, zh], description: "Headings come in en and zh. A model translates the text too, into any language."}
tools: [load_template, recent_changes, search_tickets, search_documents, compare_versions, build_section, render_document]
calls_per_turn: 1
steps:
  - id: template
    tool: load_template
    arguments: {name: "{{ 'monthly-report' if input.days > 14 else 'weekly-report' }}", language: "{{ input.language }}"}
  - id: commits
    tool: recent_changes
    arguments: {days: "{{ input.days }}", module: "{{ input.module | default(none) }}"}
    required: false
  - id: closed
    tool: search_tickets
    arguments: {query: "{{ input.module | default(none) }}", state: closed, days: "{{ input.days }}", limit: 200}
    required: false
  - id: open
    when: steps.closed
    tool: search_tickets
    arguments: {query: "{{ input.module | default(none) }}", state: open, limit: 200}
  - id: notes
    tool: search_documents
    arguments: {query: "{{ input.module | default('') }}", days: "{{ input.days }}", limit: 6}
  - id: figures_part
    when: steps.commits or steps.closed
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.figures }}"
      items: "{{ (steps.commits.figures if steps.commits else []) + (steps.closed.figures if steps.closed else []) }}"
      style: table
      language: "{{ input.language }}"
  - id: changes_part
    when: steps.commits
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.changes }}"
      items: "{{ steps.commits.changes }}"
      style: semantic
      language: "{{ input.language }}"
  - id: closed_part
    when: steps.closed
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.closed }}"
      items: "{{ steps.closed.tickets }}"
      language: "{{ input.language }}"
  - id: open_part
    when: steps.open
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.open }}"
      items: "{{ steps.open.tickets }}"
      language: "{{ input.language }}"
  - id: notes_part
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.notes }}"
      items: "{{ steps.notes.passages }}"
      language: "{{ input.language }}"
  - id: compared
    when: steps.open_part and (input.previous is defined or steps.template.previous)
    tool: compare_versions
    arguments: {old: "{{ input.previous | default(steps.template.previous) }}", draft: "{{ steps.open_part.markdown }}"}
  - id: previous_part
    when: steps.compared
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.previous }}"
      items: "{{ steps.compared.removed | selectattr('section', 'eq', steps.template.headings.open) | list }}"
      language: "{{ input.language }}"
  - id: unread_part
    when: steps.notes.skipped or not steps.commits or not steps.closed or steps.closed.skipped
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.unread }}"
      items: >-
        {{ steps.notes.skipped + (steps.closed.skipped if steps.closed else errors.closed)
        + ([] if steps.commits else errors.commits) }}
  - id: file
    skill: finish-document
    arguments:
      template: "{{ 'monthly-report' if input.days > 14 else 'weekly-report' }}"
      title: "{{ steps.template.title }}{% if steps.commits %} {{ steps.commits.since }} – {{ steps.commits.until }}{% endif %}"
      guidance: "{{ steps.template.guidance }}"
      sections: >-
        {{ [steps.figures_part, steps.changes_part, steps.closed_part, steps.open_part, steps.previous_part, steps.notes_part]
        | select | map(attribute='markdown') | list }}
      appendix: "{{ steps.unread_part.markdown if steps.unread_part else none }}"
      format: "{{ input.format }}"
      language: "{{ input.language }}"
answer: "{{ steps.file.text }}"
result:
  path: "{{ steps.file.path }}"
  text: "{{ steps.file.text }}"
  figures: "{{ (steps.commits.figures if steps.commits else []) + (steps.closed.figures if steps.closed else []) }}"
