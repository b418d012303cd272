"""The workflow: the command, the settings, jobs and their GPUs, and what reruns."""
