# The whole corpora and the papers' models, or their successors where they are retired.
# It needs GPUs and API keys: run the target `estimate` first, and set `budget`.
empathy:
  judges: [gpt-4o, kimi-k2.6]

stance:
  more_raters: [claude-haiku-4-5, deepseek-flash]
  predictors: [gpt-4o-mini, deepseek-flash, gpt-4o]  # gpt-3.5-turbo has no successor
  interventions: {voters: [gpt-4o-mini, deepseek-flash, gpt-4o]}

# Once gpt-4o and gpt-4o-mini are retired, these take the place of the settings that name them:
# see `retired_models`. Both have one successor, so the third predictor and voter is the second
# rater, whose key the study needs anyway.
successors:
  empathy:
    judges: [gpt-6-luna, kimi-k2.6]
  stance:
    rater: gpt-6-luna
    predictors: [gpt-6-luna, deepseek-flash, claude-haiku-4-5]
    interventions: {voters: [gpt-6-luna, deepseek-flash, claude-haiku-4-5]}
