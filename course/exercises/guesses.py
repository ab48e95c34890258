"""A *Predict* that counts: the learner picks a letter, and the run says which was right."""

import sys
from dataclasses import dataclass
from pathlib import Path

from course._plumbing import notes
from course.errors import CourseError
from course.teaching import guess_records
from course.teaching.guess_records import BLANK, GuessRecord, Question

#: Each question's first result, for a kernel whose directory has no log or is read-only.
_first_results: dict[Question, GuessRecord] = {}


@dataclass(frozen=True)
class Guess:
    """`picked` is one of the letters in `choices`, or `BLANK`."""

    picked: str
    choices: dict[str, str]

    def reveal(self, /, **holds: bool) -> None:
        """Say how the guess did. `holds` gives, for each letter, whether the run bore it out.

        Only the first result counts, in this kernel or an earlier one, so that a later experiment
        neither wins nor loses a point.
        """
        if holds.keys() != self.choices.keys():
            raise CourseError(f"Say for each of {', '.join(self.choices)} whether it holds.")
        right = [letter for letter, is_so in holds.items() if is_so]
        answer = right[0] if len(right) == 1 else None
        # Two questions may offer the same choices, so the caller's variable tells them apart.
        variables = sys._getframe(1).f_locals.items()
        name = next((name for name, value in variables if value is self), "")
        question = (name, *self.choices.values())
        current = GuessRecord(name, self.picked, answer, len(holds))
        first = _select_first_record(question, current)

        text = self._outcome(answer)
        if self.picked not in (first.picked, BLANK):
            text += " A guess that is made after the result does not count."
            if first.picked != BLANK:
                text += f" Your first guess, {first.picked}, does."
        elif first.answer != answer and self.picked != BLANK:
            text += f" The first run, which said {first.answer}, is the one that counts."
        elif not answer:
            text += " The guess does not count."
        notes.say(text, notes.GUESS, first._asdict())

    def _outcome(self, answer: str | None) -> str:
        if not answer:
            return "No single choice fits this run."
        text = f"The run says {answer}: {self.choices[answer]}."
        if self.picked == BLANK:
            return text
        if self.picked == answer:
            return f"{text} You guessed right."
        return f"{text} You guessed {self.picked}: {self.choices[self.picked]}."


def _select_first_record(question: Question, current: GuessRecord) -> GuessRecord:
    """Return the record that counts for `question`, which is `current` if it has none yet."""
    directory = Path()  # a kernel starts in its notebook's directory
    first = guess_records.update_log(directory).get(question)
    if not first:
        first = _first_results.get(question, current)
        if first.answer:
            guess_records.append_to_log(directory, question, first)
    if first.answer:
        _first_results[question] = first
    return first


def guess(picked: str, /, **choices: str) -> Guess:
    """Note the letter that you picked. The result's cell then calls `reveal`."""
    if len(choices) < 2:
        raise CourseError('Keep all the choices, and change only the "?" before them.')
    letter = str(picked).strip(" ?").lower()
    if letter in choices:
        print(f"Your guess is {letter}: {choices[letter]}.")
        return Guess(letter, choices)
    *others, last = choices
    where = "between the first quotes" if letter else "in place of the ?"
    print(f"No guess yet. Put {', '.join(others)} or {last} {where}, and run this.")
    return Guess(BLANK, choices)
