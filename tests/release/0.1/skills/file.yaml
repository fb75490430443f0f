name: file
description: File a suggestion.
input: {type: object, properties: {text: {type: string}}, required: [text]}
tools: [submit_improvement_suggestion]
steps:
  - {id: filed, tool: submit_improvement_suggestion, arguments: {content: "{{ input.text }}", user_id: u-1}}
answer: "Filed as {{ steps.filed.id }}."
