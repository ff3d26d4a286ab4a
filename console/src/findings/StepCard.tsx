import { Badge, Group, Text, VisuallyHidden } from "@mantine/core";
import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { Bot, Box, Database, Fingerprint, Globe, KeyRound, Shield, User } from "lucide-react";
import { Link } from "react-router";
import type { TreeStepFragment as Step } from "../api/generated";
import { paths } from "../paths";
import { INDENT } from "./layout";
import { customers, RELATIONS } from "./wording";

export type StepNode = Node<{ step: Step; before?: Step; isOutline: boolean }, "step">;

const ICONS: Record<string, typeof Box> = {
  workload: Bot,
  identity: Fingerprint,
  role: Shield,
  resource: Database,
  connection: Globe,
  credential: KeyRound,
  owner: User,
};

export function StepCard({ data: { step, before, isOutline } }: NodeProps<StepNode>) {
  const { entity, kind, detail, warning, conditional, exposure } = step;
  const Icon = ICONS[entity.type] ?? Box;
  const relation = step.relation && RELATIONS[step.relation];
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <span className="relation" data-outline={isOutline || undefined} aria-hidden>
        {relation}
      </span>
      <Link
        to={paths.entity(entity.id)}
        className="step"
        data-cause={step.isCause || undefined}
        title={[kind, entity.name, detail].filter(Boolean).join("\n")}
      >
        {before && <VisuallyHidden>{`${before.entity.name} ${relation}`}</VisuallyHidden>}
        {step.isCause && <span className="cause">Root cause</span>}
        <Group gap={5} wrap="nowrap" c="dimmed">
          <Icon size={13} style={{ flex: "none" }} />
          <Text size="xs" truncate className="kind">
            {kind}
          </Text>
        </Group>
        <Text size="sm" fw={600} lh={1.3} lineClamp={3}>
          {entity.name}
        </Text>
        {detail && (
          <Text size="xs" c="dimmed" lineClamp={2}>
            {detail}
          </Text>
        )}
        {(warning || conditional) && (
          <Group gap={4} mt={4}>
            {warning && (
              <Badge size="sm" color="orange">
                {warning}
              </Badge>
            )}
            {conditional && (
              <Badge size="sm" color="gray">
                Conditional
              </Badge>
            )}
          </Group>
        )}
        {!!exposure?.accountCount && (
          <Text size="xs" fw={600} mt={4}>
            {customers(exposure)}
          </Text>
        )}
      </Link>
      <Handle
        type="source"
        position={isOutline ? Position.Bottom : Position.Right}
        isConnectable={false}
        style={isOutline ? { left: INDENT / 3 } : undefined}
      />
    </>
  );
}
