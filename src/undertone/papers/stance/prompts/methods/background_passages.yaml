# Show the unlabelled passages that are most like the item. Model-written.
family: retrieval
answer: |
  Background, by other writers:
  {passages}

  {baseline}
