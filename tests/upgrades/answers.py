"""How today's answer to an old operation may differ from the old answer."""

import re

# Paths, such as `/data/syncs/nodes/0/status`, whose values are not compared. Where a later release
# corrects or rewords an answer, add its path here, with the reason.
UNCOMPARED = re.compile(
    r"""
      /(cursor|endCursor|feedCursor)$   # their content is internal; old ones are tried as arguments
    | /presence$                        # Redis holds it, for a minute
    | /languageModel/host$              # a setting
    """,
    re.VERBOSE,
)
# Lists that say what the release offers, to which a later one may add.
CATALOGUES = re.compile(
    r"/(actionTypes|agents|connectorVendors|definition|entityTypes|findingRules|navigation)(/|$)"
)


def changes(old, new, path=""):
    if old == new or UNCOMPARED.search(path):
        return []
    if isinstance(old, dict) and isinstance(new, dict):
        keys = old | new
        return [one for key in keys for one in changes(old.get(key), new.get(key), f"{path}/{key}")]
    if isinstance(old, list) and isinstance(new, list):
        places = [(f"{path}/{n}", item) for n, item in enumerate(old)]
        if CATALOGUES.search(path):
            lost = (one for one in places if all(changes(one[1], now, one[0]) for now in new))
            return [f"{place}: {item!r:.200} has changed or gone" for place, item in lost]
        if len(old) == len(new):
            pairs = zip(places, new, strict=True)
            return [one for (place, item), now in pairs for one in changes(item, now, place)]
    return [f"{path}: was {old!r:.200}, is {new!r:.200}"]
