import json


def learn(box, text, *options):
    box.succeed("improve", "lessons", "add", text, "--agent", "a", *options)


def exported(box):
    lines = box.succeed("improve", "lessons", "export").out.splitlines()
    return [tuple(message["content"] for message in json.loads(line)["messages"]) for line in lines]


def test_the_prompt_is_the_situation_last_given_without_its_secrets(box):
    learn(box, "Page by 50", "--situation", "List the devices")
    learn(box, "Page by 50", "--situation", "List the devices in postgres://app:hunter2hunter2@db/app")
    learn(box, "Page by 50")
    [(prompt, answer)] = exported(box)
    assert prompt.startswith("List the devices in postgres") and "hunter2" not in prompt and answer == "Page by 50"
