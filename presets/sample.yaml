# The bundled, model-written sample and the smallest models that work: a few minutes on 2 cores.
sample_data: true
verify_corpora: false
bootstrap_draws: 500
parallel_models: 2

steering_search: {methods: [mean_difference], depths: [0.5], strengths: [0.6, 1.0, 1.4], screening_strengths: [1.0],
  screening_prompts: 6, finalists: 1, max_new_tokens: 20, kl_tokens: 4, refits: 3, random_directions: 4,
  random_per_prompt: 1, shuffles: 40, max_prompts: 20, refinements: 1, practice_prompts: 8, side_effect_prompts: 6,
  side_effect_tokens: 24}

empathy:
  models: [smollm2-135m]
  judges: [deberta-v3-base-nli, flan-t5-base]
  later_judge_replies: 24
  surface_encoders: [minilm]
  change_encoder: minilm
  items_per_level: 24
  shuffles: 20
  prompts: {emotional: 14, neutral: 6}
  exploratory_prompts: 3
  completions: {max_new_tokens: 8, items_per_level: 14}
  steering: {alphas: [-4, 0, 4, 8], max_new_tokens: 20}
  ablation: {max_new_tokens: 20, random_directions: 1}
  random_matched: {directions: 20, per_prompt: 1, kl_tokens: 4}
  classifier: {encoder: minilm, learning_rate: 2.0e-4, epochs: 3, pairs_per_batch: 16, balance_classes: true, augment: true}
  matched_pairs: 8
  panel: {raters: 3, steered_pairs: 5}

stance:
  rater: deberta-v3-base-nli
  light_rater_for: [deberta-v3-base-nli]
  more_raters: [flan-t5-base]
  predictors: [flan-t5-small, deberta-v3-base-nli]
  agreement_per_corpus: 8
  interventions:
    items_per_corpus: 12
    voters: [flan-t5-small, deberta-v3-base-nli, smollm2-135m]
    notes: {max_new_tokens: 10, samples: 3}
    retrieval: {examples_per_label: 1, nearest: 3}

threads:
  events:
    train: [bridge-closure, museum-theft, water-warning]
    validation: [stadium-blackout]
    test: [ferry-stranded]
  splits: {in_domain: false}
  labeller: {kind: light, teacher: deberta-v3-base-nli, abstention: 0}
  encoder: minilm-l12
  fine_tuning: {enabled: false}
  baselines: [text, bigcn, tgn]
  ablations: [no_tags, parent_only]
  prompted: {models: [flan-t5-small], shots: [0], replies: 40, max_words: 14, summary_tokens: 8, calibrate: true}
  seeds: 1
  planted_threads: 200
  training: {threads_per_batch: 6}
