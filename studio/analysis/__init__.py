"""What is worked out from replays: reports, comparisons, scenarios and the map."""
