"""Several predictions as one view, which a lecturer can save as a page."""

from collections.abc import Iterator
from typing import Any

from mrlab.errors import JobError
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.views.models import given
from mrlab.views.prediction import Prediction
from mrlab.views.sketch import Sketch
from mrlab.views.spans import Model, as_text
from mrlab.views.view import View


class SelfTest(View):
    def __init__(self, questions: list[Prediction], title: str) -> None:
        self._questions, self._title = questions, title

    def model(self) -> Model:
        questions = [question.model() for question in self._questions]
        return {"kind": "selfTest", "title": self._title, "questions": questions}

    def saved_model(self) -> Model:
        """Put the job and its input before the first of each row of questions about one run."""
        model, previous = self.model(), None
        for question, drawn in zip(self._questions, model["questions"], strict=True):
            if question.trace is not previous:
                drawn["given"] = given.model(question.trace)
            previous = question.trace
        return model

    def sketch(self) -> Sketch:
        lines = []
        for number, question in enumerate(self._questions, 1):
            sketch = question.sketch()
            lines += [f"{number}. {as_text(sketch.sentence)}", *sketch.lead]
        return Sketch(self._title, ["Answer each question."], lead=lines)

    def offline_requests(self) -> Iterator[str]:
        for index, question in enumerate(self._questions):
            yield from (f"{index}/{request}" for request in question.offline_requests())

    def answer(self, request: str) -> Model:
        index, _, inner = request.partition("/")
        return self._questions[int(index)].answer(inner)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        bundle = super()._repr_mimebundle_(**options)
        self._questions[-1].cover_next_view()
        return bundle


def self_test(*questions: Prediction | list[Prediction], title: str = "Self-test") -> SelfTest:
    """Put several questions from `run.predict` together. `save_html` saves them as one page.

    >>> import mrlab as mr
    >>> run = mr.Job(mapper=mr.token_count_mapper).run(mr.text("to be"))
    >>> print(mr.self_test(run.predict("map"), run.predict("Reduce input groups")))
    Self-test
    Answer each question.
    1. Which pairs do the mappers emit?
    2. How many times is the reducer called?
    """
    with EngineFramesHidden():
        listed: list[Prediction] = []
        for each in questions:
            listed += each if isinstance(each, list) else [each]
        if not listed or not all(isinstance(question, Prediction) for question in listed):
            raise JobError("A self-test needs one or more questions, each made by run.predict.")
        return SelfTest(listed, str(title))
