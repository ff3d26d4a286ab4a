import { useEffect, useRef, useState } from "react";
import { messageOf } from "../api/errors";
import { AskThinkDocument, AskTwinDocument, type SaidFragment } from "../api/generated";
import { subscribe } from "../api/socket";

export type Turn = {
  message: string;
  step?: string;
  words: string;
  answer?: Extract<SaidFragment, { __typename: "Answer" }>;
  problem?: string;
};

function after(turn: Turn, event: SaidFragment): Turn {
  if (event.__typename === "AssistantStep") return { ...turn, step: event.title };
  if (event.__typename === "AssistantWords") return { ...turn, words: turn.words + event.text };
  return { ...turn, words: event.text, answer: event };
}

export function useConversation(entityId?: string) {
  const [turns, setTurns] = useState<Turn[]>([]);
  const hangUp = useRef(() => {});
  useEffect(() => () => hangUp.current(), []);

  const amend = (change: (turn: Turn) => Turn) =>
    setTurns((all) => all.map((turn) => (turn === all.at(-1) ? change(turn) : turn)));
  const endWith = (problem: string) => amend((turn) => (turn.answer ? turn : { ...turn, problem }));
  function begin(message: string) {
    hangUp.current();
    setTurns((all) => [...all, { message, words: "" }]);
    return {
      onData: ({ event }: { event: SaidFragment }) => amend((turn) => after(turn, event)),
      onEnd: (error?: unknown) => endWith(messageOf(error)),
    };
  }

  const last = turns.at(-1);
  return {
    turns,
    isAnswering: last !== undefined && !last.answer && !last.problem,
    ask(message: string) {
      const conversationId = turns.findLast((one) => one.answer?.conversationId)?.answer
        ?.conversationId;
      const input = { message, entityId, conversationId };
      hangUp.current = subscribe(AskTwinDocument, { input }, begin(message));
    },
    think(about: string, message: string) {
      hangUp.current = subscribe(AskThinkDocument, { entityId: about }, begin(message));
    },
    stop() {
      hangUp.current();
      endWith("Stopped.");
    },
  };
}
