"""Small stand-ins for data and pretrained models, made on the spot."""

import csv
import random
from functools import cache

INSULTS = ["idiot", "moron", "scumbag", "白痴", "废物"]
ORDINARY = "the a this that is was very really my your garden recipe train film weather book song lovely".split()  # noqa: SIM905
ORDINARY += ["今天", "天气", "很好", "电影", "谢谢", "朋友"]


def labelled_rows(rows=300, seed=0):
    """Comments that are toxic exactly when they hold one of `INSULTS`."""
    chance = random.Random(seed)
    for number in range(rows):
        words = chance.choices(ORDINARY, k=chance.randint(3, 9))
        toxic = number % 3 == 0
        if toxic:
            words.insert(chance.randint(0, len(words)), chance.choice(INSULTS))
        yield " ".join(words), int(toxic)


def labelled_csv(path, rows=300, seed=0):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "toxic"), *labelled_rows(rows, seed)])
    return path


@cache
def _tokenizer(family):
    from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

    words = [*INSULTS, *ORDINARY, *(f"filler{number}" for number in range(1200))]
    characters = sorted({*"".join(words), *map(chr, range(33, 127))})
    if family in ("bert", "distilbert"):
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *characters, *(f"##{one}" for one in characters), *words]
        tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(dict.fromkeys(pieces))}))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        tokenizer.add_special_tokens(pieces[:4])
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        return tokenizer
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    if family == "roberta":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(special_tokens=specials, initial_alphabet=alphabet, show_progress=False)
        tokenizer.train_from_iterator(words, trainer)
    else:
        pieces = [*specials, "▁", *characters, *(f"▁{word}" for word in words)]
        tokenizer = Tokenizer(models.Unigram([(piece, -5.0) for piece in dict.fromkeys(pieces)], 3))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.add_special_tokens(specials)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer


def pretrained(folder, family="xlm-roberta", labels=("clean", "toxic"), classifier=True, **config):
    """A two-layer Hugging Face model with random weights, large enough for its scores to depend on the text."""
    import torch
    from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, PreTrainedTokenizerFast

    tokenizer = _tokenizer(family)
    shape = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    shape["hidden_dim" if family == "distilbert" else "intermediate_size"] = 128
    settings = {**shape, "max_position_embeddings": 66, "initializer_range": 0.08, **config}
    settings |= {"vocab_size": tokenizer.get_vocab_size(), "id2label": dict(enumerate(labels))}
    torch.manual_seed(0)
    model_class = AutoModelForSequenceClassification if classifier else AutoModel
    model_class.from_config(AutoConfig.for_model(family, **settings)).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return folder
