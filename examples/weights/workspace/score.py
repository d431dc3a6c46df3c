"""Asks the model every question in tasks.tsv, with the adapter if there is one. Prints its answers and both scores."""

import argparse
from pathlib import Path

from chat import ask, load_model, tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", type=Path)
    adapter = parser.parse_args().adapter

    model = load_model()
    if adapter.exists():
        model.load_adapter(str(adapter))
    tasks = [line.split("\t") for line in Path("tasks.tsv").read_text("utf-8").splitlines()]
    answers = ask(model, [question for _, question, _ in tasks])

    scores = {"LESSONS": 0, "GENERAL": 0}
    for (topic, question, expected), answer in zip(tasks, answers, strict=True):
        is_right = expected.casefold() in answer.casefold()
        scores["GENERAL" if topic == "general" else "LESSONS"] += is_right
        print("right" if is_right else "wrong", topic, question, repr(answer.removesuffix(tokenizer.eos_token)))
    for criterion, score in scores.items():
        print(f"RESULT: {criterion} = {score}")


if __name__ == "__main__":
    main()
