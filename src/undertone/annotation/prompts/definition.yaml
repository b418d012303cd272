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
