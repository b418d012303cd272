"""What does a move, such as an apology, do to an outcome in my threads?

`effects` is the public function, and its module has the stages that the command calls too. A table
is read by `inputs.posts`, and then goes down this list:

- `plan`: what is asked.
- `measurements`: each post's moves and outcome, wherever they come from.
- `sheet` and `human_labels`: the sample that people label, and the checks of what comes back.
- `covariates` and `topics`: what may confound a move.
- `comparison`: which posts are compared, on what scale, and adjusted for what.
- `estimators` and `estimates`: the effects and their controls, with and without people's labels.
- `answers` and `sentences`: the rule for yes and no, and the reason in words.
- `excerpts`, `figures` and `write_up`: the report.

`question` and `workload` tell the workflow what to check, show and count. Stored tables call a move
a `tag`, and its hops `k`, so the estimators do too.
"""
