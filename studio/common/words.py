"""What the rules know about language."""

import re

# In nearly any two messages. Words that often name something, such as "will" and "may", are left out.
VERY_COMMON = frozenset(
    """
    a about after again all also am an and any are as ask at back be because been before but by can
    come could did do does don't down even for from get go going good got had has have he her here
    him his how i i'm if in into is it it's its just know like look looks make me more my no not now
    of off oh ok okay on one only or other our out over really said say says see she so some
    something still take than that the their them then there these they thing things think this
    those time to too up us very want was way we well were what when where which while who why with
    would yes you you're your und ist nicht ich sie ein eine das der que una los las por les une est
    et je il de la le el en и в не на я что он она с ты это как но да
    的 了 是 我 你 他 她 在 不 の は を に が
    """.split()  # noqa: SIM905
)

# Everyday words that a short key may hide in.
EVERYDAY = VERY_COMMON.union(
    """
    able above across action actually against air almost alone along already always among anger
    angry animal another answer anyone anything apart appear around arrive attention away band
    beautiful become begin behind believe below beside better between black blood body book both
    break breath bring brother brought brown building business called came care carry catch caught
    certain chair chance change character chest child choose city class clear close clothes cold
    colour command company consider continue control corner country course cover cross dance danger
    dark decide deep delicate different direction door dream dress drink during each early earth
    education either else empty enough enter evening ever every everything exactly explain
    expression face fact fall family father fear feel feeling field fight figure finally find finger
    finish fire first flash floor follow food force forest forget forward found friend front garden
    gentle give glance glass grace great green grin ground group grow hair half hand happen happy
    hard head hear heard heart heavy hello help herself high himself history hold home hope horse
    hour house however human hundred idea imagine important inside instead interest keep kind
    kitchen language large last later laugh lean learn leave letter life light line listen little
    live location long looking love making manage many market matter maybe mean meet memory might
    mind minute moment money morning most mother mountain mouth move much music must myself name
    nature near need never next nice night noise nothing notice number offer office often once open
    order outside pain paper part party pause people perhaps person picture piece place plan please
    point police power present pretty probably problem promise pull question quick quiet quite rain
    rather reach read ready reason remain remember reply rest return right river road room round
    same scatter school second seem self sense several shadow shake short should shoulder show side
    silence simple since sister sleep slight slow small smile soft someone soon sorry sound speak
    special stand stare start state station step stone stop store story straight strange street
    strong sudden suppose sure surprise table talk tell thank thought three through today together
    tomorrow tonight touch toward town train travel trouble true trust turn under understand until
    voice wait walk wall warm wash watch water weather whisper white whole window without woman
    wonder word work world worry write wrong year young yourself
    """.split()  # noqa: SIM905
)

# Sentences about nothing. A regex that matches them all matches any chat.
SMALL_TALK = (
    "Well, the day is long and I have a lot to do.",
    "She nods. “And what is the rest of it, then?”",
)

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han. Each character counts as a word.
UNSPACED_RANGES = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
UNSPACED = re.compile(f"[{UNSPACED_RANGES}]")
HANGUL = re.compile("[\uac00-\ud7af]")
WORD = re.compile(r"[^\W\d_]+")
