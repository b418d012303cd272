"""What the report says first of a user's moves, and how their effects were estimated."""

from undertone.annotation.student import in_methods
from undertone.inputs.posts.named_columns import FROM_TREES
from undertone.questions.moves.comparison import ASINH
from undertone.questions.moves.question import MovesSettings
from undertone.report.contents import Opening
from undertone.report.opening import Facts
from undertone.wording import counted, listed

OBSERVED = "Nothing was randomised, so a hidden cause could still explain an effect."
EFFECT_TERMS = {
    "move, tag": "Something that a post does, such as denying a claim or apologising.",
    "hop": "One step down a thread. A direct reply is one hop below its parent.",
    "doubly robust, aipw": "An estimate that compares posts with and without a move that are "
    "alike in what precedes them.",
    "negative control": "The same comparison for earlier posts, which a move cannot affect. If it "
    "is not zero, something else drives both.",
    "AUC": "The chance that a labeller ranks a true case above a false one. 0.5 is guessing.",
}
UNITS = "threads and authors"


def opening(facts: Facts[MovesSettings]) -> Opening:
    """Give the answers, and say whose labels they rest on."""
    plan, trust = facts.settings.plan, [OBSERVED]
    if plan.supplied and len(given := facts.read("supplied_checks").query("by_user").label):
        trust.append(f"Where you gave {listed(given)}, your labels replace the model's.")
    if by_model := [*plan.definitions, *plan.supplied]:
        checked = set(facts.read("label_checks").label)
        corrected = listed((name for name in by_model if name in checked), "none of them")
        trust.append(f"A model labelled {listed(by_model)}.")
        trust.append(f"The estimates are corrected with people's labels for {corrected}.")
    return Opening(
        question=f"What do the moves in your threads do to the outcome '{plan.outcome}'? A move is "
        "something that a post does or does not do.",
        answers=facts.own_answers(),
        trust=trust,
    )


def terms(facts: Facts[MovesSettings]) -> dict[str, str]:
    """Explain the terms in the report's details."""
    return EFFECT_TERMS


def methods(facts: Facts[MovesSettings]) -> str:
    """Write a paragraph for a paper on what the run did."""
    plan, labeller = facts.settings.plan, facts.named(facts.settings.labeller)
    whose = f"the mean over other authors' replies within {counted(plan.hops, 'hop')}"
    if not plan.hops or plan.outcome in FROM_TREES.keys() - set(facts.read("given_values").name):
        whose = "the post's own"
    adjusted = ["depth", "delay", "event", "the parent's and root's labels", *plan.covariates]
    defined = "; ".join(f'{name}, "{text}"' for name, text in plan.definitions.items())
    checked = list(facts.read("label_checks").label)
    is_damped = facts.read("move_summary").estimator.str.endswith(ASINH).any()
    several = len(plan.moves) > 1
    taught = defined and in_methods(facts.read("defined_labels"), facts.settings.labeller)
    sentences = {
        f"Posts were model-labelled by {labeller} from these definitions: {defined}": defined,
        taught: taught,
        f"We estimated the effect of {listed(plan.moves)} on the outcome '{plan.outcome}', taken "
        f"as {whose}. The estimator was doubly robust, cross-fitted in folds of whole threads, and "
        f"adjusted for {listed(adjusted)}, where these were known. Author fixed effects, splines "
        "of time and a latent semantic summary of the text were candidates, and were adjusted "
        "for only where double selection kept them. Posts with no comparable ones were trimmed, "
        "and earlier posts in the thread served as a negative control.": True,
        "The intervals were widened for the number of moves by Bonferroni's correction.": several,
        "As the outcome had a heavy tail, we also tested its inverse hyperbolic sine, centred "
        "on the median, and corrected for the two scales.": is_damped,
        f"Estimates were corrected with people's labels for {listed(checked)}, on a "
        "random sample of the posts, by design-based supervised learning.": checked,
        # Otherwise the part that reads the posts has more to say, and closes the paragraph.
        facts.closing(UNITS): facts.settings.reads_posts,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
