"""Tables as people and spreadsheets save them. `reader.read_table` is the way in."""
