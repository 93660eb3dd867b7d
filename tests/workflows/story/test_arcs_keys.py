from studio.continuity.arc.draft import ArcInputs
from studio.continuity.arc.summary import read_summary
from studio.workflows.story.arcs.keys import subjects_of


def test_a_piece_of_a_ledgers_name_is_a_key_only_if_it_also_stands_alone():
    told = read_summary("She took Oda Marsh to the Ladle and Veil, where Oda slept.")
    inputs = ArcInputs(
        name="Jo", number=1, title="T", summary=told, terms=["the Ladle and Veil", "Oda Marsh"]
    )
    assert subjects_of(inputs) == ["Ladle and Veil", "Oda Marsh", "Oda"]
