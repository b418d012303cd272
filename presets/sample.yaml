# The bundled, model-written sample and the smallest models that work: a few minutes on 2 cores.
sample_data: true
verify_corpora: false
bootstrap_draws: 500
parallel_models: 2

empathy:
  models: [smollm2-135m]
  judges: [flan-t5-base]
  surface_encoders: [minilm]
  items_per_level: 30
  shuffles: 20
  prompts: {emotional: 6, neutral: 6}
  steering: {alphas: [-8, 0, 4, 8], max_new_tokens: 20}

stance:
  rater: flan-t5-small
  predictors: [flan-t5-small]
  items_per_corpus: 48

threads:
  events:
    train: [bridge-closure, museum-theft, water-warning]
    validation: [stadium-blackout]
    test: [ferry-stranded]
  splits: {in_domain: false}
  labeller: {teacher: flan-t5-base, teacher_posts: 70}
  encoder: minilm-l12
  seeds: 2
  training: {threads_per_batch: 6}
