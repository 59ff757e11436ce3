"""One HTML file with all that a rater needs. It is made without the key, so it is blind."""

import json
from pathlib import Path

from corefsum.errors import CorefsumError
from corefsum.evaluation.ratings import ERRORS, SCALE, RatingStudy, file_safe, plain_name
from corefsum.evaluation.spreadsheet import as_csv
from corefsum.storage import write_text

TEMPLATE = Path(__file__).with_suffix(".html")


def write_page(study: RatingStudy, name: str) -> Path:
    """The page starts from whatever this rater has already handed in."""
    rater = study.rater(name)
    if rater.kind == "model":
        raise CorefsumError(f"{rater.rater!r} is a model's name in this study; choose another")
    stem = file_safe(plain_name(name))
    content = {
        "rater": rater.rater,
        "stem": stem,
        "pages": study.pages,
        "given": study.answers(name),
        "scale": list(SCALE.items()),
        "errors": ERRORS,
        "header": as_csv([["rater", "kind", "item", "score", *ERRORS]]),
        "signature": as_csv([[rater.rater, "person"]]).strip("\ufeff\n"),
    }
    data = json.dumps(content).replace("<", "\\u003c")  # a chat's </script> must end nothing
    path = study.folder / "pages" / f"rate-{stem}.html"
    write_text(path, TEMPLATE.read_text("utf-8").replace("{{study}}", data))
    return path
