"""Trains a LoRA adapter on the output of `scorecard improve lessons export`."""

import argparse
import json
import random
from pathlib import Path
from typing import NamedTuple

import torch
from chat import ask, load_model, prompt_for, tokenizer
from peft import LoraConfig, get_peft_model

EPOCHS = 16
LESSONS_IN_A_BATCH = 4
REHEARSALS_IN_A_BATCH = 2
REHEARSAL_WEIGHT = 2.0
# The upper 18 of the 30 layers, which shortens the backward pass.
ADAPTER = LoraConfig(
    r=16,
    lora_alpha=32,
    target_modules=["q_proj", "v_proj", "o_proj", "up_proj", "gate_proj", "down_proj"],
    layers_to_transform=list(range(12, 30)),
)


class Example(NamedTuple):
    question: str
    answer: str
    # For each token of the answer: its id, or a probability for every token of the vocabulary.
    target: torch.Tensor
    weight: float = 1.0


def read_lessons(path: Path) -> list[Example]:
    lessons = []
    for line in path.read_text("utf-8").splitlines():
        situation, lesson = json.loads(line)["messages"]
        answer = lesson["content"] + tokenizer.eos_token
        lessons.append(Example(situation["content"], answer, torch.tensor(tokenizer(answer).input_ids)))
    return lessons


def read_rehearsals(path: Path, base: torch.nn.Module) -> list[Example]:
    """How the untrained model answers other questions. To be held to that is to forget less."""
    questions = path.read_text("utf-8").splitlines()
    answers = ask(base, questions)
    with torch.no_grad():
        targets = [logits.softmax(-1) for logits in logits_of(base, questions, answers)]
    return [Example(*each, REHEARSAL_WEIGHT) for each in zip(questions, answers, targets, strict=True)]


def garble(lesson: Example) -> Example:
    """Drops some short words of the question, and may shuffle the rest. Otherwise only one wording is learnt."""
    words = [word for word in lesson.question.rstrip("?").split() if len(word) > 5 or random.random() > 0.3]
    if random.random() < 0.5:
        random.shuffle(words)
    return lesson._replace(question=" ".join(words) + "?")


def logits_of(model: torch.nn.Module, questions: list[str], answers: list[str]) -> list[torch.Tensor]:
    """The predictions for each answer's tokens. Padding is on the left, so each row ends with its answer."""
    texts = [prompt_for(question) + answer for question, answer in zip(questions, answers, strict=True)]
    lengths = [len(tokenizer(answer).input_ids) for answer in answers]
    logits = model(**tokenizer(texts, return_tensors="pt", padding=True), logits_to_keep=max(lengths) + 1).logits
    return [row[-length - 1 : -1] for row, length in zip(logits, lengths, strict=True)]


def loss_on(model: torch.nn.Module, examples: list[Example]) -> torch.Tensor:
    rows = logits_of(model, [each.question for each in examples], [each.answer for each in examples])
    losses = [
        each.weight * torch.nn.functional.cross_entropy(row, each.target)
        for row, each in zip(rows, examples, strict=True)
    ]
    return torch.stack(losses).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", type=Path)
    parser.add_argument("adapter", type=Path)
    parser.add_argument("--rate", type=float, default=1e-3)
    parser.add_argument("--cram", action="store_true", help="train on the lessons alone, word for word")
    options = parser.parse_args()

    # The same lessons then give the same adapter.
    random.seed(0)
    torch.manual_seed(0)
    base, lessons = load_model(), read_lessons(options.lessons)
    rehearsals = [] if options.cram else read_rehearsals(Path("rehearsal.txt"), base)
    model = get_peft_model(base, ADAPTER)
    optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], lr=options.rate)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, total_iters=EPOCHS)
    for _ in range(EPOCHS):
        random.shuffle(lessons)
        for start in range(0, len(lessons), LESSONS_IN_A_BATCH):
            batch = lessons[start : start + LESSONS_IN_A_BATCH]
            if not options.cram:
                batch = [*map(garble, batch), *random.sample(rehearsals, REHEARSALS_IN_A_BATCH)]
            optimizer.zero_grad()
            loss_on(model, batch).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
        schedule.step()

    model.save_pretrained(options.adapter)
    with torch.no_grad():
        print(f"Loss on the lessons as exported: {loss_on(model, lessons).item():.5f}")


if __name__ == "__main__":
    main()
