"""A lorebook as NovelAI saves it."""

NOVELAI = {
    "lorebookVersion": 6,
    "entries": [
        {"text": "Tides rule.", "displayName": "Tides", "keys": [], "forceActivation": True, "id": "t"},
        {
            "text": "It grinds salt.", "contextConfig": {"prefix": "[", "budgetPriority": 7}, "id": "m",
            "displayName": "Mill", "keys": ["mill & salt", "mill & dam"], "enabled": True, "category": "p",
            "advancedConditions": [{"type": "random"}], "nonStoryActivatable": True,
        },
        {"text": "Sunk.", "displayName": "Wreck", "keys": ["wreck"], "enabled": True, "category": "o"},
    ],
    "categories": [
        {"name": "Old", "id": "o", "enabled": False},
        {"name": "Places", "id": "p", "enabled": True, "createSubcontext": True},
    ],
    "order": ["p", "o"],
}  # fmt: skip
