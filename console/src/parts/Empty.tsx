import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

type Props = { title: string; children?: ReactNode; action?: ReactNode };

export function Empty({ title, children, action }: Props) {
  return (
    <Stack align="center" gap={6} py="xl" px="md" ta="center">
      <Text fw={500}>{title}</Text>
      {children && (
        <Text c="dimmed" size="sm" maw={440} mb={action ? "xs" : 0}>
          {children}
        </Text>
      )}
      {action}
    </Stack>
  );
}
