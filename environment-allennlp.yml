# The paper's resolver needs 2022's libraries, so it runs apart. `make allennlp` builds this.
name: corefsum-allennlp
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.9
  - pytorch=1.11.0=cpu*
  - torchvision=0.12.0=cpu*
  - numpy=1.23.5
  - spacy=3.1.4
  - spacy-model-en_core_web_sm=3.1.0
  - typing_extensions=4.5.0
  - tokenizers=0.12.1 # PyPI has no wheel of it for Apple silicon
  - jsonnet
  - setuptools<81
  - pip
  - pip:
      - allennlp==2.10.1
      - allennlp-models==2.10.1
      - transformers==4.20.1
      - typing_extensions==4.5.0 # again, or pip upgrades it and spaCy stops importing
