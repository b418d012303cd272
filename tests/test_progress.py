from undertone import progress as module


def test_a_short_loop_gets_its_steps_and_shows_nothing(capsys):
    assert list(module.progress("abc", "reading", "letter")) == ["a", "b", "c"]
    assert capsys.readouterr() == ("", "")


def test_a_long_loop_says_what_it_does_and_how_far_it_is(capsys, monkeypatch):
    monkeypatch.setattr(module, "QUIET_SECONDS", 0)
    with module.progress(None, "reading", "letter", total=3) as bar:
        bar.update(3)
    said = capsys.readouterr()
    assert (said.out, "reading: 100%" in said.err, "3/3" in said.err) == ("", True, True)
