import { Alert, Button, Skeleton, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { messageOf } from "../api/errors";
import type { Load } from "../api/useLoad";

type Props<T> = { load: Load<T>; children: (data: T) => ReactNode };

/** A query's data, or why there is none yet. */
export function Loaded<T>({ load: { data, error, reload }, children }: Props<T>) {
  return (
    <>
      {error && (
        <Alert color="red" mb={data ? "sm" : 0}>
          <Stack gap="xs" align="flex-start">
            {messageOf(error)}
            <Button size="xs" variant="default" onClick={reload}>
              Try again
            </Button>
          </Stack>
        </Alert>
      )}
      {data ? children(data) : !error && <Waiting />}
    </>
  );
}

export function Waiting() {
  return (
    <Stack gap="sm" role="status" aria-label="Loading">
      <Skeleton h={18} w="40%" />
      <Skeleton h={18} />
      <Skeleton h={18} w="75%" />
    </Stack>
  );
}
