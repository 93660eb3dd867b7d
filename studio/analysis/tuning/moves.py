"""The changes that may bring one wish about. Replaying tells which of them do."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from statistics import median_low

from studio.analysis.tuning import key_moves
from studio.analysis.tuning.scene import BY_HAND, LARGE, MEDIUM, REPAIR, SMALL, Move, Scene
from studio.common.english import counted, figure, quoted
from studio.engine.loaded_lore import LoadedEntry
from studio.engine.results import Outcome
from studio.lore import fields
from studio.lore.features import Feature

_FURTHEST = 10  # messages that a deeper scan may reach back
_NEARBY = 4  # messages
_MOST_RIVALS, _MOST_SOURCES = 4, 12
_OUTLIERS = 0.1  # the share of a book's entries whose order is at one extreme


def to_fire(scene: Scene) -> Iterator[Move]:
    outcome = scene.outcome
    if scene.get(fields.DISABLED):
        yield scene.move(BY_HAND, f"Switch {scene.name} on", "It is switched off.", (fields.DISABLED, False))
    elif outcome is Outcome.CUT:
        yield from _ahead(scene)
        yield from making_room(scene)
    elif outcome is Outcome.BLOCKED:
        yield from _unblocking(scene)
    elif scene.item.is_on:
        if scene.get(fields.CONSTANT) and not scene.item.is_constant and scene.has(Feature.WILDCARDS):
            reason = "It is constant, and a host without constant entries needs that key for it."
            keys = fields.KEYS, [*scene.get(fields.KEYS), "*"]
            yield scene.move(REPAIR, f"Add the key “*” to {scene.name}", reason, keys)
        yield from _deeper(scene)
        yield from key_moves.widening(scene)
        yield from _reaching(scene)
        reason = "No word of the chat fires it here."
        yield scene.move(BY_HAND + 1, f"Make {scene.name} constant", reason, (fields.CONSTANT, True))


def to_stop(scene: Scene) -> Iterator[Move]:
    item, name = scene.item, scene.name
    if item.is_constant:
        reason = "It is constant, so it fires on every turn."
        yield scene.move(BY_HAND, f"Let {name} fire only by its keys", reason, (fields.CONSTANT, False))
    else:
        yield from key_moves.narrowing(scene)
        yield from _not_by_recursion(scene, SMALL + 0.5)
        yield from _sooner_forgotten(scene)
    if scene.replay.summaries[scene.turn].overflowed:
        yield from _behind(scene, LARGE)
    if scene.has(Feature.DELAY) and scene.count < _FURTHEST:
        title = f"Let {name} wait for {counted(scene.count + 1, 'message')}"
        yield scene.move(LARGE + 1.5, title, "It fires early in the chat.", (fields.DELAY, scene.count + 1))
    yield scene.move(BY_HAND + 1, f"Switch {name} off", "It then fires on no turn.", (fields.DISABLED, True))


def repairs_nearby(scene: Scene) -> Iterator[Move]:
    """Yields repairs of other entries, whose faults reach this one by recursion or the budget."""
    lore, fired = scene.lore, {scene.item, *scene.others}
    named = {
        lore.entries[rank]
        for text in scene.said(_NEARBY)
        for key in lore.index.hits(text)
        for rank in key.owners
    }
    found = [
        move
        for each in sorted(named - fired, key=lambda each: each.rank)
        if each.is_on
        for move in _own_repairs(scene.of(each))
    ]
    for other in scene.others:
        found += (*key_moves.against_stray(scene.of(other)), *_usual_order(scene.of(other), is_low=False))
    if lore.is_recursive and scene.entry.id not in scene.trial.on(scene.case).fired[scene.turn]:
        keys = frozenset(scene.item.keys)
        sources = (
            each
            for each in lore.entries
            if each.is_on and each not in fired and keys & lore.index.hits(each.text)
        )
        for source in map(scene.of, islice(sources, _MOST_SOURCES)):
            found += (*_own_repairs(source), *key_moves.respelled(source, fields.KEYS))
    yield from (move._replace(cost=move.cost + 0.7) for move in found if move.cost < REPAIR + 0.4)


def _own_repairs(scene: Scene) -> Iterator[Move]:
    outcome = scene.outcome
    if outcome is Outcome.CUT:
        return _usual_order(scene, is_low=True)
    return _unblocking(scene) if outcome is Outcome.BLOCKED else _deeper(scene)


def making_room(scene: Scene, *, spares_own: bool = True) -> Iterator[Move]:
    """Yields moves on the entries that take the budget although the newest messages do not name them."""
    named, replay = scene.naming.on_turn(scene.turn), scene.replay
    charged = [scene.lore.by_row[row] for row in replay.charged(scene.turn)]
    rivals = [
        scene.of(each) for each in charged if not (each.is_constant or (spares_own and each is scene.item))
    ]
    rivals.sort(key=lambda each: (each.entry.id in named, -replay.tokens_of(each.row, scene.turn)))
    for place, rival in enumerate(rivals):
        yield from key_moves.narrowing(rival, only_stray=True)
        is_likely = place < _MOST_RIVALS and rival.entry.id not in named
        others = (
            (*_behind(rival, MEDIUM + 0.5), *_not_by_recursion(rival, MEDIUM + 0.6))
            if is_likely
            else _usual_order(rival, is_low=False)
        )
        yield from others
        yield from _sooner_forgotten(rival) if is_likely else ()


def _ahead(scene: Scene) -> Iterator[Move]:
    yield from _usual_order(scene, is_low=True)
    own = _order(scene.item)
    orders = sorted(
        {order for each in scene.others if not each.is_constant and (order := _order(each)) >= own}
    )
    orders = orders or [max(map(_order, scene.others), default=own)]
    for step, order in enumerate(dict.fromkeys((orders[0], median_low(orders), orders[-1]))):
        if order >= own:
            reason = "Other entries use up the budget first. A higher number puts it ahead of them."
            yield _ordering(scene, MEDIUM + step / 10, order + 1, reason)
    title, reason = f"Let {scene.name} ignore the budget", "Other entries use up the budget first."
    yield scene.move(BY_HAND, title, reason, (fields.IGNORE_BUDGET, True))


def _behind(scene: Scene, cost: float) -> Iterator[Move]:
    yield from _usual_order(scene, is_low=False)
    played = scene.trial.on(scene.case)
    rows = (scene.replay.row_of(each) or 0 for each in played.cut_on(scene.turn))
    cut = [_order(scene.lore.by_row[row]) for row in rows]
    if cut and min(cut) <= _order(scene.item):
        reason = "It takes budget that other entries need. An entry with a lower number goes last."
        yield _ordering(scene, cost, min(cut) - 1, reason)


def _usual_order(scene: Scene, *, is_low: bool) -> Iterator[Move]:
    """Gives an order that is far from the book's others the one that its place in the book suggests."""
    own, entries = _order(scene.item), scene.chats.book_of(scene.item)
    orders = [order for entry_id, order in entries if entry_id != scene.entry.id]
    as_far = sum(order <= own if is_low else order >= own for order in orders)
    if not orders or scene.item.precedence[0] is not fields.ORDER or as_far > _OUTLIERS * len(orders):
        return
    at = next(at for at, (entry_id, _) in enumerate(entries) if entry_id == scene.entry.id)
    beside, [(usual, count)] = orders[max(at - 1, 0) : at + 1], Counter(orders).most_common(1)
    if own in beside and as_far > _OUTLIERS * len(orders) / 2:
        return
    is_sequence = len(beside) == 2 and abs(beside[0] - beside[1]) <= 2
    guesses = [usual] * (count > len(orders) / 2) + [sum(beside) // 2] * is_sequence
    guesses += [*sorted(beside, key=lambda order: abs(order - median_low(orders))), usual, median_low(orders)]
    reason = (
        f"Its order, {figure(own)}, is lower than nearly all in its book."
        if is_low
        else f"Its order, {figure(own)}, is higher than nearly all in its book."
    )
    better = [order for order in dict.fromkeys(guesses) if order != own and (order > own) == is_low]
    for step, order in enumerate(better[:3]):
        yield _ordering(scene, REPAIR + 0.2 + step / 10, order, reason)


def _ordering(scene: Scene, cost: float, order: float, reason: str) -> Move:
    field = scene.item.precedence[0]
    title = f"Set the {field.label.lower()} of {scene.name} to {figure(order)}"
    return scene.move(cost, title, reason, (field, int(order) if order % 1 == 0 else order))


def _order(item: LoadedEntry) -> float:
    return float(item.precedence[1])


def _unblocking(scene: Scene) -> Iterator[Move]:
    get, name, move = scene.get, scene.name, scene.move
    if scene.item.secondary:
        yield from key_moves.loosening_secondary(scene)
    if (delay := get(fields.DELAY) or 0) > scene.count:
        reason = f"It waits until the chat has {counted(delay, 'message')}."
        yield move(
            REPAIR + 0.3 * (delay < _FURTHEST), f"Remove the delay of {name}", reason, (fields.DELAY, None)
        )
        yield move(
            SMALL, f"Shorten the delay of {name} to {scene.count:,}", reason, (fields.DELAY, scene.count)
        )
    if cooldown := get(fields.COOLDOWN):
        reason = f"After it fires, it rests for {counted(cooldown, 'message')}."
        yield move(SMALL + 0.5, f"Remove the cooldown of {name}", reason, (fields.COOLDOWN, None))
    if get(fields.EXCLUDE_RECURSION):
        reason = "Its key is in another entry’s text, but it is non-recursable."
        yield move(SMALL + 0.5, f"Let other entries fire {name}", reason, (fields.EXCLUDE_RECURSION, False))
    if get(fields.DELAY_UNTIL_RECURSION):
        reason = "It waits for recursion, so the chat alone cannot fire it."
        yield move(SMALL, f"Let the chat fire {name}", reason, (fields.DELAY_UNTIL_RECURSION, 0))
    if group := get(fields.GROUP):
        reason = f"Only one entry of the group {quoted(group)} fires."
        yield move(SMALL + 0.5, f"Give {name} priority in its group", reason, (fields.GROUP_OVERRIDE, True))
        yield move(MEDIUM + 0.5, f"Take {name} out of its group", reason, (fields.GROUP, ""))
    if get(fields.USE_PROBABILITY) and (chance := get(fields.PROBABILITY) or 0) < 100:
        reason = f"Its chance is {figure(chance)}%."
        yield move(BY_HAND, f"Give {name} a chance of 100%", reason, (fields.PROBABILITY, 100))
    if get(fields.TRIGGERS):
        reason = "It is limited to some kinds of generation."
        yield move(BY_HAND, f"Let {name} fire in every kind of generation", reason, (fields.TRIGGERS, []))
    if get(fields.CHARACTER_FILTER):
        reason = "It is limited to some characters."
        yield move(BY_HAND, f"Let {name} fire for every character", reason, (fields.CHARACTER_FILTER, None))


def _deeper(scene: Scene) -> Iterator[Move]:
    own, depth = scene.get(fields.SCAN_DEPTH), scene.lore.depth_for(scene.item)
    if own is not None:
        reason = f"Its own scan depth is {figure(own)}."
        cost = SMALL if own > 0 else REPAIR - 0.1
        yield scene.move(cost, f"Give {scene.name} the usual scan depth", reason, (fields.SCAN_DEPTH, None))
    for age, text in enumerate(scene.said(_FURTHEST), 1):
        is_unread = depth > 0 and age > scene.reach
        if is_unread and (match := next(scene.matches(scene.item.keys, [text]), None)):
            reason = f"{quoted(match[0].text)} was said {counted(age, 'message')} before this turn."
            if age <= depth:
                reason += " In a chat that is shorter than the scan depth, only some messages are searched."
            # Where a short chat is searched only in part, a smaller depth can reach it too.
            for step, new in enumerate(dict.fromkeys((int(depth) + age - scene.reach, age))):
                title = f"Set the scan depth of {scene.name} to {new}"
                yield scene.move(MEDIUM + (age + step) / 10, title, reason, (fields.SCAN_DEPTH, new))
            return


def _sooner_forgotten(scene: Scene) -> Iterator[Move]:
    if sticky := scene.get(fields.STICKY):
        reason = f"It stays on for {counted(sticky, 'message')} after it fires."
        yield scene.move(MEDIUM, f"Make {scene.name} not sticky", reason, (fields.STICKY, None))
    ages = (age for age, text in enumerate(scene.said()) if any(scene.matches(scene.item.keys, [text])))
    if age := next(ages, 0):
        reason = f"Its key was last said {counted(age + 1, 'message')} before this turn."
        title = f"Set the scan depth of {scene.name} to {age}"
        yield scene.move(MEDIUM + 1, title, reason, (fields.SCAN_DEPTH, age))


def _reaching(scene: Scene) -> Iterator[Move]:
    for other in scene.others if scene.lore.recursion_is_on else ():
        if other.prevents_recursion and (match := next(scene.matches(scene.item.keys, [other.text]), None)):
            feeder = scene.of(other)
            reason = f"Its text has {quoted(match[0].text)}, a key of {scene.name}."
            yield feeder.move(
                MEDIUM, f"Let {feeder.name} fire other entries", reason, (fields.PREVENT_RECURSION, False)
            )
            return


def _not_by_recursion(scene: Scene, cost: float) -> Iterator[Move]:
    keys = scene.item.keys
    if not scene.has(Feature.RECURSION_SWITCHES) or any(scene.matches(keys, scene.said())):
        return
    if source := next((each for each in scene.feeders if any(scene.matches(keys, [each.text]))), None):
        feeder = scene.of(source)
        reason = f"The text of {feeder.name} fires {scene.name}, which the chat does not name here."
        yield scene.move(
            cost, f"Let only the chat fire {scene.name}", reason, (fields.EXCLUDE_RECURSION, True)
        )
        title = f"Keep {feeder.name} from firing other entries"
        yield feeder.move(cost + 0.5, title, reason, (fields.PREVENT_RECURSION, True))
