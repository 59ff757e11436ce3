"""Run by the AllenNLP environment: a tiny coreference archive, laid out like the paper's.

Its scores are constant, so that it links every word to the first, or with `silent` none at all.
"""

import json
import string
import sys
from pathlib import Path

import allennlp_models.coref  # noqa: F401
import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.models.archival import archive_model
from transformers import BertConfig

folder = Path(sys.argv[1])
encoder = folder / "encoder"
encoder.mkdir()
pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.printable.strip()]
pieces += [f"##{letter}" for letter in string.ascii_letters]
(encoder / "vocab.txt").write_text("\n".join(pieces))
BertConfig(len(pieces), 8, 1, 2, 8).save_pretrained(encoder)


def feedforward(size):
    return {"input_dim": size, "num_layers": 1, "hidden_dims": 4, "activations": "relu"}


def configuration(model_name, **embedder):
    tokens = {
        "type": "pretrained_transformer_mismatched",
        "model_name": model_name,
        "max_length": 64,
    }
    reader = {"type": "coref", "token_indexers": {"tokens": tokens}, "max_span_width": 1}
    model = {
        "type": "coref",
        "text_field_embedder": {"token_embedders": {"tokens": {**tokens, **embedder}}},
        "context_layer": {"type": "pass_through", "input_dim": 8},
        "mention_feedforward": feedforward(26),
        "antecedent_feedforward": feedforward(80),
        "feature_size": 2,
        "max_span_width": 1,
        "spans_per_word": 1.0,
        "max_antecedents": 50,
        "coarse_to_fine": True,
    }
    return {"dataset_reader": reader, "validation_dataset_reader": reader, "model": model}


params = Params(configuration(str(encoder), load_weights=False)["model"])
model = Model.from_params(vocab=Vocabulary(), params=params)
model.vocab.save_to_files(str(folder / "vocabulary"))
(folder / "config.json").write_text(json.dumps(configuration("a-model/that-is-gone")))
for name, score in (("linking", 5.0), ("silent", -5.0)):
    weights = {key: value * 0 for key, value in model.state_dict().items()}
    weights["_antecedent_scorer._module.bias"] += score
    torch.save(weights, folder / "best.th")
    archive_model(folder, archive_path=folder / f"{name}.tar.gz")
