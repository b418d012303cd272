# The real corpora and small open models, on a CPU.
empathy:
  models: [smollm2-135m]
  judges: [flan-t5-base]
  steering: {max_new_tokens: 48}

stance:
  rater: flan-t5-base
  predictors: [flan-t5-base, flan-t5-small]
  items_per_corpus: 200

threads:
  labeller: {teacher: flan-t5-base}
  encoder: minilm-l12
