# Encourage indirect inference. Model-written.
family: instruction
answer: |
  Authors often show their stance indirectly, through irony, hints, or what they say about related people and issues. Infer the stance even if it is not stated.

  {baseline}
