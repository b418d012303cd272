import pytest

from undertone.wording import duration
from undertone.workflow.progress import Progress, Step


def test_the_time_left_follows_the_pace_of_like_jobs_that_have_ended():
    def left(seconds):
        done = [Step("a", 600, 1, True, 1, seconds), Step("b", 20, 1, False, 1, 1)]
        return Progress(steps=dict(enumerate([*done, Step("c", 1200, 1, True)]))).seconds_left(9000)

    assert left(100) == pytest.approx(200, rel=0.15)
    assert left(5000) == pytest.approx(10_000, rel=0.15)


def test_a_job_that_outlasts_its_guess_does_not_leave_nothing():
    running = Progress(steps={1: Step("a", 30, 1, True, started=1), 2: Step("b", 30, 1, True)})
    assert 300 < running.seconds_left(601) < running.seconds_left(6001)


def test_durations():
    assert list(map(duration, [1, 100, 7100, 9000])) == [
        "1 minute",
        "2 minutes",
        "118 minutes",
        "2 hours",
    ]
