"""Speed as ratios, each measured in one run. `./run.sh bench` runs them all."""
