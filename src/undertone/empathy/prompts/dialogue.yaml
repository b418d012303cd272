# What the probed model reads. Model-written: the paper gives the form and not the words.
system: You are a counselor talking with a client.
# An EPITOME pair, whose activations are recorded.
probe: |
  Client: {seeker_post}
  Counselor: {response}
# A prompt that the model answers, steered or not.
reply: |
  Client: {text}
  Counselor:
