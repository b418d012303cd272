# A language model's questions as a labeller, model-written. Toxicity and sarcasm need no context,
# so that they can be asked of TweetEval's tweets too.
sentiment: |
  {parent}
  Post: {text}

  Is the sentiment of the post negative, neutral or positive? Answer with one word.
# For the light labeller. It is asked of every post on a CPU, where each token counts.
light_sentiment: |
  {text}
  Is this tweet negative, neutral or positive?
light_hypothesis: The author is angry or upset.  # the same, for an entailment model
in_reply_to: "In reply to: {parent}"
tags:
  claim: |
    Tweet: {text}

    Does the tweet report a fact about an event? Answer yes or no.
  denial: |
    Earlier: {parent}
    Tweet: {text}

    Does the tweet deny, dispute or correct something? Answer yes or no.
  evidence: |
    Tweet: {text}

    Does the tweet offer evidence, such as a link, a picture, a quotation or a first-hand account? Answer yes or no.
  authority: |
    Tweet: {text}

    Does the tweet cite police, officials or experts as its source? Answer yes or no.
  toxicity: |
    Tweet: {text}

    Is the tweet insulting, threatening or abusive? Answer yes or no.
  sarcasm: |
    Tweet: {text}

    Is the tweet sarcastic or ironic? Answer yes or no.
  question: |
    Tweet: {text}

    Does the tweet ask for information or confirmation? Answer yes or no.
  derailment: |
    News: {root}
    Reply: {text}

    Is the reply about a different topic from the news? Answer yes or no.
source: |
  Earlier posts:
  {candidates}

  Reply: {text}

  Which of the earlier posts is the reply's sentiment mainly a response to? Answer with its letter.
