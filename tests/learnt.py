from pathlib import Path

DATA = "%train 'train.txt' word tag"


def write_corpus(sentences):
    Path("train.txt").write_text("\n".join("".join(f"{w}\t{tag}\n" for w, tag in each) for each in sentences), "utf-8")


def learnt(model):
    """The lines of the last section."""
    return model._tables[-1].json("learnt")
