// What the inspector adds to the editor: breakpoints, the statement about to run, and each line's cost.

import {
  type EditorState,
  type Extension,
  RangeSet,
  StateEffect,
  type StateEffectType,
  StateField,
} from "@codemirror/state";
import { type BlockInfo, Decoration, EditorView, gutter, gutterLineClass, GutterMarker, keymap, lineNumbers } from "@codemirror/view";

export type Breakpoint = [line: number, condition: string];
export type Cost = [at: number, label: string, share: number, title: string];

class Dot extends GutterMarker {
  constructor(readonly condition: string) {
    super();
    this.elementClass = condition ? "breakpoint conditional" : "breakpoint";
  }
}

class Bar extends GutterMarker {
  constructor(private readonly cost: Cost) {
    super();
  }

  override toDOM() {
    const [, textContent, share, title] = this.cost;
    const bar = Object.assign(document.createElement("div"), { textContent, title });
    bar.style.setProperty("--share", `${share * 100}%`);
    return bar;
  }
}

/** Ranges that move with the text until an effect replaces them. */
function ranges<T extends GutterMarker | Decoration>(): [StateField<RangeSet<T>>, StateEffectType<RangeSet<T>>] {
  const replace = StateEffect.define<RangeSet<T>>();
  const field = StateField.define<RangeSet<T>>({
    create: () => RangeSet.empty,
    update: (old, change) => change.effects.find((effect) => effect.is(replace))?.value ?? old.map(change.changes),
  });
  return [field, replace];
}

const [dots, setDots] = ranges<Dot>();
const [bars, setBars] = ranges<Bar>();
const [current, setCurrent] = ranges<Decoration>();

function breakpointsIn(state: EditorState): Breakpoint[] {
  const found = new Map<number, string>();
  for (const dot = state.field(dots).iter(); dot.value; dot.next()) {
    found.set(state.doc.lineAt(dot.from).number, dot.value.condition);
  }
  return [...found];
}

export function setBreakpoints(view: EditorView, breakpoints: Breakpoint[]) {
  // At a line's end, a dot stays with its code when a line is opened above it.
  const placed = breakpoints.map(([line, condition]) => new Dot(condition).range(view.state.doc.line(line).to));
  view.dispatch({ effects: setDots.of(RangeSet.of(placed, true)) });
}

export function setCosts(view: EditorView, costs: Cost[]) {
  const placed = costs.map((cost) => new Bar(cost).range(view.state.doc.lineAt(cost[0]).from));
  view.dispatch({ effects: setBars.of(RangeSet.of(placed, true)) });
}

/** An empty range shows none. */
export function setStatement(view: EditorView, from: number, to: number) {
  if (from === to) return view.dispatch({ effects: setCurrent.of(Decoration.none) });
  const line = view.state.doc.lineAt(from);
  const marks = [
    Decoration.line({ class: "current-line" }).range(line.from),
    Decoration.mark({ class: "current-statement" }).range(from, Math.max(Math.min(to, line.to), from + 1)),
  ];
  const scroll = EditorView.scrollIntoView(from, { yMargin: 40 });
  // On a phone the page would scroll away from the debugger's buttons.
  const isInView = view.dom.getBoundingClientRect().top >= 0;
  view.dispatch({ effects: [setCurrent.of(Decoration.set(marks, true)), ...(isInView ? [scroll] : [])] });
}

function toggle(view: EditorView, at: number) {
  const [line, all] = [view.state.doc.lineAt(at).number, breakpointsIn(view.state)];
  const others = all.filter(([known]) => known !== line);
  setBreakpoints(view, others.length < all.length ? others : [...all, [line, ""]]);
  return true;
}

/** Includes the line numbers, since a click on one sets a breakpoint. */
export function debugging(changed: (breakpoints: Breakpoint[]) => void): Extension {
  const domEventHandlers = { mousedown: (view: EditorView, line: BlockInfo) => toggle(view, line.from) };
  const markers = (state: EditorState) =>
    RangeSet.of(breakpointsIn(state).map(([line, condition]) => new Dot(condition).range(state.doc.line(line).from)));
  return [
    dots,
    bars,
    current,
    lineNumbers({ domEventHandlers }),
    gutterLineClass.compute([dots, "doc"], markers),
    gutter({ class: "costs", markers: (view) => view.state.field(bars) }),
    EditorView.decorations.from(current),
    keymap.of([{ key: "F9", run: (view) => toggle(view, view.state.selection.main.head) }]),
    EditorView.updateListener.of(({ state, startState }) => {
      const now = breakpointsIn(state);
      if (String(now) !== String(breakpointsIn(startState))) changed(now);
    }),
  ];
}
