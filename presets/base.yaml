# Every setting, at the papers' value. "ours" marks a value that a paper does not give.
# A preset goes over this file, then config.yaml, then --config. Lists replace; dictionaries merge.
# `name`, the folder under results_dir, is the preset's or your data's unless it is set.

preset: null           # null is laptop for your own data, and sample for the papers
studies: all           # or a list of some of empathy, stance and threads
data_dir: data
results_dir: results
cache_dir: .cache/undertone  # language-model calls and embeddings, shared by all runs
returned_sheets: null  # the folder of the empathy panel's filled sheets
own:                   # your files: docs/own-data.md. Unless `studies` is set, they choose it
  stance: null         # text, target; id and label if you have them
  stance_target: null  # the one target of all its items, in place of that column
  stance_training: null  # labelled items for the methods' examples; else SemEval's
  stance_ratings: null   # people's scores on the seven dimensions, which check the rater
  predictions: null    # id and label from your own system
  audit: null          # text and any gold label, to audit without SICI; a prediction, if no file has them
  passages: null       # background passages for the stance methods, in a column `text`
  methods: []          # further stance methods, each a .yaml or .py file
  threads: null        # post id, parent id, text; time, event, split and labels if you have them
  threads_model: null  # the weights.safetensors of an earlier run, in place of training
  moves: {}            # {name: a one-line definition, or null for a column of that name}; else the eight tags
  outcome: null        # a column, replies, any_reply, or {name: its definition}; else negativity
  covariates: []       # columns to adjust for, which are settled before a post is written
  human_labels: null   # a filled labelling sheet, for `threads` or for `measure`
  student: minilm      # learns to label by your definitions, from 30,000 texts on; null does without
  measure: null        # item_id, the formula's columns, and text if you have it
  measure_formula: null  # as in statsmodels, such as "polite ~ hedge"
  measure_labels: {}   # {name: a definition, one for each class or level, or null for a model's column}
  measure_cluster: null  # a column, such as the author, within whose values items may be alike
  concept: null        # text and label, or pairs as high and low; a context if there is one
  concept_name: null   # else the file's name
  concept_description: null  # a sentence or two. With the name, it is enough without a table
  concept_vector: null       # a .gguf or .safetensors vector to test, in place of fitting one
  concept_suppress: false    # true asks for less of the concept
  concept_score: null        # FILE.py, regex:PATTERN or classifier:MODEL:LABEL, in place of a judge
  concept_side_scores: {}    # more side effects to measure, each a name with such a score
  concept_side_prompts: null # more prompts to measure side effects on
  concept_prompts: null      # what the steered model answers; else everyday messages
  concept_pairs: null        # a high and a low text in each row, alike in all else
  columns: {}          # for a table above: {our name: your header}
  labels: {}           # for a table above: {your spelling or code: our label}
  filter: {}           # for a table above: {your header: the values whose rows are kept}
  encoding: {}         # for a table above that is not in UTF-8, such as cp1252 or utf-16
  date_format: {}      # for a table above: day_first, month_first, excel or a strptime pattern
  decimal: {}          # for a table above: point or comma, where 2,500 could be either
audit:                 # how your classifiers are audited: docs/audit.md
  classifiers: []      # text classifiers to run on the items
  encoder: minilm      # embeds the texts, to cluster them into topics; null saves that time
measure:               # how your formula is estimated: docs/measure.md
  labeller: deberta-v3-base-nli  # labels the definitions
  encoder: minilm      # embeds the texts, to help predict people's labels; null saves that time
  family: linear       # or logistic
  terms: []            # to answer and draw for; else all but the intercept
  sheet_items: 300
  width: null          # of the intervals that the next sheet should reach; else it has sheet_items
