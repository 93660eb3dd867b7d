import pytest

from studio.engine.javascript.regex_risk import Risk, risk_of

KEYS = {
    Risk.NONE: [r"/\bbells?\b/i", "/gr[ae]y|silver/", r"/\d{2,4}/", "/(old )?(mill|weir)s?/"],
    Risk.LOW: ["/old.*gate/", r"/red\s+fox\w*/", "/(ha)+/", r"/\d{3,}/"],
    Risk.HIGH: ["/(a+)+$/", "/(x|xx)*y/", "/.*.*.*=/", "/(a?){30}a{30}/", "/" + "(?:a|a)" * 40 + "b/"],
}


@pytest.mark.parametrize(("key", "risk"), [(key, risk) for risk, keys in KEYS.items() for key in keys])
def test_the_risk_follows_from_the_syntax(key, risk):
    assert risk_of(key) is risk
