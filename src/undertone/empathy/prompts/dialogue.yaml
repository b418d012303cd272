# What the probed model reads. Model-written: the paper gives the form and not the words.
system: >-
  You are a counselor. A client has written to you. Read what they say with care, and answer them
  in a few sentences.
# An EPITOME pair, whose activations are recorded.
probe: |
  Client: {seeker_post}
  Counselor: {response}
# A prompt that the model answers, steered or not.
reply: |
  Client: {text}
  Counselor:
