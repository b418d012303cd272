# snakemake --profile profiles/slurm --config preset=open      docs/clusters.md has the rest.
default-resources:
  # Edit these three.
  # slurm_account: my-account
  slurm_partition: cpu
  gpu_partition: gpu

  nodes: 1          # a model's GPUs must be in one machine
  tasks_per_gpu: 0  # or a job with two GPUs can be started twice, each copy seeing one

executor: slurm
jobs: 50
local-cores: 2      # downloads and hosted calls, on the login node
resources:
  gpu: 16           # GPUs at once
retries: 2          # each with more memory and time, and half the batch
keep-going: true
rerun-incomplete: true
latency-wait: 60
slurm-requeue: true # after pre-emption
