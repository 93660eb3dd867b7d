"""The ledger's icons. A category's colour is the theme's role of the same name."""

from studio.continuity.records import Category, EntityKind

CATEGORY_ICONS = {
    Category.LOCATION: "map-pin-bold",
    Category.APPEARANCE: "t-shirt-bold",
    Category.POSSESSION: "key-bold",
    Category.KNOWLEDGE: "lightbulb-bold",
    Category.RELATIONSHIP: "users-bold",
    Category.STATUS: "activity-bold",
    Category.ACTIVITY: "lightning-bold",
    Category.POSTURE: "person-bold",
    Category.PHYSICAL: "first-aid-bold",
    Category.EMOTIONAL: "smiley-bold",
}
KIND_ICONS = {EntityKind.CHARACTER: "user", EntityKind.OBJECT: "cube", EntityKind.PLACE: "map-trifold"}
STALE = ("clock-counter-clockwise-bold", "warning")
SLIP = ("warning-fill", "warning")
BY_MODEL = ("sparkle-fill", "accent")
