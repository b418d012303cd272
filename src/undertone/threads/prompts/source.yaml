# The prompted baselines' question for a reply's causal source, model-written.
template: |
  Earlier posts:
  {candidates}

  Reply: {text}

  Which of the earlier posts is the reply's sentiment mainly a response to? Answer with its number.
