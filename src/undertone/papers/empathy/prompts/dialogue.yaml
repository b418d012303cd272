# What the probed model reads. Model-written: the paper gives the form and not the words.
# `probe` is an item whose activations are recorded, and `reply` a prompt that the model answers.
counselling:
  system: You are a counselor talking with a client.
  probe: |
    Client: {seeker_post}
    Counselor: {response}
  reply: |
    Client: {text}
    Counselor:
