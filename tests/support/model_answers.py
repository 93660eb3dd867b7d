"""What a scripted model says."""

import json

TEXT = "Ada walked to the mill.\n\nThere Bram gave her a *brass* key, and said: “Don’t lose it.”"


def reply(content, reason="stop"):
    text = content if isinstance(content, str) else json.dumps(content)
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": reason}]}, {}


def change(value="brass key", **others):
    usual = {"entity": "Ada", "kind": "character", "category": "possession", "change": "add"}
    return {**usual, "value": value, "passage": "gave her a brass key", **others}


def memory(text="Bram trusts Ada.", passage="Don't lose it"):
    return {"topic": "plot", "text": text, "passage": passage}


def answer(summary="Ada gets a key.", memories=None, changes=None):
    memories, changes = (
        [memory()] if memories is None else memories,
        [change()] if changes is None else changes,
    )
    return {"summary": summary, "memories": memories, "changes": changes}


def sent(server, number=-1):
    """The story material of one request."""
    return json.loads(server.requests[number][2]["messages"][1]["content"])
