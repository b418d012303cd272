# Quote the deciding words before answering. Model-written.
family: reasoning
notes:
  quotation: |
    Text: {text}

    Quote the words that best show what the author thinks of "{target}".
answer: |
  The most telling words in the text below: {quotation}

  {baseline}
