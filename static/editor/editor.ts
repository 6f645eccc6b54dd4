// The page's whole view of CodeMirror. Positions count UTF-16 units, and records cross as tuples.

import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  type CompletionContext,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintGutter, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  hoverTooltip,
  keymap,
} from "@codemirror/view";
import { type Breakpoint, type Cost, debugging, setBreakpoints, setCosts, setStatement } from "./debugging.ts";
import { highlighting } from "./highlight.ts";

export { Listing } from "./listing.ts";

type Change = [from: number, to: number, insert: string];
type Mark = [from: number, to: number, severity: "error" | "warning" | "note", message: string];
type Completions = [from: number, items: [label: string, detail: string][]];
type Hover = [from: number, to: number, code: string, text: string];

export class Editor {
  /** Hears the caret's line, counted from 1. */
  moved?: (line: number) => void;
  breakpointsChanged?: (breakpoints: Breakpoint[]) => void;
  private readonly view: EditorView;
  private readonly extensions: Extension;
  private readonly language = new Compartment();
  private languageName = "";

  constructor(
    parent: HTMLElement,
    private readonly changed: (text: string) => void,
    private readonly complete: (text: string, at: number) => Promise<Completions | undefined>,
    private readonly hover: (text: string, at: number) => Promise<Hover | undefined>,
  ) {
    this.extensions = [
      lintGutter(),
      debugging((breakpoints) => this.breakpointsChanged?.(breakpoints)),
      EditorView.lineWrapping,
      history(),
      highlightActiveLine(),
      highlightSpecialChars(),
      bracketMatching(),
      closeBrackets(),
      search({ top: true }),
      autocompletion({ override: [(context) => this.completions(context)], icons: false }),
      hoverTooltip((_, at) => this.tooltip(at)),
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "F8", run: nextDiagnostic },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...searchKeymap,
        ...historyKeymap,
        indentWithTab,
      ]),
      EditorView.contentAttributes.of({ "aria-label": "Shader code. Press Escape, then Tab, to leave.", tabindex: "0" }),
      // The page opens dropped files; CodeMirror would paste them.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    ];
    this.view = new EditorView({
      parent,
      // Reporting before the view redraws lets the compiler work while it does.
      dispatchTransactions: (transactions, view) => {
        const last = transactions.at(-1);
        if (last && transactions.some((each) => each.docChanged)) this.changed(last.newDoc.toString());
        view.update(transactions);
        if (transactions.some((each) => each.selection)) this.moved?.(view.state.doc.lineAt(view.state.selection.main.from).number);
      },
    });
  }

  /** Starts on another document, at its top and with no undo history. */
  load(text: string) {
    const language = this.language.of(highlighting(this.languageName));
    // A view that is scrolled to the bottom would hold on to it as the new lines are measured.
    this.view.scrollDOM.scrollTop = 0;
    this.view.setState(EditorState.create({ doc: text, extensions: [this.extensions, language] }));
    this.breakpointsChanged?.([]);
    this.view.dispatch({ effects: EditorView.scrollIntoView(0, { y: "end" }) });
  }

  /** Applies changes as one undo step. Quick changes to one place join, as those of a slider do. */
  edit(changes: Change[]) {
    this.view.dispatch({ changes: changes.map(([from, to, insert]) => ({ from, to, insert })) });
  }

  setLanguage(name: string) {
    if (name === this.languageName) return;
    this.languageName = name;
    this.view.dispatch({ effects: this.language.reconfigure(highlighting(name)) });
  }

  setMarks(marks: Mark[]) {
    const diagnostics = marks.map(([from, to, severity, message]): Diagnostic => {
      return { from, to, severity: severity === "note" ? "info" : severity, message };
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  setBreakpoints(breakpoints: Breakpoint[]) {
    setBreakpoints(this.view, breakpoints);
  }

  markStatement(from: number, to: number) {
    setStatement(this.view, from, to);
  }

  markCosts(costs: Cost[]) {
    setCosts(this.view, costs);
  }

  reveal(from: number, to: number) {
    const effects = EditorView.scrollIntoView(from, { y: "center" });
    this.view.dispatch({ selection: { anchor: from, head: to }, effects });
    this.view.focus();
  }

  private async completions(context: CompletionContext) {
    if (!context.explicit && !context.matchBefore(/[\p{L}_]\w*$|[\w\])]\.$|@$|@builtin\($/u)) return null;
    const found = await this.complete(context.state.doc.toString(), context.pos);
    if (!found) return null;
    const options = found[1].map(([label, detail]) => ({ label, detail }));
    return { from: found[0], options, validFor: /^\w*$/ };
  }

  private async tooltip(at: number) {
    const found = await this.hover(this.view.state.doc.toString(), at);
    if (!found) return null;
    const [pos, end, code, text] = found;
    const dom = Object.assign(document.createElement("div"), { className: "hover" });
    dom.append(Object.assign(document.createElement("code"), { textContent: code }), text);
    return { pos, end, above: true, create: () => ({ dom }) };
  }
}
