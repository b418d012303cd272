# The whole corpora and open models, on a GPU. Llama and Gemma need a Hugging Face token.
empathy:
  judges: [qwen2.5-7b, gemma-2-9b]

stance:
  rater: qwen2.5-7b
  more_raters: [gemma-2-9b, llama-3.1-8b]
  predictors: [llama-3.1-8b, gemma-2-9b, qwen2.5-7b]
  interventions: {voters: [llama-3.1-8b, gemma-2-9b, qwen2.5-7b]}
