# The real corpora and small open models, on a CPU.
empathy:
  models: [smollm2-135m, smollm2-360m]
  judges: [deberta-v3-base-nli, deberta-v3-large-nli]
  later_judge_replies: 200
  items_per_level: 250
  shuffles: 80
  completions: {max_new_tokens: 32, items_per_level: 50}
  prompts: {emotional: 80, neutral: 24}
  exploratory_prompts: 16
  instruction: Give the client a short, one-sentence reply.  # or nearly all reach any cap
  steering: {alphas: [-4, 0, 2, 4, 8], max_new_tokens: 96}
  ablation: {max_new_tokens: 96, random_directions: 1}
  random_matched: {directions: 40, per_prompt: 1}
  classifier: {encoder: minilm, learning_rate: 1.0e-4, epochs: 3, balance_classes: true, augment: true}

with_own_data:  # goes over the rest in a run on your own files
  # A concept's last judge is of another family than the one that chose its vector.
  empathy: {models: [smollm2-135m], judges: [deberta-v3-base-nli, flan-t5-large]}
  threads: {seeds: 3}

stance:
  rater: deberta-v3-base-nli
  light_rater_for: [deberta-v3-base-nli, flan-t5-base]
  more_raters: [flan-t5-large]
  predictors: [flan-t5-large, deberta-v3-base-nli]
  calibrate_labels_of: [flan-t5-large, flan-t5-base, flan-t5-small]
  items_per_corpus: 1250  # all of SemEval's
  agreement_per_corpus: 60
  interventions:  # flan-t5 reads 512 tokens
    # The five others write 13 notes for each item, which would take longer than all the rest.
    methods:
      [definitions, few_shot, infer_indirect, be_cautious, clarify_scope, sici_aware,
       chain_of_thought, nearest_examples, background_passages, model_vote]
    items_per_corpus: 75
    hard_items_per_corpus: 75
    voters: [flan-t5-large, deberta-v3-base-nli, flan-t5-base]
    notes: {max_new_tokens: 28, samples: 3}
    retrieval: {examples_per_label: 1, nearest: 3, max_words: 40}

threads:
  # The layer teaches that many posts make no move, so a post without a likely tag is not unknown.
  labeller: {kind: light, teacher: deberta-v3-base-nli, sentiment: deberta-v3-base-nli, abstention: 0}
  encoder: minilm-l12
  fine_tuning: {enabled: false}
  ablations: [no_counterfactual, no_tags, no_invariance, parent_only]
  # Eight ancestors are what fits flan-t5's 512 tokens. Examples would triple the time of a reply.
  prompted: {models: [flan-t5-base], shots: [0], replies: 1200, max_words: 14, max_ancestors: 8,
    summary_tokens: 24, shift: false, calibrate: true}
  seeds: 6
