"""The evaluate stage on its own: any model, a split and decoding settings → predictions."""

import shutil
import time
from pathlib import Path

from corefsum.backbone.memory import naming_memory_errors
from corefsum.backbone.precision import settled
from corefsum.backbone.pretrained import backbone_revision
from corefsum.data.corpora import samsum
from corefsum.evaluation.records import read_record, write_record
from corefsum.evaluation.rouge import check_scorable
from corefsum.inference.evaluator import Evaluator
from corefsum.inference.loading import load_model, locate
from corefsum.model.reader import clusters_for
from corefsum.settings import COLUMNS, DECODING, READING, Overrides, checked, read_overrides
from corefsum.storage import digest, home
from corefsum.study.identity import Identity, method_identity, provenance
from corefsum.study.keeping import is_finished
from corefsum.study.measuring import predict
from corefsum.study.splits import cut_to_size, data_digest, with_summaries
from corefsum.study.study import EVALUATIONS
from corefsum.training.processes import first_process_decides, make_accelerator, sole_owner

OF_THE_WORK = {"validation_size", "test_size", "precision", "batch_tokens", "generation_batch"}


def evaluate(
    name: str | Path,
    split: str = "test",
    file: str | Path | None = None,
    overrides: Overrides = "",
    variant: str | None = None,
) -> Path:
    """Summarize and score a split of SAMSum, or `file`. Returns the record's folder."""
    given = read_overrides(overrides, READING | OF_THE_WORK | COLUMNS)
    for_model = {key: value for key, value in given.items() if key in READING}
    for_work = {key: value for key, value in given.items() if key not in READING}
    settings, place = checked({"validation_size": None} | for_work), locate(name)
    whole = with_summaries(file, settings) if file else samsum()[split]
    dialogues, world = cut_to_size(whole, split, settings), make_accelerator()
    check_scorable([dialogue.references for dialogue in dialogues], str(file or "SAMSum"))
    model = load_model(place, variant, for_model).to(world.device)
    resolver = model.recipe.any_chat_resolver if file else model.recipe.resolver
    identity: Identity = {
        "model": Path(place).resolve().name if Path(place).is_dir() else place,
        "model_revision": backbone_revision(place),
        **method_identity(model.recipe.variant, resolver),
        "split": split,
        "data_sha256": {split: data_digest(dialogues)},
        "settings": model.recipe.model_dump(include=DECODING | {"source_tokens"})
        | {"precision": settled(settings.precision)},
    }
    label = f"{identity['model'].replace('/', '.')}-{split}-{digest(identity)[:8]}"
    folder = home() / "runs" / EVALUATIONS / label
    work = folder.parent / "unfinished" / label

    def changes(record: Path) -> list[str]:
        read_record(record)  # the folder is named for its inputs, so it can only be damaged
        return []

    with sole_owner(work), naming_memory_errors():
        if not first_process_decides(lambda: is_finished(folder, changes, "Evaluating")):
            started, origin = time.monotonic(), provenance()
            clusters = first_process_decides(
                lambda: clusters_for(model.recipe.variant, resolver, dialogues).clusters
            )
            rows, figures = predict(Evaluator(model, settings, work), split, dialogues, clusters)
            figures["seconds"] = {"testing": round(time.monotonic() - started)}
            if world.is_main_process:
                write_record(folder, identity | origin | figures, rows)
                shutil.rmtree(work)
            world.wait_for_everyone()
    return folder
