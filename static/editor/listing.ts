// Generated WGSL, to read and not to edit. Lines count from 1.

import { Compartment, EditorState } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { highlighting } from "./highlight.ts";

const linked = Decoration.line({ class: "linked" });

export class Listing {
  private readonly view: EditorView;
  private readonly marks = new Compartment();

  /** `picked` gets the line that was clicked, or on which Enter was pressed. */
  constructor(parent: HTMLElement, picked: (line: number) => void) {
    const pick = ({ state }: EditorView) => {
      // Someone who has selected text wants to copy it, and so to keep the focus.
      if (state.selection.main.empty) picked(state.doc.lineAt(state.selection.main.head).number);
      return true;
    };
    const extensions = [
      lineNumbers(),
      EditorView.lineWrapping,
      highlighting("wgsl"),
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ "aria-label": "Generated WGSL. Enter goes to the line's source." }),
      EditorView.domEventHandlers({ click: (_, view) => pick(view) }),
      keymap.of([{ key: "Enter", run: pick }]),
      this.marks.of([]),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  show(text: string) {
    const { scrollTop } = this.view.scrollDOM;
    const changes = { from: 0, to: this.view.state.doc.length, insert: text };
    this.view.dispatch({ changes, effects: this.marks.reconfigure([]) });
    this.view.scrollDOM.scrollTop = scrollTop;
  }

  /** Lights these lines, and scrolls to them unless the caret is on one already. */
  mark(lines: Uint32Array) {
    const { doc, selection } = this.view.state;
    const starts = [...lines].filter((line) => line <= doc.lines).map((line) => doc.line(line).from);
    const effects = [this.marks.reconfigure(EditorView.decorations.of(Decoration.set(starts.map((at) => linked.range(at)))))];
    if (starts.length > 0 && !starts.includes(doc.lineAt(selection.main.head).from)) {
      effects.push(EditorView.scrollIntoView(starts[0]!, { yMargin: 80 }));
    }
    this.view.dispatch({ effects });
  }

  destroy() {
    this.view.destroy();
  }
}
