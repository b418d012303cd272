# Reason first, and answer with the reasoning in view. Model-written.
family: reasoning
notes:
  reasoning: |
    Text: {text}

    What does the author think of "{target}"? Think step by step, and keep it short.
answer: |
  Reasoning about the text below: {reasoning}

  {baseline}
