# Show the same labelled training items before every item. Model-written.
family: instruction
answer: |
  {examples}

  {baseline}
