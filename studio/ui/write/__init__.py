"""The Write workspace: a page for whatever is selected in the tree."""
