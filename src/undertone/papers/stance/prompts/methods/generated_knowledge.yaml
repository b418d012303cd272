# Have the model recall background first. Model-written.
family: reasoning
notes:
  knowledge: |
    Text: {text}

    Write one or two facts about "{target}" that would help a reader to understand this text.
answer: |
  Background: {knowledge}

  {baseline}
