import { Button, Paper, Stepper } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import {
  type OnboardingStep,
  SetupDocument,
  type SetupQuery,
  SkipSetupDocument,
} from "../api/generated";
import { useChange } from "../api/useChange";
import { useLoad } from "../api/useLoad";
import { Loaded } from "../parts/Loaded";
import { NotFound } from "../parts/NotFound";
import { Page } from "../parts/Page";
import { paths } from "../paths";
import { useWorkspace } from "../shell/workspace";
import * as steps from "./steps";

const STEPS = [
  { step: "USE_CASE", title: "Purpose", Question: steps.UseCase },
  { step: "INDUSTRY", title: "Company", Question: steps.Industry },
  { step: "DEPARTMENT", title: "Team", Question: steps.Department },
  { step: "GOAL", title: "Goal", Question: steps.Goal },
  { step: "SOURCES", title: "Sources", Question: steps.Sources },
  { step: "FIRST_LOAD", title: "First load", Question: steps.FirstLoad },
] satisfies { step: OnboardingStep; title: string; Question: unknown }[];

export default function Onboarding() {
  return useWorkspace().can("OPERATE") ? <Setup /> : <NotFound what="page" />;
}

function Setup() {
  const load = useLoad(SetupDocument, {});
  const skip = useChange(SkipSetupDocument);
  const { reload } = useWorkspace();
  const navigate = useNavigate();
  async function leave() {
    if (!(await skip.run({}))) return;
    reload();
    navigate(paths.sources);
  }
  return (
    <Page
      title="Set up your workspace"
      subtitle="Your answers choose the menu and the types of record. You can change them later."
      actions={
        load.data?.onboarding.isNeeded && (
          <Button variant="subtle" onClick={leave}>
            Skip
          </Button>
        )
      }
    >
      <Paper p="lg">
        <Loaded load={load}>{({ onboarding }) => <Steps answers={onboarding} />}</Loaded>
      </Paper>
    </Page>
  );
}

function Steps({ answers }: { answers: SetupQuery["onboarding"] }) {
  const next = STEPS.findIndex(({ step }) => step === (answers.nextStep ?? "FIRST_LOAD"));
  const [active, setActive] = useState(next);
  return (
    <Stepper
      active={active}
      onStepClick={setActive}
      size="sm"
      iconSize={28}
      wrap={false}
      className="steps"
    >
      {STEPS.map(({ step, title, Question }, index) => (
        <Stepper.Step key={step} label={title} allowStepSelect={index <= next}>
          <Question answers={answers} onAnswered={() => setActive(index + 1)} />
        </Stepper.Step>
      ))}
    </Stepper>
  );
}
