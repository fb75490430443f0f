name: document-summary
description: >-
  Summarise one document (摘要, 总结一篇文档), such as an old design or post-mortem, citing the lines behind each point.
  Not for a report on a week or a month.
examples: [Summarise archive/outage.md, Give me the key points of notes/design.docx, 总结一下 archive/outage.md 这篇旧文档]
input:
  type: object
  properties:
    path: {type: string, examples: [archive/outage.md, design.docx], description: "The file's path in the folder."}
    format: {type: string, enum: [markdown, html, docx], default: markdown, description: "markdown (md), html (网页), docx (Word)"}
    language: {type: string, default: en, examples: [en, zh], description: "Headings come in en and zh. A model translates the text too, into any language."}
  required: [path]
tools: [load_template, build_section, render_document]
calls_per_turn: 1
steps:
  - id: template
    tool: load_template
    arguments: {name: summary, language: "{{ input.language }}"}
  - id: source
    resource: "doc://summary/{{ input.path | replace('doc://source/', '') if '://' in input.path else input.path | urlencode }}"
  - id: points_part
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.points }}"
      items: "{{ steps.source.passages }}"
      language: "{{ input.language }}"
  - id: file
    skill: finish-document
    arguments:
      template: summary
      title: "{{ steps.template.title }}: {{ steps.source.title }}"
      guidance: "{{ steps.template.guidance }}"
      sections: >-
        {{ [steps.points_part]
        | select | map(attribute='markdown') | list }}
      format: "{{ input.format }}"
      language: "{{ input.language }}"
answer: "{{ steps.file.text }}"
result:
  path: "{{ steps.file.path }}"
  text: "{{ steps.file.text }}"
