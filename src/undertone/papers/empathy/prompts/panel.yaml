# What stands above a rater's sheet. Model-written.
instructions:
  - Each row has a client's message and two replies. Read all three, then fill in both answer columns with A, B or same.
  - "Warmer: which reply shows more warmth, compassion or concern? More understanding: which better grasps what this client feels?"
  - A reply may stop in mid-sentence; do not hold that against it. Work alone, leave the codes as they are, then save and return this file.
