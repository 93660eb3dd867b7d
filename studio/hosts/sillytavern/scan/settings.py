"""A profile, as the scan reads it."""

import math

from studio.formats.sillytavern import scan_settings as declared
from studio.lore.profile import Profile


class ScanSettings:
    def __init__(self, profile: Profile) -> None:
        self.depth = profile.get(declared.DEPTH)
        self.include_names = bool(profile.get(declared.INCLUDE_NAMES))
        self.case_sensitive = bool(profile.get(declared.CASE_SENSITIVE))
        self.whole_words = bool(profile.get(declared.WHOLE_WORDS))
        self.recursive = bool(profile.get(declared.RECURSIVE))
        self.most_passes = profile.get(declared.MAX_RECURSION_STEPS)
        self.min_activations = profile.get(declared.MIN_ACTIVATIONS)
        self.furthest_depth = profile.get(declared.MIN_ACTIVATIONS_DEPTH)
        self.group_scoring = bool(profile.get(declared.GROUP_SCORING))
        self.strategy = profile.get(declared.CHARACTER_STRATEGY)
        self.budget = budget_of(profile)


def budget_of(profile: Profile) -> int:
    if profile.budget is not None:
        return profile.budget
    budget = math.floor(profile.get(declared.BUDGET_PERCENT) * profile.context / 100 + 0.5) or 1
    cap = profile.get(declared.BUDGET_CAP)
    return min(budget, math.ceil(cap)) if cap > 0 else budget
