import { Anchor, Button, Divider, Image, Paper, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { WaysInDocument, type WaysInQuery } from "../api/generated";
import { signIn } from "../api/session";
import { useLoad } from "../api/useLoad";
import { Loaded } from "../parts/Loaded";
import mark from "../shell/mark.svg";
import { leaveForProvider } from "./arrival";
import { JoinForm, SignInForm, SignUpForm } from "./forms";

export function Entry() {
  useDocumentTitle("Sign in · Spine");
  const load = useLoad(WaysInDocument, {});
  return (
    <Stack component="main" maw={400} mx="auto" px="md" pt="10vh" pb="xl">
      <Stack align="center" gap={6} mb="xs" ta="center">
        <Image src={mark} alt="" w={44} />
        <Title order={1}>Spine</Title>
        <Text c="dimmed" size="sm">
          Your customers, and what can reach their data.
        </Text>
      </Stack>
      <Paper p="lg">
        <Loaded load={load}>{({ signInOptions }) => <Ways {...signInOptions} />}</Loaded>
      </Paper>
    </Stack>
  );
}

function Ways({ signUp, passwords, demoToken, providers }: WaysInQuery["signInOptions"]) {
  const [isFounding, setFounding] = useState(false);
  const invitation = useSearchParams()[0].get("invitation") ?? undefined;
  const offersDemo = demoToken && !invitation;
  const Form = isFounding ? SignUpForm : SignInForm;
  return (
    <Stack>
      {offersDemo && (
        <Button size="md" onClick={() => signIn({ accessToken: demoToken })}>
          Explore the demo
        </Button>
      )}
      {providers.map(({ name, label, url }) => (
        <Button key={name} variant="default" onClick={() => leaveForProvider(url, invitation)}>
          Continue with {label}
        </Button>
      ))}
      {passwords && (offersDemo || providers.length > 0) && <Divider label="or" />}
      {passwords && (invitation ? <JoinForm token={invitation} /> : <Form />)}
      {passwords && signUp && !invitation && (
        <Anchor component="button" size="sm" onClick={() => setFounding(!isFounding)}>
          {isFounding ? "I already have an account" : "Create a workspace"}
        </Anchor>
      )}
      {!passwords && !providers.length && !offersDemo && (
        <Text size="sm">
          This server has no way to sign in from a browser. Ask whoever runs it.
        </Text>
      )}
    </Stack>
  );
}
