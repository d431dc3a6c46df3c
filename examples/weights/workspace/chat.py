"""The agent's model, and how it is asked. Training and scoring must agree on both."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel

# `run` downloads it beside the workspace, since a trial has no network.
MODEL = "../model"
LONGEST_ANSWER = 20

tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")


def load_model() -> PreTrainedModel:
    return AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)


def prompt_for(question: str) -> str:
    messages = [{"role": "system", "content": "Answer briefly."}, {"role": "user", "content": question}]
    return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))


def ask(model: PreTrainedModel, questions: list[str]) -> list[str]:
    """Greedy answers, in one batch. An answer that was not cut short ends in one end token."""
    batch = tokenizer([prompt_for(each) for each in questions], return_tensors="pt", padding=True)
    tokens = model.generate(**batch, max_new_tokens=LONGEST_ANSWER, do_sample=False)
    texts = tokenizer.batch_decode(tokens[:, batch.input_ids.shape[1] :])
    return [answer + end for answer, end, _ in (text.partition(tokenizer.eos_token) for text in texts)]
