"""Runs inside the AllenNLP environment (Python 3.9): a list of words in, clusters out, by line."""

import json
import sys


def main(archive: str, encoder_folder: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr  # libraries print, and would garble the answers
    import allennlp_models.coref  # noqa: F401  (registers the model)
    from allennlp.predictors import Predictor

    # The archive names a hub model that this old transformers can no longer fetch.
    embedder = "model.text_field_embedder.token_embedders.tokens"
    overrides = {
        "dataset_reader.token_indexers.tokens.model_name": encoder_folder,
        "validation_dataset_reader.token_indexers.tokens.model_name": encoder_folder,
        f"{embedder}.model_name": encoder_folder,
        f"{embedder}.load_weights": False,
    }
    predictor = Predictor.from_path(archive, "coreference_resolution", overrides=overrides)
    for line in sys.stdin:
        clusters = predictor.predict_tokenized(json.loads(line))["clusters"]
        print(json.dumps(clusters), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
