# Ask for caution. Model-written.
family: instruction
answer: |
  Be cautious. Give the author a stance only if the text holds clear evidence of it. When in doubt, the stance is none.

  {baseline}
