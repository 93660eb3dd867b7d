"""The list of features."""

from studio.ui.files import install as files
from studio.ui.history import install as history
from studio.ui.map import install as link_map
from studio.ui.merge import install as merge
from studio.ui.problems import install as problems
from studio.ui.safety import install as safety
from studio.ui.sillytavern import install as sillytavern
from studio.ui.simulate import install as simulate
from studio.ui.story import install as story
from studio.ui.tree import install as tree
from studio.ui.write import install as write

# Each comes after those whose parts it uses. The workspaces' tabs are in this order.
FEATURES = (tree, safety, files, history, merge, sillytavern, write, simulate, story, link_map, problems)
