"""The public files that the project downloads, pinned by checksum."""

from typing import NamedTuple


class PublicFile(NamedTuple):
    url: str
    checksum: str | None  # "sha256:…" or "git-blob:…"


def _github(repository: str, commit: str, path: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"


SOURCES = {
    "samsum/corpus.7z": PublicFile(
        "https://arxiv.org/src/1911.12237v2/anc/corpus.7z",
        "sha256:a97674c66726f66b98a08ca5e8868fb8af9d4843f2b05c4f839bc5cfe91e8899",
    ),
    "coref_dial_summ/SAMSum_CorefAware_outputs.txt": PublicFile(
        _github(
            "seq-to-mind/coref_dial_summ",
            "7fe98533360fc562ed62beb77aad0d5b85d981bd",
            "model_outputs/SAMSum_CorefAware_outputs.txt",
        ),
        "sha256:c4389167919ac4d878fa1ab2f5693cf35cd26ceed047f1b91e852fb9d7ce10d2",
    ),
    "coref_dial_summ/test.source": PublicFile(
        _github(
            "seq-to-mind/coref_dial_summ",
            "7fe98533360fc562ed62beb77aad0d5b85d981bd",
            "data/SAMsum_data/test.source",
        ),
        "sha256:57791d2c27a5e0d1c24b287aed795c08024bbff52218dd1fe62a801b5e1049a3",
    ),
    "coref_dial_summ/val.source": PublicFile(
        _github(
            "seq-to-mind/coref_dial_summ",
            "7fe98533360fc562ed62beb77aad0d5b85d981bd",
            "data/SAMsum_data/val.source",
        ),
        "sha256:7ff3dc1ddf14567a02ce87a0dc9afab91cef94c48d8363866e2427c8ed9d64e2",
    ),
    "dialogsum/dialogsum.dev.jsonl": PublicFile(
        _github(
            "cylnlp/dialogsum",
            "848cc8c05e0a04def79326539de827f1b28786a0",
            "DialogSum_Data/dialogsum.dev.jsonl",
        ),
        "sha256:436721e0a3571eef7072964f80e042fb151d8c6178db1a688ce8f803bbf0a13f",
    ),
    "friends/character-identification-dev.json": PublicFile(
        _github(
            "emorynlp/character-identification",
            "5c47347aeff7ff8a16460b6f38637bc47a2efa1b",
            "json/character-identification-dev.json",
        ),
        "sha256:304e1db4cdb5f674a7870df1fd3019d432a7b86b6e47628289e870f44638c332",
    ),
    "human/FacEval_human_result.csv": PublicFile(
        _github(
            "BinWang28/FacEval",
            "548f7591836b5cb096462e07051927eaa6107eba",
            "human_result/FacEval_human_result.csv",
        ),
        "sha256:812029b3af4e683937163a4b5b36145aae1ff642b1f3ddc843b6a2d0df1908a3",
    ),
    "human/human_judgment.jsonl": PublicFile(
        _github(
            "kite99520/DialSummEval",
            "667118e10ae69ef8cbc5cbddec0ce91b5c9c6187",
            "annotation_campus/human_judgment.jsonl",
        ),
        "sha256:727e1983f625a3380a8dc964035e5119d2c24220fbc1628e66801939494c50c5",
    ),
    "outputs/baseline_test_generations.txt": PublicFile(
        _github(
            "GT-SALT/Structure-Aware-BART",
            "a227de631c7217f0351adac667142fea3c9d5800",
            "src/baseline/test_generations.txt",
        ),
        "sha256:be72c6ad127e2f337c673909411b9ae29f5b5e3e75fc7cc7e6d089ad6924c614",
    ),
    "outputs/samsum.txt": PublicFile(
        _github(
            "xcfcode/PLM_annotator",
            "2018eb887b2b2badd138ecfc33831582f29cd37b",
            "bart/summaries/samsum.txt",
        ),
        "sha256:518f911884ca3893a053a20a2681f22d6d6a0e1dad38ab7a94f675b0390d5009",
    ),
    "outputs/test_best_multi_attn.hypo": PublicFile(
        _github(
            "GT-SALT/Multi-View-Seq2Seq",
            "fe4d4d4c8dd25b5784d2bfea8fabbf494fb453f2",
            "data/test_best_multi_attn.hypo",
        ),
        "sha256:5a8d21cfa18a01747ed5f1fcabc63e942d2145c8c1f0256ffc71bf44a20a273c",
    ),
    "qmsum/academic-train.jsonl": PublicFile(
        _github(
            "Yale-LILY/QMSum",
            "83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e",
            "data/Academic/jsonl/train.jsonl",
        ),
        "sha256:d720b0ab84f86f6dba3b3182fd4fec59f82d9b4ad2bc644d5de52702152aaa46",
    ),
    "qmsum/academic-val.jsonl": PublicFile(
        _github(
            "Yale-LILY/QMSum",
            "83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e",
            "data/Academic/jsonl/val.jsonl",
        ),
        "sha256:9483bb9826b7076d58276fdedd6e11e60c15568285694fb25a5e87b40e862ece",
    ),
    "qmsum/committee-train.jsonl": PublicFile(
        _github(
            "Yale-LILY/QMSum",
            "83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e",
            "data/Committee/jsonl/train.jsonl",
        ),
        "sha256:72d68484b1f97308267289fac725bcf505bb74f0cfeccb6f0931e6ba07e7dc53",
    ),
    "qmsum/committee-val.jsonl": PublicFile(
        _github(
            "Yale-LILY/QMSum",
            "83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e",
            "data/Committee/jsonl/val.jsonl",
        ),
        "sha256:1c2e091fb8a327bcebf3ea89950d7453e044444010f80a71c0088438326d12a0",
    ),
    "qmsum/product-val.jsonl": PublicFile(
        _github(
            "Yale-LILY/QMSum",
            "83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e",
            "data/Product/jsonl/val.jsonl",
        ),
        "sha256:6cb3e5acb654b46b677c5881605bbbe9e6ff6ed28c807ce6600172515d883639",
    ),
    "coref_dial_summ/train.source": PublicFile(
        _github(
            "seq-to-mind/coref_dial_summ",
            "7fe98533360fc562ed62beb77aad0d5b85d981bd",
            "data/SAMsum_data/train.source",
        ),
        "git-blob:11dee90d4a7f4e2d43d0f95f8369c1a53958661f",
    ),
    # No checksum of this archive is known to us.
    "allennlp/coref-spanbert-large-2021.03.10.tar.gz": PublicFile(
        "https://storage.googleapis.com/allennlp-public-models/"
        "coref-spanbert-large-2021.03.10.tar.gz",
        None,
    ),
}
