# The prompted baselines, model-written. A prompt is a context and then a question.
contexts:
  post: |
    Reply: {text}
  parent: |
    Parent post: {parent}
    Reply: {text}
  ancestors: &ancestors |
    The conversation so far: {summary}
    Parent post: {parent}
    Reply: {text}
  unrelated: *ancestors  # a control, which is filled from another thread
summary: |
  {conversation}

  Sum up this conversation and its mood in one sentence.
questions:
  sentiment: Is the sentiment of the reply negative, neutral or positive?
  shift: From the parent post to the reply, does sentiment go down, stay the same or go up? Answer down, same or up.
