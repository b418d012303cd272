# Show the labelled training items that are most like the item. Model-written.
family: retrieval
answer: |
  {nearest}

  {baseline}
