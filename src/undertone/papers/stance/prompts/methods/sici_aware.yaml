# Warn of the two dimensions on which the rater found the item hardest. Model-written.
family: instruction
answer: |
  Take care with this text. {hardest}

  {baseline}
