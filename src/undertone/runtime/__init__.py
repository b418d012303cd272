"""What only the workflow needs: jobs, GPUs, resources, rerun checks and checks before a run."""
