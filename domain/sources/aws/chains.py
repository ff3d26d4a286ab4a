"""Draws which principals can assume which roles."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import takewhile

from domain.authority.overlap import outline
from domain.ids import digest
from domain.registry.graph import EdgeType
from domain.sources.aws.arn import Key, iam_key, without_path
from domain.sources.aws.canvas import AwsCanvas
from domain.sources.aws.evaluation import Caller, evaluate
from domain.sources.aws.objects import Object
from domain.sources.aws.rules import Rule, depends_on_caller
from domain.sources.aws.trust import ASSUME_ROLE, aws_principals, statements_on
from domain.sources.decision import Verdict
from domain.sources.scan import Ref

_MOST_EDGES_EACH = 4  # beyond this many for each caller and role, they are joined through one node


class Chains:
    """Callers with the same rights are judged once against roles that treat them all alike."""

    def __init__(self, canvas: AwsCanvas, callers: Sequence[Caller]) -> None:
        self.canvas = canvas
        self.callers = {caller.principal.key: caller for caller in callers}
        self.named: list[tuple[Key, Object]] = []  # callers that a trust policy names
        self.open: list[Object] = []  # roles that may trust anyone
        self.delegating: dict[str, Object] = {}  # by ARN, roles that trust whole accounts
        self.particular: set[Key] = set()  # roles that tell such callers apart
        for caller in callers:
            self._index(caller.principal)
        self.arns = sorted(self.delegating)

    def _index(self, role: Object) -> None:
        statements = [statement for _, statement in statements_on(role, ASSUME_ROLE)]
        is_open = is_delegating = is_particular = False
        for statement in statements:
            principals = aws_principals(statement)
            named = [key for key in map(iam_key, principals) if key]
            is_inverted = statement.not_principal is not None
            is_particular |= is_inverted or (statement.effect == "Deny" and bool(named))
            if statement.effect == "Allow":
                self.named += ((key, role) for key in named)
                is_open |= is_inverted or "*" in principals
                is_delegating |= len(named) < len(principals)
        if is_open:
            self.open.append(role)
        elif is_delegating:
            self.delegating[role.arn] = role
        if (is_open or is_delegating) and (
            is_particular or (role.policy and depends_on_caller(role.policy))
        ):
            self.particular.add(role.key)

    def draw(self) -> None:
        # These come first, so that a named caller's own verdict stands over a stranger's.
        for key, role in self.named:
            if key in self.callers:
                self._join([self.callers[key]], self._assumable(self.callers[key], [role]))
        alike = defaultdict(list)
        for caller in self.callers.values():
            alike[_likeness(caller)].append(caller)
        for callers in alike.values():
            self._draw_alike(callers)

    def _draw_alike(self, callers: Sequence[Caller]) -> None:
        rules = _on_assuming(callers[0].entitlements.allows)
        roles = [*self.open, *self._within_reach(rules)]
        # A stranger with the same rights, so that being named in a trust policy does not count.
        first = callers[0].principal
        unnamed = first.model_copy(update={"key": first.key._replace(name="")})
        stranger = callers[0]._replace(principal=unnamed)
        general = [role for role in roles if role.key not in self.particular]
        self._join(callers, self._assumable(stranger, general))
        particular = [role for role in roles if role.key in self.particular]
        foreign = self._foreign(rules, first.key.account)
        for caller in callers:
            self._join([caller], self._assumable(caller, particular))
            for key, arn in foreign:
                self._claim(caller, key, arn)

    def _within_reach(self, rules: Iterable[Rule]) -> list[Object]:
        heads = {
            outline(pattern).head
            for rule in rules
            for pattern in (("*",) if rule.targets.negated else rule.targets.patterns)
        }
        arns = {arn for head in heads for arn in self._starting_with(head)}
        return [self.delegating[arn] for arn in sorted(arns)]

    def _starting_with(self, head: str) -> Iterator[str]:
        onwards = (self.arns[at] for at in range(bisect_left(self.arns, head), len(self.arns)))
        return takewhile(lambda arn: arn.startswith(head), onwards)

    def _assumable(self, caller: Caller, roles: Iterable[Object]) -> dict[Key, bool]:
        """Whether each role that the caller can assume is conditional."""
        verdicts = ((role, evaluate(caller, ASSUME_ROLE, role.arn, role).verdict) for role in roles)
        return {
            role.key: verdict is Verdict.CONDITIONAL or caller.entitlements.lacks_boundary
            for role, verdict in verdicts
            if verdict in (Verdict.ALLOW, Verdict.CONDITIONAL)
        }

    def _join(self, callers: Sequence[Caller], roles: dict[Key, bool]) -> None:
        source = self.canvas.source
        starts = [caller.principal.key.ref(source) for caller in callers]
        if len(starts) * len(roles) > _MOST_EDGES_EACH * (len(starts) + len(roles)):
            junction = self._junction(callers[0])
            for start in starts:
                self.canvas.edge(EdgeType.CAN_ASSUME, start, junction)
            starts = [junction]
        for key, conditional in roles.items():
            properties = {"conditional": True} if conditional else {}
            for start in starts:
                if start != (end := key.ref(source)):
                    self.canvas.edge(EdgeType.CAN_ASSUME, start, end, **properties)

    def _junction(self, caller: Caller) -> Ref:
        account = caller.principal.key.account
        key = Key("AccountTrust", account, digest(repr(_likeness(caller))))
        return self.canvas.node(
            "identity",
            key.ref(self.canvas.source),
            name=f"roles that trust account {account}",
            subtype=key.kind,
            platform_managed=True,
        )

    def _foreign(self, rules: Iterable[Rule], account: str) -> list[tuple[Key, str]]:
        """Roles of other accounts that are named outright, and that this source does not hold."""
        patterns = {p for rule in rules if not rule.targets.negated for p in rule.targets.patterns}
        arns = sorted(outline(p).text for p in patterns if outline(p).is_literal)
        return [
            (key, arn)
            for arn in arns
            if (key := iam_key(arn)) and key.kind == "Role"
            if key.account != account and key not in self.callers
        ]

    def _claim(self, caller: Caller, role: Key, arn: str) -> None:
        verdict = evaluate(caller, ASSUME_ROLE, arn).verdict
        if verdict in (Verdict.ALLOW, Verdict.CONDITIONAL):
            self.canvas.edge(
                EdgeType.CAN_ASSUME,
                caller.principal.key.ref(self.canvas.source),
                role.agreed_ref,
                subject=without_path(caller.principal.arn),
                conditional=verdict is Verdict.CONDITIONAL or caller.entitlements.lacks_boundary,
            )


def _on_assuming(rules: Iterable[Rule]) -> list[Rule]:
    return [rule for rule in rules if rule.actions.holds(ASSUME_ROLE)]


def _likeness(caller: Caller) -> Hashable:
    """All that decides whether it can assume a role which does not single it out."""
    held = caller.entitlements
    own, boundary = (
        tuple(
            sorted(
                {
                    (rule.allows, rule.is_certain, rule.targets.negated, rule.targets.patterns)
                    for rule in _on_assuming(rules)
                }
            )
        )
        for rules in ((*held.allows, *held.denies), held.boundary or ())
    )
    return caller.principal.key.account, own, boundary, held.boundary is None, held.lacks_boundary
