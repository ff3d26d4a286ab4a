"""The schema: every feature's roots."""

from datetime import datetime
from functools import cache

import strawberry
from graphql import GraphQLError
from strawberry.extensions.runner import SchemaExtensionsRunner
from strawberry.schema.config import StrawberryConfig
from strawberry.schema.name_converter import NameConverter
from strawberry.types import ExecutionContext
from strawberry.types.execution import PreExecutionError
from strawberry.utils.str_converters import to_camel_case

from resolvers.access import AccessQueries
from resolvers.actions.mutations import ActionMutations
from resolvers.actions.policies import PolicyMutations, PolicyQueries
from resolvers.agents import AgentMutations, AgentQueries
from resolvers.assistant.briefing import BriefingMutations, BriefingQueries
from resolvers.assistant.conversations import ConversationMutations, ConversationQueries
from resolvers.assistant.drafts import DraftMutations, DraftQueries
from resolvers.assistant.language import LanguageMutations, LanguageQueries
from resolvers.assistant.streams import AssistantSubscriptions
from resolvers.audit import AuditQueries
from resolvers.blast_radius import BlastRadiusQueries
from resolvers.chains import ChainMutations, ChainQueries
from resolvers.column_advice import ColumnAdviceMutations
from resolvers.connectors.connector import ConnectorQueries
from resolvers.connectors.mutations import ConnectorMutations
from resolvers.connectors.slack import SlackMutations
from resolvers.dashboards.queries import DashboardMutations, DashboardQueries
from resolvers.definitions import DefinitionMutations, DefinitionQueries
from resolvers.entities.accounts import AccountQueries
from resolvers.entities.business import Record
from resolvers.entities.objects import OBJECTS
from resolvers.entities.queries import EntityQueries
from resolvers.entity360 import Entity360Queries
from resolvers.errors import add_code
from resolvers.evidence import EvidenceMutations, EvidenceQueries
from resolvers.executor import Executor
from resolvers.exposure.automations import ExposureQueries
from resolvers.exposure.claiming import DataClaimMutations
from resolvers.exposure.links import DataLinkQueries
from resolvers.files import FileMutations, FileQueries
from resolvers.findings import FindingQueries
from resolvers.hitl.queue import ITEM_OBJECTS, HitlMutations, HitlQueries, HitlSubscriptions
from resolvers.idempotency import Idempotency
from resolvers.identity.federation import FederationMutations
from resolvers.identity.joining import JoiningMutations, JoiningQueries
from resolvers.identity.keys import KeyMutations, KeyQueries
from resolvers.identity.members import MemberMutations, MemberQueries
from resolvers.identity.sessions import SessionMutations, SessionQueries
from resolvers.identity.tickets import TicketMutations
from resolvers.knowledge.documents import DocumentQueries
from resolvers.knowledge.mutations import DocumentMutations
from resolvers.limits.screening import screen
from resolvers.memories.memory import MemoryQueries
from resolvers.memories.mutations import MemoryMutations
from resolvers.memories.suggestions import ContextMutations
from resolvers.merges import MergeMutations, MergeQueries
from resolvers.node import NodeQueries
from resolvers.paths import PathQueries
from resolvers.plans import PlanQueries
from resolvers.posture import PostureQueries
from resolvers.quarantine import QuarantineMutations, QuarantineQueries
from resolvers.records import RecordMutations
from resolvers.rules import RuleMutations, RuleQueries
from resolvers.scalars import DATE_TIME
from resolvers.search import SearchQueries
from resolvers.signal_triage import SignalMutations
from resolvers.signals import SignalQueries, SignalSubscriptions
from resolvers.situations import SituationQueries
from resolvers.support import SupportMutations, SupportQueries
from resolvers.syncs.health import HealthQueries
from resolvers.syncs.recovery import RecoveryMutations, RecoveryQueries
from resolvers.syncs.sync import SyncQueries, SyncSubscriptions
from resolvers.tenant import TenantMutations
from resolvers.triage import TriageMutations
from resolvers.viewer import ViewerQueries
from resolvers.workspace.navigation import NavigationQueries
from resolvers.workspace.onboarding import OnboardingMutations, OnboardingQueries
from resolvers.workspace.presence import PresenceMutations, PresenceSubscriptions
from resolvers.workspace.spaces import SpaceQueries
from resolvers.workspace.view_changes import ViewMutations
from resolvers.workspace.views import ViewQueries


