import "@xyflow/react/dist/style.css";

import { useComputedColorScheme } from "@mantine/core";
import {
  Background,
  Controls,
  type Edge,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  useReactFlow,
} from "@xyflow/react";
import { hierarchy, tree } from "d3-hierarchy";
import { createContext, type FocusEvent, use, useMemo } from "react";

import { PartButton, type Selection } from "./PartButton";
import type { Part } from "./parts";
import classes from "./resource.module.css";

const [WIDTH, HEIGHT] = [208, 52];
const [COLUMN, ROW] = [WIDTH + 56, HEIGHT + 14];
const [LOWEST, HIGHEST] = [330, 560];
const ROWS_IN_VIEW = 8;
const MARGIN = "24px" as const;

type PartNode = Node<{ part: Part }, "part">;

const SelectionContext = createContext<Selection>({ selected: "", onSelect: () => undefined });

function PartBox({ data: { part }, positionAbsoluteX: x, positionAbsoluteY: y }: NodeProps<PartNode>) {
  const flow = useReactFlow();
  // The keyboard may reach a part that is out of view.
  function follow({ target }: FocusEvent) {
    if (target.matches(":focus-visible"))
      void flow.setCenter(x + WIDTH / 2, y + HEIGHT / 2, { zoom: flow.getZoom() });
  }
  return (
    <div className={classes.box} onFocus={follow}>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <PartButton part={part} {...use(SelectionContext)} />
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
}

const NODE_TYPES = { part: PartBox };

function layOut(root: Part) {
  const placed = tree<Part>()
    .nodeSize([ROW, COLUMN])
    .separation(() => 1)(hierarchy(root));
  // A tall tree cannot be read as a whole. It hangs from its top, where the way to a fault is, and opens there.
  const isTall = placed.leaves().length > 1.5 * ROWS_IN_VIEW;
  if (isTall) placed.eachAfter((it) => (it.x = it.children?.[0]?.x ?? it.x));
  const nodes: PartNode[] = [];
  // Depth first, which is the order that the keyboard takes.
  placed.eachBefore(({ data: part, x, y }) => {
    const size = { width: WIDTH, height: HEIGHT };
    nodes.push({
      id: part.id,
      type: "part",
      data: { part },
      position: { x: y, y: x },
      ...size,
      measured: size,
    });
  });
  const edges = placed.links().map(({ source, target: { data: part } }): Edge => ({
    id: part.id,
    source: source.data.id,
    target: part.id,
    type: isTall ? "smoothstep" : "default",
    ariaRole: "presentation",
    domAttributes: { "aria-hidden": true },
    className: part.leadsToFault ? classes.toFault : undefined,
    zIndex: part.leadsToFault ? 1 : 0,
  }));
  const rows = nodes.map((it) => it.position.y);
  const inView = nodes.filter((it) => !isTall || it.position.y < placed.x + ROWS_IN_VIEW * ROW);
  return { nodes, edges, inView, height: Math.max(...rows) - Math.min(...rows) + 2 * ROW };
}

export default function Graph({ root, ...selection }: { root: Part } & Selection) {
  const { nodes, edges, inView, height } = useMemo(() => layOut(root), [root]);
  const opening = { maxZoom: 1, minZoom: 0.5, padding: MARGIN, nodes: inView };
  return (
    <div className={classes.graph} style={{ minHeight: Math.min(HIGHEST, Math.max(LOWEST, height)) }}>
      <SelectionContext value={selection}>
        <ReactFlow
          // Parts come and go while it is provisioned, and the view has to fit anew.
          key={nodes.length}
          aria-label="The parts as a graph"
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          forceColorMode={useComputedColorScheme()}
          fitView
          fitViewOptions={opening}
          minZoom={0.15}
          nodesDraggable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          disableKeyboardA11y
          deleteKeyCode={null}
          panActivationKeyCode={null}
          zoomOnScroll={false}
          preventScrolling={false}
        >
          <Background gap={18} />
          <Controls
            showInteractive={false}
            orientation="horizontal"
            fitViewOptions={{ maxZoom: 1, padding: MARGIN }}
          />
        </ReactFlow>
      </SelectionContext>
    </div>
  );
}
