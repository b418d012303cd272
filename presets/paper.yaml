# The whole corpora and the papers' models, or their successors where they are retired.
# It needs GPUs and API keys: run the target `estimate` first, and set `budget`.
empathy:
  judges: [gpt-4o, kimi-k2.6]

stance:
  more_raters: [claude-haiku-4-5, deepseek-flash]
  predictors: [gpt-4o-mini, deepseek-flash, gpt-4o]  # gpt-3.5-turbo has no successor
  interventions: {voters: [gpt-4o-mini, deepseek-flash, gpt-4o]}
