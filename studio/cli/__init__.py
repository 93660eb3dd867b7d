"""The command line. Commands import their workflows when they run, so that --help answers at once."""
