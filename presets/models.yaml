# The catalogue. Add your own under `models:` in config.yaml; docs/models.md lists the fields.
models:
  smollm2-135m: {id: HuggingFaceTB/SmolLM2-135M-Instruct, rates_by: yes_no}
  smollm2-360m: {id: HuggingFaceTB/SmolLM2-360M-Instruct, rates_by: yes_no}
  flan-t5-small: {id: google/flan-t5-small, rates_by: yes_no}
  flan-t5-base: {id: google/flan-t5-base, rates_by: yes_no}
  minilm: {id: sentence-transformers/all-MiniLM-L6-v2, task: embedding}
  minilm-l12: {id: sentence-transformers/all-MiniLM-L12-v2, task: embedding}
  mpnet: {id: sentence-transformers/all-mpnet-base-v2, task: embedding}
