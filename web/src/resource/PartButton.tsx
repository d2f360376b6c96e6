import { lookOfPart, type Part, stateOf } from "./parts";
import classes from "./resource.module.css";

export interface Selection {
  selected: string;
  onSelect: (id: string) => void;
}

export function PartButton({ part: { id, node }, selected, onSelect }: { part: Part } & Selection) {
  const { tone, icon: Icon } = lookOfPart(node);
  return (
    <button
      type="button"
      className={classes.part}
      data-tone={tone}
      aria-pressed={id === selected}
      aria-label={`${node.kind} ${node.name ?? ""}: ${stateOf(node)}`}
      title={`${node.kind} ${node.name ?? ""}`}
      onClick={() => onSelect(id)}
    >
      <Icon size={18} className="toned" />
      <span>
        <b>{node.kind}</b>
        <small>{node.name ?? "Withheld"}</small>
      </span>
    </button>
  );
}
