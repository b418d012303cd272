# The rater's rubric, model-written: the paper's is not public. Each dimension runs from 0 (no
# burden) to 4 and is asked in a call of its own. No question asks for the stance.
# Each yes_no question and each hypothesis was chosen among a few wordings on SemEval's training tweets.
visibility:
  low: 0
  high: 4
  scale: |
    How hard is it to find the target in the text?
    0: the target is named
    1: a short form, a close variant or a hashtag names it
    2: it appears under another name, or through one of its parts
    3: only people or words that go with it appear
    4: nothing refers to it, and it has to be inferred from a related topic, if at all

    Target: {target}
    Text: {text}

    Answer with one digit from 0 to 4.
  yes_no: |
    Text: {text}

    Does the text mention "{target}"? Answer yes or no.
  yes_means: low
  entailment:
    hypothesis: This text mentions {target}.
scope:
  low: 0
  high: 4
  scale: |
    How far is the text's main subject from the target?
    0: the text is about the target
    1: it is mostly about the target, with an aside or a narrower point
    2: the target shares the text with another subject
    3: the text is mainly about a neighbouring issue
    4: the text is about something else, in which the target plays little or no part

    Target: {target}
    Text: {text}

    Answer with one digit from 0 to 4.
  yes_no: |
    Text: {text}

    Is the text mainly about "{target}"? Answer yes or no.
  yes_means: low
  entailment:
    hypothesis: This text is mainly about {target}.
pragmatics:
  low: 0
  high: 4
  scale: |
    How indirectly does the author put their view?
    0: in plain words
    1: plainly, with a figure of speech or an exaggeration
    2: partly by hints, quotations or rhetorical questions
    3: mostly by irony, metaphor or insinuation
    4: wholly so: a literal reading misleads

    Target: {target}
    Text: {text}

    Answer with one digit from 0 to 4.
  yes_no: |
    Text: {text}

    Does the author state their opinion plainly and literally? Answer yes or no.
  yes_means: low
  entailment:
    hypothesis: This text mocks someone with irony or a rhetorical question.
    yes_means: high
knowledge:
  low: 0
  high: 4
  scale: |
    How much background does a reader need to connect the text with the target?
    0: none, the text is self-contained
    1: everyday knowledge
    2: general knowledge of public affairs or religion
    3: knowledge of a particular, well-known law, event, person or group
    4: knowledge of an obscure one, or of insiders' terms

    Target: {target}
    Text: {text}

    Answer with one digit from 0 to 4.
  yes_no: |
    Text: {text}

    Could a child understand the text without any background knowledge? Answer yes or no.
  yes_means: low
  entailment:
    hypothesis: Understanding this text requires background knowledge.
    yes_means: high
context:
  low: 0
  high: 4
  scale: |
    How much does the text depend on a conversation that is not shown?
    0: it stands alone
    1: it answers something, and says enough of it
    2: it answers or quotes something, and the reader can guess what
    3: an important part cannot be understood without what it answers
    4: it is a reply, quotation or fragment that makes no sense without its context

    Target: {target}
    Text: {text}

    Answer with one digit from 0 to 4.
  yes_no: |
    Text: {text}

    Does the text make sense on its own? Answer yes or no.
  yes_means: low
  entailment:
    hypothesis: This text is a reply to someone.
    yes_means: high
ambiguity:
  low: 0
  high: 4
  scale: |
    How much could careful readers disagree about the author's view of the target? Do not say
    what the view is.
    0: all would agree, be it on a view or on there being none
    1: nearly all would agree
    2: a few would read it otherwise
    3: they would be split
    4: the text is mixed, or says too little to tell

    Target: {target}
    Text: {text}

    Answer with one digit from 0 to 4.
  yes_no: |
    Text: {text}

    Does the author make their opinion of "{target}" clear? Answer yes or no.
  yes_means: low
  entailment:
    hypothesis: The author expresses an opinion about {target}.
polarity_gap:
  low: 0
  high: 4
  scale: |
    How far does the text's tone mislead about the author's view of the target? Do not say what
    the view is.
    0: tone and view match, or there is no view
    1: they mostly match
    2: the tone is aimed partly at something else
    3: the tone mostly points the other way, as in an attack on the target's opponents
    4: they are opposed, as when praise is used to oppose

    Target: {target}
    Text: {text}

    Answer with one digit from 0 to 4.
  yes_no: |
    Text: {text}

    Is the feeling in the text directed at "{target}"? Answer yes or no.
  yes_means: low
  entailment:
    hypothesis: The feeling in this text is directed at {target}.
