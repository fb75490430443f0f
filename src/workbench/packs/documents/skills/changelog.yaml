name: changelog
description: >-
  Write a changelog (变更日志, 更新日志) with every commit of the last days, or of a range of tags or dates, grouped by
  kind. Not for release notes, which are for users and name known issues.
examples: [Write the changelog, Make a changelog for the last 14 days, 生成变更日志, 整理最近 10 天的更新日志]
input:
  type: object
  properties:
    module: {type: string, description: "Only this module (模块) of the repository."}
    days: {type: integer, minimum: 1, maximum: 30, default: 7, description: "How many days back (最近几天)."}
    since: {type: string, examples: [v1.2.0], description: "A tag, commit or date, in place of days."}
    until: {type: string, examples: [v1.3.0], description: "A tag, commit or date."}
    format: {type: string, enum: [markdown, html, docx], default: markdown, description: "markdown (md), html (网页), docx (Word)"}
    language: {type: string, default: en, examples: [en, zh], description: "Headings come in en and zh. A model translates the text too, into any language."}
tools: [load_template, recent_changes, search_archive, build_section, render_document]
calls_per_turn: 1
steps:
  - id: template
    tool: load_template
    arguments: {name: changelog, language: "{{ input.language }}"}
  - id: recent
    when: input.since is undefined and input.until is undefined
    tool: recent_changes
    arguments: {days: "{{ input.days }}", module: "{{ input.module | default(none) }}"}
  - id: ranged
    when: input.since is defined or input.until is defined
    tool: search_archive
    arguments:
      since: "{{ input.since | default(none) }}"
      until: "{{ input.until | default(none) }}"
      module: "{{ input.module | default(none) }}"
      limit: 1000
  - id: changes_part
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.changes }}"
      items: "{{ (steps.recent or steps.ranged).changes }}"
      style: semantic
      language: "{{ input.language }}"
  - id: file
    skill: finish-document
    arguments:
      template: changelog
      title: "{{ steps.template.title }} {{ (steps.recent or steps.ranged).since or '' }} – {{ (steps.recent or steps.ranged).until or 'HEAD' }}"
      guidance: "{{ steps.template.guidance }}"
      sections: >-
        {{ [steps.changes_part]
        | select | map(attribute='markdown') | list }}
      format: "{{ input.format }}"
      language: "{{ input.language }}"
answer: "{{ steps.file.text }}"
result:
  path: "{{ steps.file.path }}"
  text: "{{ steps.file.text }}"
  changes: "{{ (steps.recent or steps.ranged).changes }}"
# Past the limit of commits, the changelog is not whole.
review_when: (steps.recent or steps.ranged).truncated
