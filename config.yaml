# Your settings. They go over the preset's, and the command line goes over them.
# presets/base.yaml lists every setting.

seed: 0
# preset: laptop  # without one, your own data runs on laptop, and the papers run on sample
# studies: [empathy, stance, threads]
# data_dir: data
