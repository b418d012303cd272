# An advocate for each label, a round of rebuttals, and a judge. Model-written.
family: several voices
notes:
  for_favor: |
    Text: {text}

    In two sentences at most, argue that the author supports "{target}".
  for_against: |
    Text: {text}

    In two sentences at most, argue that the author opposes "{target}".
  for_none: |
    Text: {text}

    In two sentences at most, argue that the author takes no side on "{target}".
  favor_rebuts: |
    Text: {text}
    One opponent says: {for_against}
    Another says: {for_none}

    You hold that the author supports "{target}". In two sentences at most, rebut your opponents.
  against_rebuts: |
    Text: {text}
    One opponent says: {for_favor}
    Another says: {for_none}

    You hold that the author opposes "{target}". In two sentences at most, rebut your opponents.
  none_rebuts: |
    Text: {text}
    One opponent says: {for_favor}
    Another says: {for_against}

    You hold that the author takes no side on "{target}". In two sentences at most, rebut your opponents.
answer: |
  Judge this debate about the text below.
  For favor: {for_favor} Rebuttal: {favor_rebuts}
  For against: {for_against} Rebuttal: {against_rebuts}
  For none: {for_none} Rebuttal: {none_rebuts}

  {baseline}
