"""Summaries for the tests of arcs."""

PARTS = {
    "Setting": ["Saltmarket, a harbour town on the Grey Coast."],
    "Plot Events": [
        "Mara met Captain Orlo at the Drowned Bell.",
        "The theft: Tobias stole the brass compass from the Harbour Guild.",
        "Orlo gave Mara the compass and sailed for Vessany with Guide.",
    ],
    "Character State": ["Mara: has a scar on her left hand.", "Tobias: owes her his life."],
    "World Facts": ["The Harbour Guild controls every berth."],
    "Open Threads": ["Who paid Tobias?"],
}
LATER = PARTS | {
    "Setting": ["The pass of Kethra."],
    "Plot Events": ["Mara crossed Kethra with the Ashen Caravan, and Tobias fell behind."],
    "Character State": ["Mara: has a scar on her left hand.", "Mara: is sworn to the Ashen Caravan."],
}


def summary(parts=PARTS, heading="## {}\n", bullet="- "):
    return "\n\n".join(
        heading.format(name) + "\n".join(bullet + item for item in items) for name, items in parts.items()
    )
