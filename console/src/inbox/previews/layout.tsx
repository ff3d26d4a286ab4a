/** What every preview is laid out with. */
import { Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack component="section" aria-label={title} gap="xs">
      <Title order={3}>{title}</Title>
      {children}
    </Stack>
  );
}

export function Facts({ children }: { children: ReactNode }) {
  return <dl className="inbox-facts">{children}</dl>;
}

/** Left out if there is nothing to say. */
export function Fact({ name, children }: { name: string; children: ReactNode }) {
  if (!children) return null;
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}
