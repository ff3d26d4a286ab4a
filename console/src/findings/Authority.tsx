import "@xyflow/react/dist/base.css";
import "./authority.css";
import { Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { type BuiltInEdge, MarkerType, type NodeChange, ReactFlow } from "@xyflow/react";
import { useMemo, useState } from "react";
import type { TreeStepFragment } from "../api/generated";
import { count, time } from "../format";
import { EntityLink } from "../parts/Links";
import { Panel } from "../parts/Panel";
import { layOut } from "./layout";
import { StepCard, type StepNode } from "./StepCard";

type Tree = { steps: TreeStepFragment[]; omittedCount: number; asOf: string | null };

const NODE_TYPES = { step: StepCard };
const LINE = "#8a949b";
const VIEWPORT = { x: 0, y: 8, zoom: 1 }; // a root cause's tag stands above its card
const MARGINS = 24; // that, and the library's credit below
// A picture, which leaves scrolling and the keyboard to the page.
const STILL = {
  nodesDraggable: false,
  nodesConnectable: false,
  nodesFocusable: false,
  edgesFocusable: false,
  elementsSelectable: false,
  autoPanOnNodeFocus: false,
  disableKeyboardA11y: true,
  panOnDrag: false,
  zoomOnScroll: false,
  zoomOnPinch: false,
  zoomOnDoubleClick: false,
  preventScrolling: false,
  deleteKeyCode: null,
  selectionKeyCode: null,
  panActivationKeyCode: null,
  zoomActivationKeyCode: null,
};

function draw(steps: TreeStepFragment[], room: number, heights: Record<number, number>) {
  const { boxes, height, isOutline } = layOut(steps, room, heights);
  const nodes = boxes.map(
    ({ step, x, y, width }, place): StepNode => ({
      id: `${place}`,
      type: "step",
      position: { x, y },
      width,
      measured: heights[place] ? { width, height: heights[place] } : undefined,
      data: { step, before: step.parent === null ? undefined : steps[step.parent], isOutline },
    }),
  );
  const edges = steps.slice(1).map(
    ({ parent, conditional }, index): BuiltInEdge => ({
      id: `to-${index + 1}`,
      type: "smoothstep",
      source: `${parent}`,
      target: `${index + 1}`,
      pathOptions: { offset: 4, borderRadius: 6, stepPosition: 0.08 },
      style: { stroke: LINE, strokeWidth: 1.25, strokeDasharray: conditional ? 4 : undefined },
      markerEnd: { type: MarkerType.ArrowClosed, color: LINE },
      domAttributes: { "aria-hidden": true }, // each card says how it is reached
    }),
  );
  return { nodes, edges, height, isOutline };
}

export function Authority({ tree, subject }: { tree: Tree; subject: TreeStepFragment["entity"] }) {
  const { ref, width } = useElementSize();
  const { steps, omittedCount, asOf } = tree;
  const [heights, setHeights] = useState<Record<number, number>>({});
  const { nodes, edges, height, isOutline } = useMemo(
    () => draw(steps, width, heights),
    [steps, width, heights],
  );
  function measure(changes: Iterable<NodeChange<StepNode>>) {
    for (const change of changes) {
      const size = change.type === "dimensions" && change.dimensions;
      if (size) setHeights((known) => ({ ...known, [change.id]: size.height }));
    }
  }
  const aside = asOf && (
    <Text size="xs" c="dimmed">
      As it was on {time(asOf)}
    </Text>
  );
  return (
    <Panel title="Authority path" aside={aside}>
      <div ref={ref} className="authority" style={{ height: height + MARGINS }}>
        {width > 0 && (
          <ReactFlow
            key={`${isOutline}`} // its handles move
            aria-label={`What ${subject.name} can reach, step by step`}
            nodes={nodes}
            edges={edges}
            defaultViewport={VIEWPORT}
            onNodesChange={measure}
            nodeTypes={NODE_TYPES}
            forceColorMode="light"
            {...STILL}
          />
        )}
      </div>
      {!steps.some(({ relation }) => relation === "GRANTS") && (
        <Text size="sm" c="dimmed">
          No role that Spine knows of grants it anything.
        </Text>
      )}
      {omittedCount > 0 && (
        <Text size="sm" c="dimmed">
          This shows what matters most, and leaves out {count(omittedCount, "branch", "branches")}.
          See <EntityLink entity={subject} underline="always" /> for the rest.
        </Text>
      )}
    </Panel>
  );
}
