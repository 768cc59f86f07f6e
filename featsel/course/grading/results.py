"""What grading one notebook found."""

import hashlib
import json
from dataclasses import dataclass, field

KEY_LETTERS = "bcdfghjkmnpqrstv"  # no spreadsheet takes these for a number, a date or a word

# Every word that a status can hold, with what the student is told.
CAUSES = {
    "missing": "No notebook for this exercise was found.",
    "unreadable file": "The file is empty or damaged, or is not a notebook.",
    "file too large": "The notebook is over the size limit. Clear its outputs and save it again.",
    "syntax error": "A cell is not valid Python, so nothing in that cell was defined.",
    "timeout": "Some code did not finish in time. Look for a loop that never ends.",
    "out of memory": "Some code asked for more memory than is allowed.",
    "too much output": "Some code printed without end.",
    "kernel died": "Some code stopped Python itself, as os._exit or a crash does.",
    "called exit()": "Some code called exit.",
    "called input()": "Some code called input, but nobody is there to type.",
    "error in a cell": "A statement raised an error. The others still ran.",
    "child process": "The notebook left a program running, which was stopped.",
    "warning": "Some code gave a warning. That costs no marks.",
    "skipped magic": "Lines such as %pip and %matplotlib were skipped. That costs no marks.",
    "renamed file": "The file had another name. That costs no marks.",
    "several files": "Several files were found, and the best one counts.",
    "other kernel": "The notebook names another kernel. The course's Python was used.",
    "cells added": "Your own cells were run too.",
    "cells duplicated": "A cell appears twice. Of two answers, the later one counts.",
    "cells deleted or stripped": "Some of the exercise's cells, or their labels, are gone.",
    "cells edited": "A given cell was edited. The original checks were used.",
}


@dataclass
class Mark:
    """One check's result."""

    title: str
    max_points: float
    passed: bool = False
    advice: str = ""


@dataclass
class WrittenAnswer:
    file: str
    text: str
    images: list[str]  # names in the gradebook's folder of images


@dataclass
class Result:
    """One student's result on one exercise."""

    student: str
    exercise: str
    marks: list[Mark]
    written_max_points: float
    causes: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)  # for the student, such as an error's text
    file: str = ""
    answers: list[WrittenAnswer] = field(default_factory=list)  # each different one in the files
    digest: str = ""  # of the files, by which they are known if they come again
    counts: bool = field(default=False, compare=False)
    graded: str = field(default="", compare=False)  # the date and time

    @property
    def key(self) -> str:
        """Names this student's written answer. Another answer has another key."""
        answers = sorted((answer.text.split(), answer.images) for answer in self.answers)
        digest = hashlib.sha256(json.dumps([self.student, self.exercise, answers]).encode())
        return "".join(KEY_LETTERS[byte % 16] for byte in digest.digest()[:12])

    @property
    def is_blank(self) -> bool:
        return not (self.points or self.answers)

    @property
    def points(self) -> float:
        return sum(mark.max_points for mark in self.marks if mark.passed)

    @property
    def max_points(self) -> float:
        return sum(mark.max_points for mark in self.marks)

    @property
    def status(self) -> str:
        return "; ".join(self.distinct_causes) or "ok"

    @property
    def distinct_causes(self) -> list[str]:
        return [cause for cause in CAUSES if cause in self.causes]

    def as_missing(self) -> Result:
        marks = [Mark(mark.title, mark.max_points) for mark in self.marks]
        return Result("", self.exercise, marks, self.written_max_points, ["missing"])
