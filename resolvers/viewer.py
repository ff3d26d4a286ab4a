"""Who is calling."""

import strawberry

from domain.identity.users import Belonging, tenants_of
from domain.tenancy import members, tenants
from domain.tenancy.roles import MemberRole
from resolvers.context import Info
from resolvers.fields import resolver, stored
from resolvers.identity.members import Member
from resolvers.projection import Projection
from resolvers.tenant import Tenant


@strawberry.type(description="A tenant that the caller belongs to.")
class TenantMembership:
    record: strawberry.Private[Belonging]

    tenant_id: strawberry.ID = stored("For `refreshSession`.")
    slug: str = stored("Its short name.")
    name: str = stored("What to call it.")
    role: MemberRole = stored("Their role there.")
    suspended: bool = stored("Whether the operator has suspended it.")


@strawberry.type(description="The member whom the token names.")
class Viewer:
    record: strawberry.Private[members.Member]

    user_id: str = stored("Who they are.")
    role: MemberRole = stored("What they may do.")

    @resolver("Their name, address and grant.")
    def member(self) -> Member:
        return Member(record=self.record.membership)

    @resolver("What they may see and do, through this credential.")
    def projection(self) -> Projection:
        return Projection(record=self.record)

    @resolver("Every tenant that they can switch to. Without a session, only this one.")
    async def memberships(self, info: Info) -> list[TenantMembership]:
        own = self.record
        if own.session_id is None:
            here = Belonging(own.tenant_id, own.tenant.slug, own.tenant.name, own.role)
            return [TenantMembership(record=here)]
        theirs = await tenants_of(info.context.services.database, own.user_id)
        return [TenantMembership(record=one) for one in theirs]

    @resolver("Their tenant.")
    async def tenant(self, info: Info) -> Tenant:
        async with info.context.transaction() as tx:
            return Tenant(record=await tenants.load_tenant(tx))


@strawberry.type
class ViewerQueries:
    @resolver("Who is calling.")
    def viewer(self, info: Info) -> Viewer:
        return Viewer(record=info.context.member)
