# The zero-shot predictor's prompt, model-written.
template: |
  Text: {text}

  What is the author's stance toward "{target}"? Answer with one word: favor, against or none.
# The word that stands for each label in the reply.
answers: {favor: favor, against: against, none: none}
# What an entailment model judges of the text: the better of two wordings on SemEval's training tweets.
hypotheses:
  favor: The author is in favor of {target}.
  against: The author is against {target}.
