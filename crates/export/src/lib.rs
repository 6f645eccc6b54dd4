//! Writes a sketch as one HTML file of plain WebGPU JavaScript: the host code that its settings stand for.

mod frame;
mod resources;
mod results;
mod uniforms;

use threadlens_plan::*;
use threadlens_wgsl::Standalone;

/// The most bytes of pictures and data that a page may carry, before compression.
const MOST_EMBEDDED_BYTES: u64 = 256 << 20;

/// The page for a plan that came with no errors. The error is a sentence that says why there is none.
pub fn page(
    sketch: &Sketch,
    translation: &Translation,
    plan: &Plan,
    assets: &Assets,
) -> Result<String, String> {
    if plan.draw.is_some() || plan.mesh.is_some() {
        return Err("Only compute shaders can be exported.".to_owned());
    }
    let code = threadlens_wgsl::standalone(translation, plan)?;
    let mut page = Page {
        plan,
        code: &code,
        helpers: Vec::new(),
        script: String::new(),
        embedded: Vec::new(),
        embedded_bytes: 0,
    };
    page.resources(assets)?;
    page.pipelines();
    page.uniforms();
    page.frame();
    page.results();

    let title = sketch.title().unwrap_or("Compute shader").replace('&', "&amp;").replace('<', "&lt;");
    let Page { helpers, script, embedded, .. } = page;
    let data = embedded
        .iter()
        .enumerate()
        .map(|(id, text)| format!("<script type=\"text/plain\" id=\"data{id}\">{text}</script>\n"));
    Ok(format!(
        "<!doctype html>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n{}\n{}
const module = device.createShaderModule({{\n  code: `\n{}\n`,\n}});\n{script}</script>\n{}",
        include_str!("page.html"),
        helpers.join("\n"),
        within_template(code.wgsl.trim()),
        String::from_iter(data)
    ))
}

struct Page<'a> {
    plan: &'a Plan,
    code: &'a Standalone,
    /// The functions that `script` calls.
    helpers: Vec<&'static str>,
    script: String,
    embedded: Vec<String>,
    embedded_bytes: u64,
}

impl Page<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.script += line.as_ref();
        self.script.push('\n');
    }

    fn needs(&mut self, helper: &'static str) {
        if !self.helpers.contains(&helper) {
            self.helpers.push(helper);
        }
    }

    /// The script's name for a resource. A WGSL identifier is also a JavaScript one.
    fn name(&self, resource: ResourceId) -> String {
        format!("gpu.{}", self.plan.resources[resource].declared.wgsl_name)
    }
}

/// `text` as it must be written between backticks in a script element, so that it stays text.
fn within_template(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("`", "\\`"), ("${", "\\${"), ("</", "<\\/"), ("<!", "<\\!")];
    escapes.into_iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped))
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// What follows `get` and `set` in the names of a `DataView`'s methods.
fn view_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool | Scalar::U32 => "Uint32",
        Scalar::I32 => "Int32",
        Scalar::F32 => "Float32",
        Scalar::F16 => "Float16",
    }
}

/// A value as the scalar would hold it, as a JavaScript literal.
fn literal(scalar: Scalar, value: f64) -> String {
    let mut bytes = [0; 4];
    scalar.write(value, &mut bytes);
    scalar.spell(scalar.read(&bytes)).replace("inf", "Infinity")
}
