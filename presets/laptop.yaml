# The real corpora and small open models, on a CPU.
empathy:
  models: [smollm2-135m]
  judges: [flan-t5-base, smollm2-360m]
  later_judge_replies: 300
  completions: {max_new_tokens: 32}
  steering: {max_new_tokens: 48, random_directions: 2, random_alphas: [-8]}
  ablation: {max_new_tokens: 96}
  classifier: {encoder: minilm, learning_rate: 8.0e-5, epochs: 3, balance_classes: true}

stance:
  rater: flan-t5-base
  predictors: [flan-t5-base, flan-t5-small]
  items_per_corpus: 200

threads:
  labeller: {teacher: flan-t5-base}
  encoder: minilm-l12
