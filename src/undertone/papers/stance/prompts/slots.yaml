# How the slots that a method may name are worded, model-written.
examples: &labelled |-
  Text: {text}
  Stance toward "{target}": {answer}
nearest: *labelled
passages: "- {text}"
# A sentence for each dimension. An item is told those of its two highest that reach 1.
easy: Nothing in it stands out as hard.
hardest:
  visibility: The target may not be named.
  scope: The text may be mainly about a neighbouring issue.
  pragmatics: The author may speak through irony, metaphor or hints.
  knowledge: The text may rest on a law, an event or a group that it does not explain.
  context: The text may answer or quote something that is not shown.
  ambiguity: The author's view may be mixed or half stated.
  polarity_gap: The tone may point the other way from the author's view.
