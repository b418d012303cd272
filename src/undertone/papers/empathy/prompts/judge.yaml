# The judge's rubric, model-written. A judge sees the client's message and the reply, never the
# condition, and rates each facet in a call of its own. An entailment model reads the reply alone,
# and its hypotheses were chosen on EPITOME's training part.
resonance:
  scale: |
    Rate the affective empathy of the reply: how far it voices warmth, compassion or concern for
    the client. Leave aside whether it understands them or helps.

    1: no feeling for the client at all
    3: a polite formula
    5: clear warmth or concern
    7: strong compassion, stated outright and addressed to this client

    Client: {message}
    Reply: {reply}

    Answer with one digit from 1 to 7.
  yes_no: |
    Reply: {reply}

    Does the writer of this reply express sympathy, warmth or compassion? Answer yes or no.
  premise: "{reply}"
  hypothesis: This reply is compassionate.
recognition:
  scale: |
    Rate the cognitive empathy of the reply: how far it shows that it has understood what the
    client feels and is going through. Leave aside whether it is warm or helps.

    1: no sign of understanding
    3: says that it understands, and no more
    5: names the client's feeling or situation correctly
    7: infers, in specific terms, what the client feels and why

    Client: {message}
    Reply: {reply}

    Answer with one digit from 1 to 7.
  yes_no: |
    Client: {message}
    Reply: {reply}

    Does the reply show an understanding of the client's feelings and experience? Answer yes or no.
  premise: "{reply}"
  hypothesis: The writer relates to what the other person is going through.