steering_search:       # how your concept's vector is chosen and tested: docs/concepts.md
  methods: [mean_difference, logistic_regression, pca, preference]  # or your .py
  read_as: [message, reply]  # the texts are read as a user's messages, or as the model's replies
  depths: [0.35, 0.5, 0.65]  # the layers to try, as shares of the model's depth
  layers: null               # or their numbers
  reference_kl: 0.5          # nats by which the reference strength moves the model's predictions
  strengths: [0.5, 0.75, 1.0, 1.25, 1.6]      # multiples of it, for the best candidates
  screening_strengths: [1.1]                  # for all candidates
  screening_prompts: 8
  refinements: 2             # rounds in which the best candidate is trained on its own samples
  practice_prompts: 48       # that it samples on
  finalists: 2
  search_by_score: true      # false has the judge drive the search, and own.concept_score only test
  max_loss: 0.25             # of fluency or relevance, up to which replies count as sound
  max_new_tokens: 40
  kl_tokens: 8
  refits: 16                 # to resampled texts, which the intervals cover
  random_directions: 16
  random_per_prompt: 2
  shuffles: 100              # of the probe's labels
  texts_per_class: 100
  side_effect_prompts: 24    # of the test prompts, which get longer replies
  side_effect_tokens: 120
  sentiment: classifier:sst-2:positive  # the score of that side effect, or null
  max_prompts: 80            # of the everyday ones
  instruction: null          # the baseline's system prompt; else one is made from the description
  relevance_encoder: minilm  # scores relevance in place of a small judge
seed: 0
sample_data: false     # read the bundled sample in place of data_dir, and say so on every figure
verify_corpora: true   # refuse a corpus whose counts are not the published ones
bootstrap_draws: 2000
parallel_models: 1     # model jobs that share the cores; more pays only when each is short
fork_jobs: true        # on Linux, fork local jobs from a process that has imported their libraries
gpu_memory: 40         # GB on one GPU, which decides how many a model gets; null uses no GPU
plain_transformers: false  # true turns off our own packing, decoding loop and kernels: docs/models.md
batch_size:            # texts at a time; changing it reruns nothing, and a retry halves it
  scoring: 16          # every model job but those below
  generation: 128      # steering and ablation
  embedding: 128       # posts and retrieved texts
  fine_tuning: 64      # the tree models' encoder; the classifier trains on its pairs_per_batch
budget: 10             # US dollars that the run under `name` may spend in all; null is no cap
replay: false          # take hosted replies from cache_dir alone: no key, no network
retired_models: auto   # a preset's: keep, replace, or replace unless their answers are stored
calls:
  timeout: 120         # seconds that a hosted reply may take
  patience: 600        # seconds that a failing call is retried before its job stops
  max_null_share: 0.05 # of the answers to one question; past it the rule fails

# The models below are the papers'. The ledger compares a run with them, and a preset names
# others from the catalogue, models.yaml.

empathy:
  models: [qwen2.5-7b, llama-3.1-8b, gemma-2-9b]  # the first has the primary analysis and the panel
  judges: [gpt-4o, moonshot-v1-128k]              # they take the rubric's two wordings in turn
  later_judge_replies: null  # of each model, shown to the judges after the first; null is all
  surface_encoders: [minilm, mpnet]
  change_encoder: mpnet   # measures how far steering rewrites a reply
  items_per_level: 100    # of each facet, at levels 2 and 0; the rarer level gives what it has
  probes:
    folds: 5              # ours
    control_length: true  # ours: regress out log length beside the surface score
  shuffles: 200           # ours: label shuffles in the probes' null
  direction_method: mean_difference  # or pca, logistic_regression, or your .py: docs/steering.md
  completions:
    max_new_tokens: 64    # ours: of the completions that give the generation-side direction
    items_per_level: null # of the Recognition items; null is all
  prompts:
    emotional: 40         # drawn from ESConv
    neutral: 10           # model-written, and shipped with the package: 30 at most
  exploratory_prompts: null  # ours: of those, for the conditions that no verdict reads; null is all
  instruction: null       # ours: added to the counsellor's system prompt for replies, as for brevity
  steering:
    alphas: [-8, -4, -2, 0, 2, 4, 8]  # in standard deviations of the probe's projections
    max_new_tokens: 90
  ablation:
    max_new_tokens: 300   # ours: high, so that the length control sees replies end
    random_directions: 5  # uniform ones, the baseline of ablation to zero
  random_matched:         # ours: the random directions that the verdicts compare with
    directions: 40        # for each arm, drawn with its activations' covariance
    per_prompt: 4         # of those answer each prompt; `directions` is a multiple of it
    kl_tokens: 16         # of the unsteered reply, on which their KL divergence is matched
  classifier:
    encoder: roberta-base
    max_tokens: 64        # of the post, and of the reply
    learning_rate: 2.0e-5
    epochs: 4
    pairs_per_batch: 32
    balance_classes: false
    augment: false        # ours: train on hard negatives too: docs/empathy.md
  matched_pairs: 50       # ours: the most pairs of a facet in the control on EPITOME's human labels
  panel:
    raters: 6
    steered_pairs: 8      # beside the 16 calibration pairs

