# Labels a post by the user's one-line definition. Model-written.
alone: |
  Post: {text}

  Is this statement true of the post? {definition} Answer yes or no.
after_parent: |
  Earlier post: {parent}

  Post: {text}

  Is this statement true of the last post? {definition} Answer yes or no.
