"""Steps into one tenant's jobs. Those that earlier tests have left running go on as usual."""

from structlog.contextvars import get_contextvars


def before_step(monkeypatch, workspace, module, name, interfere):
    real = getattr(module, name)

    async def step(*arguments, **options):
        if get_contextvars().get("tenant_id") == str(workspace.tenant_id):
            await interfere()
        return await real(*arguments, **options)

    monkeypatch.setattr(module, name, step)


def failing(monkeypatch, workspace, module, name, times):
    """Make a step raise, as a broken disk or a bug would. Returns the faults still to come."""
    faults = [RuntimeError("quotes a record") for _ in range(times)]

    async def fail():
        if faults:
            raise faults.pop()

    before_step(monkeypatch, workspace, module, name, fail)
    return faults
