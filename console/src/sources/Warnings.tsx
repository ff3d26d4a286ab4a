import { Alert, List } from "@mantine/core";

export function Warnings({ warnings, scanErrors }: { warnings: string[]; scanErrors: string[] }) {
  return (
    <>
      <Notes title="Incomplete, so nothing absent is removed" notes={scanErrors} />
      <Notes title="Worth checking" notes={warnings} />
    </>
  );
}

function Notes({ title, notes }: { title: string; notes: string[] }) {
  if (!notes.length) return null;
  return (
    <Alert color="yellow" bg="yellow.0" title={title} role="note">
      <List size="sm" spacing={4} listStyleType="none" p={0}>
        {[...new Set(notes)].map((note) => (
          <List.Item key={note}>{note}</List.Item>
        ))}
      </List>
    </Alert>
  );
}
