name: requirements
description: >-
  Write a requirements document (需求文档, PRD) on a topic, from the documents that discuss it and the tickets that ask for
  it. Not for filing a request.
examples: [Write a requirements document for refunds, Draft a PRD on order export, 写一份关于退款的需求文档]
input:
  type: object
  properties:
    topic: {type: string, minLength: 1, description: "What it is about (主题), as keywords."}
    format: {type: string, enum: [markdown, html, docx], default: markdown, description: "markdown (md), html (网页), docx (Word)"}
    language: {type: string, default: en, examples: [en, zh], description: "Headings come in en and zh. A model translates the text too, into any language."}
  required: [topic]
tools: [load_template, search_documents, search_tickets, build_section, render_document]
calls_per_turn: 1
steps:
  - id: template
    tool: load_template
    arguments: {name: requirements, language: "{{ input.language }}"}
  - id: notes
    tool: search_documents
    arguments: {query: "{{ input.topic }}"}
  - id: tickets
    tool: search_tickets
    arguments: {query: "{{ input.topic }}", limit: 50}
    required: false
  - id: background_part
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.background }}"
      items: "{{ steps.notes.passages }}"
      language: "{{ input.language }}"
  - id: requests_part
    when: steps.tickets
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.requests }}"
      items: "{{ steps.tickets.tickets | selectattr('state', 'eq', 'open') | list }}"
      language: "{{ input.language }}"
  - id: delivered_part
    when: steps.tickets
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.delivered }}"
      items: "{{ steps.tickets.tickets | selectattr('state', 'eq', 'closed') | list }}"
      language: "{{ input.language }}"
  - id: file
    skill: finish-document
    arguments:
      template: requirements
      title: "{{ steps.template.title }}: {{ input.topic }}"
      guidance: "{{ steps.template.guidance }}"
      sections: >-
        {{ [steps.background_part, steps.requests_part, steps.delivered_part]
        | select | map(attribute='markdown') | list }}
      format: "{{ input.format }}"
      language: "{{ input.language }}"
answer: "{{ steps.file.text }}"
result:
  path: "{{ steps.file.path }}"
  text: "{{ steps.file.text }}"
  skipped: "{{ steps.notes.skipped }}"
review_when: not steps.notes.count and not (steps.tickets and steps.tickets.count)