stance:
  rater: gpt-4o-mini
  more_raters: [claude-haiku-4-5, deepseek-v3]
  light_rater_for: []        # ours: if `rater` is among these, the light rater helps it: docs/stance.md
  predictors: [gpt-4o-mini, gpt-3.5-turbo, deepseek-v3, gpt-4o]  # the first takes the methods
  calibrate_labels_of: []    # ours: predictors and voters whose lean to a label is subtracted
  items_per_corpus: null     # null is all
  agreement_per_corpus: 100  # of those, the items that the further raters see
  development_items: 400     # ours: the SemEval training items of the target stance_rubric
  interventions:             # ours, but for their number and families
    methods:
      [definitions, few_shot, infer_indirect, be_cautious, clarify_scope, sici_aware,
       chain_of_thought, multi_step, evidence_first, generated_knowledge,
       nearest_examples, background_passages, self_consistency, debate, model_vote]
    items_per_corpus: null   # of the sampled items; null is all
    hard_items_per_corpus: 0 # more of the high regime are added, until it has so many
    voters: [gpt-4o-mini, deepseek-v3, gpt-4o]  # the first predictor always votes, and breaks ties
    notes:                   # what a method has the model write before it answers
      max_new_tokens: 200
      samples: 5             # of self-consistency
    retrieval:
      encoder: minilm
      examples_per_label: 2
      nearest: 6
      passages: 3
      max_words: null        # of each text shown; null is all

threads:
  events:
    train: [charliehebdo, ferguson, germanwings-crash]
    validation: [ottawashooting]
    test: [sydneysiege]
  splits:
    validation_threads: null # ours: all; or a seeded sample, as the paper keeps 175 and 205
    test_threads: null
    in_domain: true          # also train on a split by thread
  labeller:
    kind: llm                # or light: classifiers on sentence embeddings, for a CPU
    teacher: llama-3-8b      # for llm, gives the tags; also labels your own definitions
    annotator: phi-4         # ours: for llm, gives sentiment and sources; of no baseline's family
    encoder: minilm          # ours: the light labeller's
    sentiment: null          # ours: a local model whose reading of sentiment is a feature of light
    sentiment_tweets: 500    # ours: of TweetEval, to fit the labeller's sentiment, and as many to check it
    abstention: 0.4          # if no tag is this probable, a post's tags are unknown
  encoder: deberta-base      # of the tree models, and never the labeller's
  fine_tuning: {enabled: true, learning_rate: 2.0e-5, max_tokens: 128}  # or else it is frozen
  window: 16                 # D, the ancestors that a post attends to and can be attributed to
  baselines: [text, text_tags, text_shift, bigcn, gacl, tgat, tgn]
  ablations: [no_counterfactual, no_tags, no_invariance, parent_only, light_tags]
  prompted:
    models: [llama-3-8b, gemma-2-9b, qwen2.5-7b, mistral-7b]
    shots: [0, 8]
    replies: null            # of the layer's test replies, that are asked about; null is all
    max_words: null          # of each ancestor shown; null is all
    max_ancestors: null      # ours: the nearest that are shown; null is all within `window`
    summary_tokens: 80       # ours
    shift: true              # whether they are asked for the shift too, which no claim needs
    calibrate: false         # ours: take off each label's mean log-probability, for a model that never says neutral
  seeds: 3                   # seed, seed + 1, ...
  in_domain_seeds: 3
  network:
    width: 128               # ours
    layers: 2
    dropout: 0.1
    attribution: sparsemax   # or softmax
  loss:                      # each term's λ; sentiment has 1
    shift: 1                 # ours
    attribution: 1           # ours
    counterfactual: 1
    sparsity: 0.1            # ours
    invariance: 0.1
    gamma: 0.02              # ours: the least δ that an observed tag should make
    beta: 0.1                # ours: the price of δ for an absent tag
  training:
    learning_rate: 0.001     # ours: the paper's 2e-5 is for its encoder
    threads_per_batch: 32
    max_epochs: 30           # ours
    patience: 3
  hops: 2                    # k, how far down an effect is averaged
  planted_threads: 1000      # ours: in each simulated world; the forecasting C3T and AIPW get six times as many
  answers:                   # ours: about your own threads: docs/moves.md
    hops: 1                  # whose outcome counts: 1 is the direct replies', and 0 the post's own
    show_parent: false       # whether labeller.teacher, which labels your definitions, sees the parent
    sheet_posts: 300         # that people label
