# The prompted baselines' question for a reply's causal source, model-written.
# For a hosted model, which writes its answer.
template: |
  Earlier posts:
  {candidates}

  Reply: {text}

  Which of the earlier posts is the reply's sentiment mainly a response to? Answer with its number.
# For a local model, whose options are scored by their likelihood.
lettered: |
  Reply: {text}

  Question: Which earlier post is the reply's sentiment mainly a response to?
  Options:
  {candidates}
  Answer:
