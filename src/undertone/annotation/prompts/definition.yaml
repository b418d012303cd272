# Labels a post by the user's one-line definition. Model-written. An entailment model reads the
# premise, and its hypothesis is the definition.
alone:
  template: |
    Post: {text}

    Is this statement true of the post? {definition} Answer yes or no.
  premise: "{text}"
after_parent:
  template: |
    Earlier post: {parent}

    Post: {text}

    Is this statement true of the last post? {definition} Answer yes or no.
  premise: "{text}\n\n(Context: {parent})"
# For classes and ratings, {definition} lists the statements, each after its letter or level.
earlier: "Earlier post: {parent}\n\n"
classes: |
  {earlier}Post: {text}

  Which statement fits this post best?
  {definition}

  Answer with one letter.
rating: |
  {earlier}Post: {text}

  Rate this post from {low} to {high}.
  {definition}

  Answer with one digit.
# A small model is asked only about the highest level, and its probability of yes is rescaled.
highest: |
  {earlier}Post: {text}

  Is this statement true of this post? {statement} Answer yes or no.
