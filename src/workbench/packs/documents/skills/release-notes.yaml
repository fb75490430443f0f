name: release-notes
description: >-
  Write the release notes (发布说明, 版本说明) of a version: what its commits bring since the tag before, and the known
  issues. Not for a changelog of the last few days.
examples: [Write the release notes for v1.3.0, Draft the announcement notes of the latest release, 写一下 v1.3.0 的发布说明]
input:
  type: object
  properties:
    version: {type: string, default: latest-tag, examples: [v1.3.0, "2.0.1"], description: "The release's tag (版本)."}
    since: {type: string, default: previous-tag, description: "The tag of the release before."}
    format: {type: string, enum: [markdown, html, docx], default: markdown, description: "markdown (md), html (网页), docx (Word)"}
    language: {type: string, default: en, examples: [en, zh], description: "Headings come in en and zh. A model translates the text too, into any language."}
tools: [load_template, search_archive, search_tickets, build_section, render_document]
calls_per_turn: 1
steps:
  - id: template
    tool: load_template
    arguments: {name: release-notes, language: "{{ input.language }}"}
  - id: commits
    tool: search_archive
    arguments: {since: "{{ input.since }}", until: "{{ input.version }}", limit: 1000}
  - id: open
    tool: search_tickets
    arguments: {state: open, limit: 50}
    required: false
  - id: changes_part
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.changes }}"
      items: "{{ steps.commits.changes | rejectattr('category', 'eq', 'maintenance') | list }}"
      style: semantic
      language: "{{ input.language }}"
  - id: open_part
    when: steps.open
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.open }}"
      items: "{{ steps.open.tickets }}"
      language: "{{ input.language }}"
  - id: file
    skill: finish-document
    arguments:
      template: release-notes
      title: "{{ steps.template.title }} {{ steps.commits.until }}"
      guidance: "{{ steps.template.guidance }}"
      sections: >-
        {{ [steps.changes_part, steps.open_part]
        | select | map(attribute='markdown') | list }}
      format: "{{ input.format }}"
      language: "{{ input.language }}"
answer: "{{ steps.file.text }}"
result:
  path: "{{ steps.file.path }}"
  text: "{{ steps.file.text }}"
  changes: "{{ steps.commits.changes }}"
review_when: steps.commits.truncated
