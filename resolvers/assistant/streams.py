"""Think and Twin as they work. Ending the subscription hangs up on the language model."""

import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from functools import partial
from typing import Annotated, Any

import strawberry

from domain.assistant import events
from domain.assistant.briefing import tell_briefing
from domain.assistant.chat import LONGEST_KEY, chat
from domain.assistant.conversations import Ask, ConversationKind
from domain.assistant.inquiry import LONGEST_QUESTION, Inquiry, Interrupted
from domain.assistant.think import think
from domain.assistant.tools import Tool
from domain.language.consent import ModelUse, model_for, why_no_model
from resolvers.assistant.answers import Answer, Citation, citations_of
from resolvers.assistant.briefing import Mine
from resolvers.assistant.language import draw_on_model
from resolvers.assistant.tools import run_tool
from resolvers.context import Info
from resolvers.fields import about, given, option, resolver, stored, subscription

RECHECK_SECONDS = 2

UseModel = Annotated[bool, about("False for a rule-based answer, even if a model may be used.")]


@strawberry.type(description="Something has been looked up.")
class AssistantStep:
    record: strawberry.Private[events.Step]

    title: str = stored("What was done.")

    @resolver("What it found, numbered as the answer will cite it.")
    async def evidence(self, info: Info) -> list[Citation]:
        return await citations_of(info, self.record.evidence)


@strawberry.type(description="The next part of the answer.")
class AssistantWords:
    record: strawberry.Private[events.Words]

    text: str = stored("Plain text, to add to what has come.")


AssistantEvent = Annotated[
    AssistantStep | AssistantWords | Answer,
    strawberry.union("AssistantEvent", description="Steps and words, and last the answer."),
]
_OBJECTS: dict[type, Callable[..., AssistantEvent]] = {
    events.Step: AssistantStep,
    events.Words: AssistantWords,
    events.Answer: Answer,
}


@strawberry.input(description="A message to Twin.")
class TwinInput:
    message: str = given(f"Up to {LONGEST_QUESTION:,} characters.")
    conversation_id: strawberry.ID | None = option("The one to continue. Otherwise one is started.")
    kind: ConversationKind = option("Of a new conversation.", ConversationKind.CHAT)
    entity_id: strawberry.ID | None = option("What it is about. By default, the conversation's.")
    key: str | None = option(
        f"Up to {LONGEST_KEY} characters, such as a UUID. Sent again, as on a reconnection, it"
        " gives the saved answer and asks nothing twice."
    )


async def _stream(
    info: Info, use_model: bool, answer: Callable[[Inquiry], AsyncGenerator[events.Event]]
) -> AsyncGenerator[AssistantEvent]:
    context = info.context
    member, offered = context.member, context.services.language_model
    model = model_for(offered, member.tenant, ModelUse.ASSISTANT) if use_model else None
    why = why_no_model(offered) if use_model else "no model was asked for"

    async def recheck() -> None:
        await context.sign_in()
        if context.visibility.hidden != member.visibility.hidden:
            raise Interrupted("what you may see has changed: ask again")
        if model and not model_for(model, context.member.tenant, ModelUse.ASSISTANT):
            raise Interrupted("the tenant has opted out of the language model: ask again")

    async def run(tool: Tool) -> Any:
        await recheck()
        return await run_tool(info.schema, context, tool)

    count_question = partial(draw_on_model, info, ModelUse.ASSISTANT)
    inquiry = Inquiry(member, run, context.transaction, model, why, count_question)
    checked_at = time.monotonic()
    async with aclosing(answer(inquiry)) as stream:
        async for event in stream:
            if time.monotonic() - checked_at > RECHECK_SECONDS:
                await recheck()
                checked_at = time.monotonic()
            yield _OBJECTS[type(event)](record=event)


@strawberry.type
class AssistantSubscriptions:
    @subscription("Analyse one entity: steps, evidence, a conclusion, and actions to propose.")
    def think(
        self,
        info: Info,
        entity_id: Annotated[strawberry.ID, about("The entity.")],
        question: Annotated[str | None, about("What a model should attend to.")] = None,
        use_model: UseModel = True,
    ) -> AsyncGenerator[AssistantEvent, None]:
        return _stream(info, use_model, partial(think, entity_id=entity_id, question=question))

    @subscription("Chat, brainstorm or draft. The turn is saved, unless an API key sends it.")
    def twin(
        self,
        info: Info,
        input: Annotated[TwinInput, about("The message.")],
        use_model: UseModel = True,
    ) -> AsyncGenerator[AssistantEvent, None]:
        return _stream(info, use_model, partial(chat, ask=Ask(**vars(input))))

    @subscription("The top of `briefing`, told as one text.")
    def twin_briefing(
        self, info: Info, mine: Mine = False, use_model: UseModel = True
    ) -> AsyncGenerator[AssistantEvent, None]:
        return _stream(info, use_model, partial(tell_briefing, mine=mine))
