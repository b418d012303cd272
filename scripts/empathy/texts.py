"""Describe the replies: their degeneration, and the words that steering changes."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.analysis.lexical import WORD_TESTS, WORDS, word_summary, word_tests
from undertone.papers.empathy.conditions import CONDITIONS, by_condition

with current_job() as job:
    generations = job.read("generations")
    tests = word_tests(generations)
    job.write("conditions", CONDITIONS, by_condition(generations))
    job.write("word_tests", WORD_TESTS, tests)
    job.write("words", WORDS, word_summary(tests))
