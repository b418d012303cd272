# The question for a reply's causal source, model-written. Labeller and baselines share it.
template: |
  Earlier posts:
  {candidates}

  Reply: {text}

  Which of the earlier posts is the reply's sentiment mainly a response to? Answer with its number.
