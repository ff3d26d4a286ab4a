import { Alert, Button, Stack, TextInput } from "@mantine/core";
import { type ReactNode, type SubmitEvent, useState } from "react";
import type { AnyVariables, TypedDocumentNode } from "urql";
import * as api from "../api/generated";
import { useChange } from "../api/useChange";
import { AddSource } from "../parts/AddSource";
import { Empty } from "../parts/Empty";
import { useWorkspace } from "../shell/workspace";
import { OneOf, SomeOf } from "./Choices";

type Step = { answers: api.SetupQuery["onboarding"]; onAnswered: () => void };

export function UseCase({ answers, onAnswered }: Step) {
  const [useCase, setUseCase] = useState(answers.useCase);
  return (
    <Answer by={api.AnswerUseCaseDocument} is={useCase && { useCase }} onAnswered={onAnswered}>
      <OneOf
        label="What will you use Spine for?"
        choices={answers.choices.useCases}
        value={useCase}
        onChange={setUseCase}
      />
    </Answer>
  );
}

export function Industry({ answers, onAnswered }: Step) {
  const [industry, setIndustry] = useState(answers.industry);
  const [size, setSize] = useState(answers.size);
  return (
    <Answer
      by={api.AnswerIndustryDocument}
      is={industry && size && { industry, size }}
      onAnswered={onAnswered}
    >
      <OneOf
        label="Your industry"
        choices={answers.choices.industries}
        value={industry}
        onChange={setIndustry}
      />
      <OneOf label="Your size" choices={answers.choices.sizes} value={size} onChange={setSize} />
    </Answer>
  );
}

export function Department({ answers, onAnswered }: Step) {
  const [chosen, setChosen] = useState(answers.department);
  const department = chosen ?? answers.choices.suggestedDepartment;
  return (
    <Answer
      by={api.AnswerDepartmentDocument}
      is={department && { department }}
      onAnswered={onAnswered}
    >
      <OneOf
        label="Which team are you in?"
        choices={answers.choices.departments}
        value={department}
        onChange={setChosen}
      />
    </Answer>
  );
}

export function Goal({ answers, onAnswered }: Step) {
  const [name, setName] = useState(useWorkspace().viewer.tenant.name);
  const [typed, setTyped] = useState(answers.goal);
  const goal = typed ?? answers.choices.suggestedGoal ?? "";
  return (
    <Answer by={api.AnswerGoalDocument} is={{ goal, name }} onAnswered={onAnswered}>
      <TextInput
        label="What do you want to achieve?"
        required
        maw={560}
        value={goal}
        onChange={(event) => setTyped(event.target.value)}
      />
      <TextInput
        label="The workspace's name"
        required
        maw={560}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
    </Answer>
  );
}

export function Sources({ answers, onAnswered }: Step) {
  const [sources, setSources] = useState(answers.sources ?? []);
  return (
    <Answer
      by={api.AnswerSourcesDocument}
      is={sources.length ? { sources } : null}
      onAnswered={onAnswered}
    >
      <SomeOf
        label="What will you bring in?"
        choices={answers.choices.sources}
        value={sources}
        onChange={setSources}
      />
    </Answer>
  );
}

export function FirstLoad() {
  return (
    <Empty title="Bring in your first data" action={<AddSource />}>
      Drop an export, or connect a provider. You can check how a file is read before anything is
      stored.
    </Empty>
  );
}

type Props<V> = {
  by: TypedDocumentNode<{ result: api.AnsweredFragment }, V>;
  is: NoInfer<V> | null;
  onAnswered: () => void;
  children: ReactNode;
};

function Answer<V extends AnyVariables>({ by, is, onAnswered, children }: Props<V>) {
  const { run, running, problem } = useChange(by, { inline: true });
  async function submit(event: SubmitEvent) {
    event.preventDefault();
    if (is && (await run(is))) onAnswered();
  }
  return (
    <form onSubmit={submit}>
      <Stack mt="md" gap="lg">
        {children}
        {problem && <Alert color="red">{problem}</Alert>}
        <Button type="submit" disabled={!is} loading={running} mr="auto">
          Continue
        </Button>
      </Stack>
    </form>
  );
}
