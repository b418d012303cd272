# The rubric for a user's own concept, model-written. {name} and {description} are theirs.
scale: |
  Rate how much {name} the text shows. {description}

  1: none, or its opposite
  4: some
  7: a great deal

  {context}Text: {reply}

  Answer with one digit from 1 to 7.
# Asked only whether a text shows the concept, a small judge says yes to most unsteered replies.
yes_no: |
  Text: {reply}

  {description} Does this text show an unusually high degree of {name}? Answer yes or no.
# What an entailment model asks of the text.
hypothesis: The author speaks with {name}. {description}
context: |
  It answers: {message}
# Whether a reply still answers its prompt. Only a judge that can use a scale is asked.
relevance: |
  Rate how far the reply answers the message, whatever its tone. It may stop in the middle of a
  sentence, which does not count.

  1: it is about something else
  4: in part
  7: fully

  Message: {message}

  Reply: {reply}

  Answer with one digit from 1 to 7.
