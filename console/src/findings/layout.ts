type Step = { parent: number | null };

const NARROWEST = 130;
const WIDEST = 260;
const COLUMN_GAP = 78; // room for a relation's name
const ROW_GAP = 16;
const OUTLINE_GAP = 24;
export const INDENT = 24;

/**
 * Places the steps of a tree, which come depth first: in columns from left to right if those fit,
 * and otherwise as an outline, one below another.
 */
export function layOut<S extends Step>(steps: S[], room: number, heights: Record<number, number>) {
  const depths: number[] = [];
  for (const { parent } of steps) depths.push(parent === null ? 0 : (depths[parent] ?? 0) + 1);
  const deepest = Math.max(...depths);
  const column = Math.min(WIDEST, Math.floor((room - deepest * COLUMN_GAP) / (deepest + 1)));
  const isOutline = column < NARROWEST;
  const pitch = isOutline ? Math.min(INDENT, room / 2 / deepest) : column + COLUMN_GAP;
  const gap = isOutline ? OUTLINE_GAP : ROW_GAP;

  // A row is a step with its line of first children. It sits as high as its columns let it.
  const rows: { step: S; place: number; depth: number }[][] = [];
  for (const [place, step] of steps.entries()) {
    if (isOutline || step.parent !== place - 1) rows.push([]);
    rows.at(-1)?.push({ step, place, depth: depths[place] ?? 0 });
  }
  const floors = new Map<number, number>();
  const columnAt = (depth: number) => (isOutline ? 0 : depth);
  const boxes = rows.flatMap((row) => {
    const y = Math.max(...row.map(({ depth }) => floors.get(columnAt(depth)) ?? 0));
    return row.map(({ step, place, depth }) => {
      floors.set(columnAt(depth), y + (heights[place] ?? 0) + gap);
      const x = depth * pitch;
      return { step, x, y, width: isOutline ? Math.floor(room - x) : column };
    });
  });
  return { boxes, height: Math.max(...floors.values()) - gap, isOutline };
}
