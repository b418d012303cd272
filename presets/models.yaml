# The catalogue. Add your own entries in config.yaml; docs/models.md and docs/hosted.md list the fields.
providers:
  openai:
    base_url: https://api.openai.com/v1
    key_variable: OPENAI_API_KEY
    concurrency: 16
    accepts: [max_completion_tokens, temperature, json_schema]
  anthropic:
    protocol: anthropic
    base_url: https://api.anthropic.com
    key_variable: ANTHROPIC_API_KEY
    concurrency: 8
    accepts: [json_schema]
  deepseek:
    base_url: https://api.deepseek.com
    key_variable: DEEPSEEK_API_KEY
    concurrency: 16
    accepts: [temperature, json_object]
  moonshot:
    base_url: https://api.moonshot.ai/v1
    key_variable: MOONSHOT_API_KEY
    concurrency: 4
    accepts: [max_completion_tokens, json_object]  # its temperature is fixed
  vllm:
    base_url: http://127.0.0.1:8000/v1
    concurrency: 32
    accepts: [temperature, json_schema, logprobs]
  llama-server:  # llama.cpp's
    base_url: http://127.0.0.1:8080/v1
    concurrency: 4
    accepts: [temperature, json_schema, logprobs]
  ollama:
    base_url: http://127.0.0.1:11434/v1
    concurrency: 2
    accepts: [temperature, json_schema]

models:
  smollm2-135m: {id: HuggingFaceTB/SmolLM2-135M-Instruct, billions: 0.135, rates_by: yes_no, token_overhead: 30,
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac}
  smollm2-360m: {id: HuggingFaceTB/SmolLM2-360M-Instruct, billions: 0.36, rates_by: yes_no, token_overhead: 30,
    revision: a10cc1512eabd3dde888204e902eca88bddb4951}
  smollm2-1.7b: {id: HuggingFaceTB/SmolLM2-1.7B-Instruct, billions: 1.7, rates_by: yes_no, token_overhead: 30,
    revision: 31b70e2e869a7173562077fd711b654946d38674}
  flan-t5-small: {id: google/flan-t5-small, billions: 0.08, rates_by: yes_no, encoder_decoder: true,
    revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab}
  flan-t5-base: {id: google/flan-t5-base, billions: 0.25, rates_by: yes_no, encoder_decoder: true,
    revision: 7bcac572ce56db69c1ea7c8af255c5d7c9672fc2}
  flan-t5-large: {id: google/flan-t5-large, billions: 0.78, rates_by: yes_no, encoder_decoder: true,
    revision: 0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a}
  deberta-v3-base-nli: {id: MoritzLaurer/deberta-v3-base-zeroshot-v2.0, billions: 0.18, entailment: true,
    revision: 8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8}
  deberta-v3-large-nli: {id: MoritzLaurer/deberta-v3-large-zeroshot-v2.0, billions: 0.44, entailment: true,
    revision: cf44676c28ba7312e5c5f8f8d2c22b3e0c9cdae2}
  multilingual-nli: {id: MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7, billions: 0.28, entailment: true,
    revision: b5113eb38ab63efdd7f280f8c144ea8b13f978ce}
  minilm: {id: sentence-transformers/all-MiniLM-L6-v2, billions: 0.023, task: embedding,
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41}
  minilm-l12: {id: sentence-transformers/all-MiniLM-L12-v2, billions: 0.033, task: embedding,
    revision: a50ef00143b4d5391434df20ae11632588ac25be}
  mpnet: {id: sentence-transformers/all-mpnet-base-v2, billions: 0.11, task: embedding,
    revision: e8c3b32edf5434bc2275fc9bab85f82640a19130}
  roberta-base: {id: FacebookAI/roberta-base, billions: 0.125, task: embedding,
    revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b}
  deberta-base: {id: microsoft/deberta-base, billions: 0.14, task: embedding}
  sst-2: {id: distilbert/distilbert-base-uncased-finetuned-sst-2-english, billions: 0.067, task: classification,
    revision: 714eb0fa89d2f80546fda750413ed43d93601a13}
  qwen2.5-7b: {id: Qwen/Qwen2.5-7B-Instruct, billions: 7.6}
  llama-3-8b: {id: meta-llama/Meta-Llama-3-8B-Instruct, billions: 8, gated: true}
  llama-3.1-8b: {id: meta-llama/Llama-3.1-8B-Instruct, billions: 8, gated: true}
  gemma-2-9b: {id: google/gemma-2-9b-it, billions: 9.2, gated: true}
  mistral-7b: {id: mistralai/Mistral-7B-Instruct-v0.3, billions: 7.2}
  phi-4: {id: microsoft/phi-4, billions: 14.7}

  # Prices are US dollars for a million tokens, before any discount. Thinking is turned off where a
  # model does it unasked: it is billed, and would use up the cap on an answer.
  gpt-3.5-turbo:
    id: gpt-3.5-turbo
    provider: openai
    accepts: [max_completion_tokens, temperature, json_object]
    price: {input: 0.5, output: 1.5, date: 2026-12-25}
    retires: 2026-10-23
  gpt-4o:
    id: gpt-4o
    provider: openai
    accepts: [max_completion_tokens, temperature, json_schema, logprobs]
    price: {input: 2.5, output: 10, date: 2026-12-25}
    retires: 2027-01-14
    successor: gpt-6-luna
  gpt-4o-mini:
    id: gpt-4o-mini
    provider: openai
    accepts: [max_completion_tokens, temperature, json_schema, logprobs]
    price: {input: 0.15, output: 0.6, date: 2026-12-25}
    retires: 2027-01-14
    successor: gpt-6-luna
  gpt-6-luna:
    id: gpt-6-luna
    provider: openai
    parameters: {reasoning_effort: none}  # only then does it take a temperature
    price: {input: 0.1, output: 0.5, date: 2026-12-25}
  deepseek-v3:
    id: deepseek-chat
    provider: deepseek
    price: {input: 0.28, output: 0.42, date: 2026-12-25}
    retires: 2026-07-24
    successor: deepseek-flash
  deepseek-flash:
    id: deepseek-flash
    provider: deepseek
    parameters: {thinking: {type: disabled}}
    price: {input: 0.3, output: 1.2, date: 2026-12-25}  # at peak hours
  moonshot-v1-128k:
    id: moonshot-v1-128k
    provider: moonshot
    parameters: {temperature: 1}  # as the empathy paper ran it
    price: {input: 2, output: 5, date: 2026-12-25}
    retires: 2026-08-31
    successor: kimi-k2.6
  kimi-k2.6:
    id: kimi-k2.6
    provider: moonshot
    parameters: {thinking: {type: disabled}}
    price: {input: 0.95, output: 4, date: 2026-12-25}
  claude-haiku-4-5:
    id: claude-haiku-4-5
    provider: anthropic
    price: {input: 1, output: 5, date: 2026-12-25}
    successor: claude-haiku-5-5
  claude-haiku-5-5:
    id: claude-haiku-5-5
    provider: anthropic
    parameters: {thinking: {type: disabled}}
    price: {input: 0.1, output: 0.5, date: 2026-12-25}
    token_scale: 1.3
