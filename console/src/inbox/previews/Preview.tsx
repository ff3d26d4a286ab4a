import type { MergeInput, ReviewedFragment } from "../../api/generated";
import { isOpen } from "../kinds";
import { Action } from "./Action";
import { Hold } from "./Hold";
import { Merge } from "./Merge";
import { Share } from "./Share";
import { Triage } from "./Triage";

type Props = { item: ReviewedFragment; merge?: MergeInput; onChoose: (merge: MergeInput) => void };

export function Preview({ item, merge, onChoose }: Props) {
  switch (item.__typename) {
    case "MergeCandidate":
      return (
        <Merge
          candidate={item}
          isOpen={isOpen(item)}
          choice={merge}
          onChoose={item.approvalRefusal ? undefined : onChoose}
        />
      );
    case "DeletionHold":
      return <Hold hold={item} isOpen={isOpen(item)} />;
    case "ActionProposal":
      return <Action action={item} />;
    case "RiskAcceptance":
    case "BaselineChange":
      return <Triage proposal={item} />;
    case "MemoryShare":
      return <Share share={item} />;
  }
}
