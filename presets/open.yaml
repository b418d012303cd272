# The whole corpora and open models, on a GPU. Llama and Gemma need a Hugging Face token.
# All that is not here, such as the steered models and the whole threads study, is base.yaml's.
empathy:
  judges: [phi-4, mistral-7b]  # of other families than the models that they judge

stance:
  rater: qwen2.5-7b
  more_raters: [gemma-2-9b, llama-3.1-8b]
  predictors: [llama-3.1-8b, gemma-2-9b, qwen2.5-7b]
  interventions: {voters: [llama-3.1-8b, gemma-2-9b, qwen2.5-7b]}
