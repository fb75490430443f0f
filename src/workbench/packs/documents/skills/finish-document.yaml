name: finish-document
description: >-
  Rewrite or translate (润色, 翻译) Markdown sections that you already have, keeping their citations, and save them as
  a file. With no model they are saved as they are. Not for finding the content.
examples: [Polish these sections and translate them into French, 把这几段润色并翻译成英文]
input:
  type: object
  properties:
    sections: {type: array, items: {type: string}, minItems: 1}
    title: {type: string, default: ""}
    template: {type: string, default: brief}
    guidance: {type: string, default: "", description: "Advice to the writer."}
    appendix: {type: string, default: "", description: "Markdown put at the end, which no model rewrites."}
    format: {type: string, enum: [markdown, html, docx], default: markdown, description: "markdown (md), html (网页), docx (Word)"}
    language: {type: string, default: en, examples: [en, zh], description: "Headings come in en and zh. A model translates the text too, into any language."}
  required: [sections]
tools: [render_document]
calls_per_turn: 1
steps:
  - id: written
    when: has_model
    model:
      role: >-
        You turn a draft of extracts into a document that reads well. Use only the draft, and keep each citation with
        the fact that it supports.
      prompt: |
        {{ input.guidance }}
        Write "{{ input.title }}" in the language "{{ input.language }}", translating where needed.
        Use Markdown with ## headings, and leave out the title.

        The draft:
        {% for section in input.sections %}
        {{ section }}
        {% endfor %}
      output: {type: object, properties: {markdown: {type: string}}, required: [markdown]}
  - id: file
    tool: render_document
    arguments:
      template: "{{ input.template }}"
      title: "{{ input.title }}"
      sections: "{{ ([steps.written.markdown] if steps.written else input.sections) + [input.appendix] }}"
      format: "{{ input.format }}"
      language: "{{ input.language }}"
answer: "{{ steps.file.document.text }}"
result:
  path: "{{ steps.file.document.path }}"
  text: "{{ steps.file.document.text }}"
