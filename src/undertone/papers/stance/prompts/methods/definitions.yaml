# Say what each label means. Model-written.
family: instruction
answer: |
  An author is in favor if they support the target, and against if they oppose it. The stance is none if the text is neutral or gives no way to tell.

  {baseline}
