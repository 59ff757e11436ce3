"""The shipped summarizer's two blind readings: of its trials, and beside FacEval's large models.

The first call writes a sheet for raters. Once theirs are returned, another exports the labels.
"""

import argparse
from pathlib import Path

from corefsum.data.corpora import samsum
from corefsum.errors import exit_on_mistakes
from corefsum.evaluation.human import PAPERS, PLAIN, faceval_summaries, faceval_systems
from corefsum.evaluation.rating_analysis import export_labels
from corefsum.evaluation.rating_sheet import collect_sheets, write_sheet
from corefsum.evaluation.ratings import RatingStudy
from corefsum.evaluation.records import read_record
from corefsum.report.summarizer_tables import TESTED, TRIALS
from corefsum.storage import home


def summaries_in(record: Path) -> dict[str, str]:
    return {row["id"]: row["summary"] for row in read_record(record).predictions}


def trials(folder: Path, parent: Path) -> RatingStudy:
    systems = {read_record(place).variant: summaries_in(place) for place in folder.glob("*-seed1")}
    dialogues = [d for d in samsum()["validation"] if all(d.id in own for own in systems.values())]
    return RatingStudy.create(parent, dialogues, dict(sorted(systems.items())), len(dialogues))


def peers(folder: Path, parent: Path) -> RatingStudy:
    theirs = {name: faceval_systems()[name] for name in (PAPERS, PLAIN)}
    # FacEval's own labels of these two check the raters, and no further summary is mixed in.
    labelled = {
        id_: {text: own[text] for text in own if any(text == s[id_] for s in theirs.values())}
        for id_, own in faceval_summaries().items()
    }
    dialogues = [dialogue for dialogue in samsum()["test"] if dialogue.id in theirs[PAPERS]]
    systems = theirs | {"shipped": summaries_in(folder)}
    return RatingStudy.create(parent, dialogues, systems, len(dialogues), faceval=labelled)


READINGS = {"trials": (trials, TRIALS), "peers": (peers, TESTED)}


def main(reading: str) -> None:
    create, records = READINGS[reading]
    folder = home() / "results" / records
    study = create(folder, home() / "ratings")
    sheet = write_sheet(study, study.folder / "sheet.csv")
    if collect_sheets(study):
        print(export_labels(study, folder / "labels.json", {"records": records}))
    else:
        print(f"Give raters {sheet}, and put their copies in {study.returned}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reading", choices=READINGS)
    exit_on_mistakes(lambda: main(parser.parse_args().reading))
