import { Alert, Button, PasswordInput, Stack, Text, TextInput } from "@mantine/core";
import type { ReactNode, SubmitEvent } from "react";
import { useNavigate } from "react-router";
import type { TypedDocumentNode } from "urql";
import * as api from "../api/generated";
import { signIn } from "../api/session";
import { useChange } from "../api/useChange";
import { useLoad } from "../api/useLoad";
import { label } from "../format";
import { Loaded } from "../parts/Loaded";
import { paths } from "../paths";

const email = (
  <TextInput name="email" label="Email" type="email" autoComplete="username" required />
);

export function SignInForm() {
  return (
    <Form mutation={api.EnterWithPasswordDocument} action="Sign in">
      {email}
      <PasswordInput name="password" label="Password" autoComplete="current-password" required />
    </Form>
  );
}

export function SignUpForm() {
  return (
    <Form
      mutation={api.EnterAsFounderDocument}
      action="Create the workspace"
      goTo={paths.onboarding}
    >
      <TextInput name="name" label="Your name" autoComplete="name" required />
      <TextInput name="tenantName" label="Organisation" autoComplete="organization" required />
      {email}
      <NewPassword description="At least 10 characters" />
    </Form>
  );
}

export function JoinForm({ token }: { token: string }) {
  const load = useLoad(api.InvitedDocument, { token });
  return (
    <Loaded load={load}>
      {({ invitationOffer: offer }) =>
        offer ? (
          <Form mutation={api.EnterByInvitationDocument} action="Join" goTo={paths.home}>
            <Text size="sm">
              {offer.tenantName} invites {offer.email}. Role: {label(offer.role)}.
            </Text>
            <input type="hidden" name="token" value={token} />
            <TextInput name="name" label="Your name" autoComplete="name" required />
            <NewPassword description="At least 10 characters, or your own if you have an account" />
          </Form>
        ) : (
          <Alert color="red">This invitation has been used or withdrawn, or has expired.</Alert>
        )
      }
    </Loaded>
  );
}

function NewPassword({ description }: { description: string }) {
  return (
    <PasswordInput
      name="password"
      label="Password"
      description={description}
      autoComplete="new-password"
      required
    />
  );
}

type Props<I> = {
  mutation: TypedDocumentNode<{ result: api.EnteredFragment }, { input: I }>;
  action: string;
  goTo?: string;
  children: ReactNode;
};

/** Its inputs are named as the fields of the mutation's `input`. */
function Form<I>({ mutation, action, goTo, children }: Props<I>) {
  const { run, running, problem } = useChange(mutation, { inline: true });
  const navigate = useNavigate();
  async function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const result = await run({ input: Object.fromEntries(new FormData(event.currentTarget)) as I });
    if (!result?.session) return;
    if (goTo) navigate(goTo, { replace: true });
    await signIn(result.session);
  }
  return (
    <form onSubmit={submit}>
      <Stack gap="sm">
        {children}
        {problem && <Alert color="red">{problem}</Alert>}
        <Button type="submit" variant="light" loading={running} mt={4}>
          {action}
        </Button>
      </Stack>
    </form>
  );
}
