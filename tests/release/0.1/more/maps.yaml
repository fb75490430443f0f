box.get_suggestion_statistics:
  arguments: [{from: days, convert: integer}]
