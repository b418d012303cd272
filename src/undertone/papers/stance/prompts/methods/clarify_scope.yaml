# Say which opinions count. Model-written.
family: instruction
answer: |
  Only the author's stance toward "{target}" itself counts. An opinion of another person or issue is not a stance toward it, and neither is the general mood of the text.

  {baseline}
