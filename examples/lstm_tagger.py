"""An LSTM that tags each word of a sentence with its part of speech.

The sentences are made up. Some words, such as "watch", are nouns or verbs by their place alone.
"""

import argparse
import random

import autograd_lib as torch
import autograd_lib.nn as nn
from autograd_lib.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from autograd_lib.utils.data import DataLoader

device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

WORDS = {
    "DET": ["the", "some", "these", "our"],
    "ADJ": ["old", "small", "light", "green", "clean"],
    "NOUN": ["dogs", "cooks", "fish", "watch", "light", "paint", "boats"],
    "VERB": ["see", "fish", "watch", "light", "paint", "clean"],
    "PREP": ["near", "with", "under"],
}
TAGS = list(WORDS)
VOCABULARY = ["<pad>", *sorted({word for words in WORDS.values() for word in words})]
NO_TAG = -100

Sample = tuple[torch.Tensor, torch.Tensor]


def encode(words: list[str]) -> torch.Tensor:
    return torch.tensor([VOCABULARY.index(word) for word in words], dtype=torch.long)


def make_sample(rng: random.Random) -> Sample:
    def noun_phrase() -> list[str]:
        return ["DET", *["ADJ"] * rng.randrange(3), "NOUN"]

    tags = [*noun_phrase(), "VERB", *noun_phrase()]
    if rng.random() < 0.5:
        tags += ["PREP", *noun_phrase()]
    words = [rng.choice(WORDS[tag]) for tag in tags]
    return encode(words), torch.tensor([TAGS.index(tag) for tag in tags])


def collate(batch: list[Sample]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    sentences, tags = zip(*batch, strict=True)
    return (
        pad_sequence(sentences, batch_first=True),
        pad_sequence(tags, batch_first=True, padding_value=NO_TAG),
        torch.tensor([len(sentence) for sentence in sentences]),
    )


class Tagger(nn.Module):
    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(VOCABULARY), width, padding_idx=0)
        self.lstm = nn.LSTM(width, width, batch_first=True, bidirectional=True)
        self.classifier = nn.Linear(2 * width, len(TAGS))

    def forward(self, words: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        vectors = self.embedding(words)
        packed = pack_padded_sequence(vectors, lengths, batch_first=True, enforce_sorted=False)
        packed, _ = self.lstm(packed)
        states, _ = pad_packed_sequence(packed, batch_first=True)
        return self.classifier(states)


def main(epochs: int) -> list[float]:
    torch.manual_seed(0)
    rng = random.Random(0)
    samples = [make_sample(rng) for _ in range(400)]
    loader = DataLoader(samples[:320], batch_size=32, shuffle=True, collate_fn=collate)
    test_words, test_tags, test_lengths = collate(samples[320:])

    model = Tagger().to(device)
    criterion = nn.CrossEntropyLoss(ignore_index=NO_TAG)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    losses = []
    for epoch in range(1, epochs + 1):
        for words, tags, lengths in loader:
            model.zero_grad()
            scores = model(words.to(device), lengths)
            loss = criterion(scores.view(-1, len(TAGS)), tags.to(device).view(-1))
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), max_norm=1.0)
            optimizer.step()
            losses.append(loss.item())
        with torch.no_grad():
            guesses = model(test_words.to(device), test_lengths).argmax(-1).cpu()
        accuracy = (guesses == test_tags)[test_tags != NO_TAG].float().mean()
        print(f"epoch {epoch}: loss {losses[-1]:.4f}, test accuracy {accuracy:.1%}")

    sentence = ["the", "light", "fish", "watch", "our", "watch"]
    with torch.no_grad():
        scores = model(encode(sentence)[None].to(device), torch.tensor([len(sentence)]))
    for word, tag in zip(sentence, scores[0].argmax(-1), strict=True):
        print(f"{word:8}{TAGS[tag]}")
    return losses


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=5)
    main(parser.parse_args().epochs)