@strawberry.type(description="All reads are within the tenant that the token names.")
class Query(
    NodeQueries,
    ViewerQueries,
    SessionQueries,
    JoiningQueries,
    MemberQueries,
    KeyQueries,
    OnboardingQueries,
    NavigationQueries,
    SpaceQueries,
    ViewQueries,
    EntityQueries,
    AccountQueries,
    Entity360Queries,
    MemoryQueries,
    DefinitionQueries,
    MergeQueries,
    SyncQueries,
    HealthQueries,
    QuarantineQueries,
    FileQueries,
    PathQueries,
    FindingQueries,
    EvidenceQueries,
    SignalQueries,
    SituationQueries,
    AgentQueries,
    HitlQueries,
    AuditQueries,
    PlanQueries,
    SupportQueries,
    RecoveryQueries,
    AccessQueries,
    BlastRadiusQueries,
    ExposureQueries,
    DataLinkQueries,
    ChainQueries,
    RuleQueries,
    PostureQueries,
    DashboardQueries,
    SearchQueries,
    DocumentQueries,
    ConnectorQueries,
    PolicyQueries,
    LanguageQueries,
    BriefingQueries,
    ConversationQueries,
    DraftQueries,
):
    pass


@strawberry.type(description="Send `x-idempotency-key` to make one safe to repeat.")
class Mutation(
    SessionMutations,
    JoiningMutations,
    FederationMutations,
    MemberMutations,
    KeyMutations,
    TicketMutations,
    OnboardingMutations,
    ViewMutations,
    PresenceMutations,
    RecordMutations,
    DocumentMutations,
    MemoryMutations,
    ContextMutations,
    MergeMutations,
    DefinitionMutations,
    HitlMutations,
    RecoveryMutations,
    QuarantineMutations,
    FileMutations,
    ColumnAdviceMutations,
    TenantMutations,
    TriageMutations,
    DataClaimMutations,
    SignalMutations,
    AgentMutations,
    RuleMutations,
    ChainMutations,
    SupportMutations,
    EvidenceMutations,
    DashboardMutations,
    ConnectorMutations,
    SlackMutations,
    ActionMutations,
    PolicyMutations,
    LanguageMutations,
    BriefingMutations,
    ConversationMutations,
    DraftMutations,
):
    pass


@strawberry.type(description="Served over graphql-transport-ws and graphql-sse.")
class Subscription(
    SignalSubscriptions,
    HitlSubscriptions,
    SyncSubscriptions,
    PresenceSubscriptions,
    AssistantSubscriptions,
):
    pass


class _Names(NameConverter):
    """Strawberry would spell each argument's name anew for every call."""

    apply_naming_config = staticmethod(cache(to_camel_case))


class _Schema(strawberry.Schema):
    async def _prepare_operation_async(
        self, context: ExecutionContext, extensions_runner: SchemaExtensionsRunner
    ) -> PreExecutionError | None:
        """Not an extension: on a stream, Strawberry does not catch what one raises this early."""
        if context.query and (errors := await screen(context)):
            return PreExecutionError(data=None, errors=errors)
        return await super()._prepare_operation_async(context, extensions_runner)

    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        for error in errors:
            add_code(error)


schema = _Schema(
    query=Query,
    mutation=Mutation,
    subscription=Subscription,
    types=[Record, *OBJECTS.values(), *ITEM_OBJECTS.values()],
    config=StrawberryConfig(scalar_map={datetime: DATE_TIME}, name_converter=_Names()),
    execution_context_class=Executor,
    extensions=[Idempotency],
)
