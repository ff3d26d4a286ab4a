"""Where vendors reach Spine: the end of a consent page, and webhooks."""

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from app.web.responses import context_of
from app.web.slack import answer_slack
from domain.connectors import ingress
from domain.connectors.authorizing import way_back
from domain.connectors.ingress import Address, Verified
from domain.errors import Unauthenticated
from domain.vendors.signed_webhook import SignedWebhook
from domain.vendors.slack import Slack
from domain.vendors.webhooks import Delivery
from resolvers.limits.rates import count_address


async def callback(request: Request) -> Response:
    database = context_of(request).services.database
    page = await way_back(database, request.path_params["vendor"], request.query_params)
    return RedirectResponse(page, 303, {"Cache-Control": "no-store"})


async def webhook(request: Request) -> Response:
    database, verified = context_of(request).services.database, await _verified(request)
    if verified.vendor is SignedWebhook and verified.address:
        type_, limits = request.query_params.get("type"), request.state.limits
        sync = await ingress.take_records(database, verified, verified.address, type_, limits)
        return JSONResponse({"id": sync.id, "status": sync.status}, 202)
    if verified.vendor is Slack:
        return await answer_slack(context_of(request).services, verified)
    await ingress.take_notices(database, verified)
    return JSONResponse({}, 202)


async def _verified(request: Request) -> Verified:
    """A vendor's few addresses serve many tenants, so only unsigned calls count by address."""
    context, path = context_of(request), request.path_params
    services, url = context.services, request.url
    address = Address(path["tenant"], path["id"]) if "tenant" in path else None
    public_url = services.gateway.public_url or f"{url.scheme}://{url.netloc}"
    called = f"{public_url}{url.path}{url.query and '?'}{url.query}"
    delivery = Delivery(called, request.headers, await request.body())
    try:
        verified = await ingress.verify(
            services.database, services.gateway, path["vendor"], address, delivery
        )
    except Unauthenticated:
        await count_address(context)
        raise
    await services.throttle.count_if_able(services.credential_rate, url.path)
    return verified
