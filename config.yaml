# Your settings. They go over the preset's, and the command line goes over them.
# presets/base.yaml lists every setting.

preset: sample  # or laptop, which reads the real corpora
# studies: [empathy, stance, threads]
# data_dir: data
# seed: 0
