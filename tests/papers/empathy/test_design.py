from undertone.papers.empathy.design import (
    FACETS,
    Arm,
    arms_named,
    arms_of,
    facets_by_arm,
    main_arms,
)


def test_the_stored_names_lead_back_to_their_records():
    names = "resonance resonance_raw recognition recognition_raw recognition_generation"
    assert arms_named([None, *names.split()]) == dict(
        zip(names.split(), arms_of(FACETS), strict=True)
    )
    assert arms_named(["recognition_generation"]) == {
        "recognition_generation": Arm("recognition", "residual", "generation")
    }


def test_a_concepts_name_is_not_taken_apart():
    names = ["dry_wit_raw", "dry_wit", float("nan")]
    assert facets_by_arm(names) == {"dry_wit_raw": "dry_wit", "dry_wit": "dry_wit"}
    assert main_arms(names) == ["dry_wit"]


def test_a_counterpart_is_the_other_facet_at_the_same_kind_of_peak():
    assert Arm("resonance", "raw").counterpart == Arm("recognition", "raw")
    assert Arm("recognition", side="generation").counterpart == Arm("resonance")
