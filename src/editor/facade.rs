//! The bindings to `static/editor/editor.ts`.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = threadlensEditor)]
extern "C" {
    pub type Editor;

    #[wasm_bindgen(constructor)]
    pub fn new(parent: &web_sys::Element, changed: JsValue, complete: JsValue, hover: JsValue) -> Editor;

    #[wasm_bindgen(method, setter)]
    pub fn set_moved(this: &Editor, moved: JsValue);

    #[wasm_bindgen(method, setter = breakpointsChanged)]
    pub fn set_breakpoints_changed(this: &Editor, changed: JsValue);

    #[wasm_bindgen(method, js_name = setBreakpoints)]
    pub fn set_breakpoints(this: &Editor, breakpoints: js_sys::Array);

    #[wasm_bindgen(method, js_name = markStatement)]
    pub fn mark_statement(this: &Editor, from: usize, to: usize);

    #[wasm_bindgen(method, js_name = markCosts)]
    pub fn mark_costs(this: &Editor, costs: js_sys::Array);

    #[wasm_bindgen(method)]
    pub fn load(this: &Editor, text: &str);

    #[wasm_bindgen(method)]
    pub fn edit(this: &Editor, changes: js_sys::Array);

    #[wasm_bindgen(method, js_name = setLanguage)]
    pub fn set_language(this: &Editor, name: &str);

    #[wasm_bindgen(method, js_name = setMarks)]
    pub fn set_marks(this: &Editor, marks: js_sys::Array);

    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, from: usize, to: usize);
}
