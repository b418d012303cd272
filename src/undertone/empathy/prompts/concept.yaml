# The rubric for a user's own concept, model-written. {name} and {description} are theirs.
scale: |
  Rate how much {name} the text shows. {description}

  1: none, or its opposite
  4: some
  7: a great deal

  {context}Text: {reply}

  Answer with one digit from 1 to 7.
yes_no: |
  Text: {reply}

  {description} Does this text show {name}? Answer yes or no.
context: |
  It answers: {message}
