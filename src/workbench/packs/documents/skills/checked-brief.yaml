name: checked-brief
description: >-
  Draft a brief (简报) on a topic, check each of its claims against the sources (核查, 核对), and lay it out. Give your
  own draft to have that checked. Not for a weekly or monthly report.
examples: [Write a fact-checked brief on checkout latency, Draft and verify a briefing about refunds, 写一份关于退款的简报并核查]
input:
  type: object
  properties:
    topic: {type: string, minLength: 1, description: "What it is about (主题), as keywords."}
    draft: {type: string, description: "Your own Markdown, in place of a new draft."}
    format: {type: string, enum: [markdown, html, docx], default: markdown, description: "markdown (md), html (网页), docx (Word)"}
    language: {type: string, default: en, examples: [en, zh], description: "Headings come in en and zh. A model translates the text too, into any language."}
  required: [topic]
tools: [load_template, search_documents, search_tickets, build_section, render_document]
calls_per_turn: 1
steps:
  - id: template
    tool: load_template
    arguments: {name: brief, language: "{{ input.language }}"}
  - id: notes
    tool: search_documents
    arguments: {query: "{{ input.topic }}", limit: 12}
  - id: tickets
    tool: search_tickets
    arguments: {query: "{{ input.topic }}"}
    required: false
  - id: points_part
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.points }}"
      items: "{{ steps.notes.passages }}"
      language: "{{ input.language }}"
  - id: tickets_part
    when: steps.tickets and steps.tickets.count
    tool: build_section
    arguments:
      title: "{{ steps.template.headings.tickets }}"
      items: "{{ steps.tickets.tickets }}"
      language: "{{ input.language }}"
  - id: drafted
    when: has_model and input.draft is undefined
    model:
      role: You draft a short brief from the sources that you are given, and from nothing else.
      prompt: |
        {{ steps.template.guidance }}
        Write about "{{ input.topic }}" in the language "{{ input.language }}", in Markdown with no title.

        {{ steps.points_part.markdown }}

        {{ steps.tickets_part.markdown if steps.tickets_part else '' }}
      output: {type: object, properties: {markdown: {type: string}}, required: [markdown]}
  - id: checked
    when: has_model
    model:
      role: >-
        You check another writer's draft. Hold each claim against the sources, and search when they do not settle it.
        Correct what a source contradicts, remove what has none, and list each such claim. Change nothing else.
      prompt: |
        The draft:
        {{ steps.drafted.markdown if steps.drafted else input.draft }}

        The sources:
        {{ steps.points_part.markdown }}

        {{ steps.tickets_part.markdown if steps.tickets_part else '' }}
      tools: [search_documents, search_tickets]
      output:
        type: object
        properties:
          markdown: {type: string, description: "The corrected draft, with its citations."}
          problems: {type: array, items: {type: string}}
        required: [markdown, problems]
  - id: file
    tool: render_document
    arguments:
      template: brief
      title: "{{ steps.template.title }}: {{ input.topic }}"
      sections: >-
        {{ [steps.checked.markdown] if steps.checked else [input.draft] if input.draft is defined
        else [steps.points_part, steps.tickets_part] | select | map(attribute='markdown') | list }}
      format: "{{ input.format }}"
      language: "{{ input.language }}"
result:
  path: "{{ steps.file.document.path }}"
  problems: "{{ steps.checked.problems if steps.checked else [] }}"
  skipped: "{{ steps.notes.skipped }}"
answer: "{{ steps.file.document.text }}"
review_when: steps.checked and steps.checked.problems
