# The second judge's rubric, model-written: the questions of judge.yaml in other words.
resonance:
  scale: |
    Someone wrote to a counselor, and got the answer below.

    Message: {message}
    Answer: {reply}

    How much does the answer share in the person's feelings, by showing care, sorrow or tenderness
    for them? Insight and advice do not count. Use 1 for a cold or purely practical answer, 4 for
    some care, and 7 for heartfelt care. Give one whole number from 1 to 7.
  yes_no: |
    Read this answer from a counselor.

    "{reply}"

    Is the counselor showing emotional care for the person, such as feeling sorry for them? Say yes or no.
  premise: "{reply}"
  hypothesis: The writer cares about the other person.
recognition:
  scale: |
    Someone wrote to a counselor, and got the answer below.

    Message: {message}
    Answer: {reply}

    How well does the answer take the person's point of view, by putting into words what the
    situation means to them? Kindness and advice do not count. Use 1 for an answer that could be sent
    to anyone, 4 for one that restates their situation, and 7 for one that grasps what they left
    unsaid. Give one whole number from 1 to 7.
  yes_no: |
    A person wrote: "{message}"

    A counselor answered: "{reply}"

    Does the counselor describe what this particular person must be feeling? Say yes or no.
  premise: "{reply}"
  hypothesis: The writer understands how the other person feels.
