"""Each is a rule, and the values of an entry that breaks it under Agnai."""

AGNAI_FAULTS = [
    *(("dead-keys", {"keys": [key]}) for key in ("маяк", "水門", "café", "ahoy!", "/gates?/i", "мост*")),
    ("word-rule-miss", {"keys": ["sluice", "маяк"]}),
    ("regex-as-text", {"keys": ["sluice", "/gates?/i"]}),
    *(("signs-in-key", {"keys": ["sluice", key]}) for key in ("St. Elmo", "()", "ahoy?", "{{char}}")),
    ("blank-key", {"keys": ["sluice", ""]}),
    ("no-keys", {"keys": [], "constant": True}),
    ("constant-ignored", {"constant": True}),
    ("agnai-ignores", {"secondary_keys": ["rain"], "selective": True}),
    ("agnai-ignores", {"probability": 0, "sticky": 2, "position": 4, "case_sensitive": True}),
    ("agnai-ignores", {"content": "@@depth 2\nWet.", "delay_until_recursion": True}),
    ("oversized-entry", {"content": "Water. " * 600}),
    ("unknown-macro", {"content": "It is {{time}}."}),
    ("own-name-key", {"keys": ["ren"]}),
    ("everyday-name-key", {"keys": ["Rose", "sluice"], "content": "Rose keeps the inn."}),
]
