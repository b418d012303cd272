# For `--sdm conda`. The same ranges as pyproject.toml; scripts/job.py finds the library itself.
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - pip
  - pip:
      - accelerate>=1.10,<2
      - anthropic>=2.25,<3
      - entmax>=1.3,<2
      - httpx2>=2,<3
      - huggingface-hub>=1
      - jinja2>=3.1,<4
      - matplotlib>=3.9,<4
      - numpy>=2,<3
      - openai>=3.76,<4
      - pandas>=3,<4
      - pooch>=1.8,<2
      - pyarrow>=20
      - pydantic>=2.11,<3
      - pyyaml>=6,<7
      - safetensors>=0.6
      - scikit-learn>=1.7,<2
      - scipy>=1.15,<2
      - sentence-transformers>=5.2,<7
      - snakemake>=9.27,<10
      - tenacity>=9,<10
      - torch>=2.11,<3
      - tqdm>=4.66,<5
      - transformers>=5.17,<6
