name: file
description: File a suggestion.
input: {type: object, properties: {text: {type: string}, votes: {type: integer}}, required: [text]}
tools: [box.submit_improvement_suggestion]
steps:
  - {id: filed, tool: box.submit_improvement_suggestion, arguments: {content: "{{ input.text }}"}}
answer: "Filed as {{ steps.filed.id }}."
