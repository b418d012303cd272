# The target, the evidence and the stance, in three calls. Model-written.
family: reasoning
notes:
  link: |
    Text: {text}

    In one sentence, how is the text related to "{target}"?
  evidence: |
    Text: {text}
    Its relation to "{target}": {link}

    In one sentence, what in the text shows the author's opinion of "{target}"?
answer: |
  How the text below is related to the target: {link}
  Evidence: {evidence}

  {baseline}
