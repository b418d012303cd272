# Model-written questions for the tags that no public corpus labels. A language model answers
# them for a sample of training posts, and the light labeller learns from its answers.
claim: |
  Tweet: {text}

  Does the tweet report a fact about an event? Answer yes or no.
authority: |
  Tweet: {text}

  Does the tweet cite police, officials or experts as its source? Answer yes or no.
derailment: |
  News: {root}
  Reply: {text}

  Is the reply about a different topic from the news? Answer yes or no.
