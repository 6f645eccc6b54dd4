//! A sketch as host code that runs by itself: for WebGL2, or for OpenGL ES 3 in C.
//!
//! Both make the same calls, so those are written once, in a [`Dialect`] that spells them.

mod dialect;
mod frame;
mod setup;

use threadlens_plan::{Assets, Form, Span, byte_size};

pub use self::dialect::Dialect;
use crate::Recipe;
use crate::glsl::tokens;

/// The inputs are written out as numbers, and more would be beyond editors and compilers.
const MOST_INPUT_BYTES: u64 = 32 << 20;
const FRAMES_OF_AN_ANIMATION: u32 = 120;

struct Writer<'a> {
    dialect: Dialect,
    recipe: &'a Recipe,
    assets: &'a Assets,
    /// The part that is being written.
    code: String,
    depth: usize,
    globals: String,
    data: String,
}

/// One whole file. The error is a sentence.
pub fn host_code(recipe: &Recipe, assets: &Assets, dialect: Dialect) -> Result<String, String> {
    let plan = &recipe.plan;
    let filled = plan.resources.iter().filter(|resource| !resource.fills.is_empty());
    let input_bytes: u64 = filled.map(|resource| resource.form.byte_size()).sum();
    if input_bytes > MOST_INPUT_BYTES {
        let [size, most] = [input_bytes, MOST_INPUT_BYTES].map(byte_size);
        return Err(format!("The inputs take {size}, and an export may hold {most}. Draw fewer vertices."));
    }
    let (code, globals, data) = Default::default();
    let mut writer = Writer { dialect, recipe, assets, code, depth: 1, globals, data };
    let [setup, frame, finish] = [Writer::setup, Writer::frame, Writer::finish].map(|part| {
        part(&mut writer);
        std::mem::take(&mut writer.code)
    });
    let [width, height, _] = match recipe.draw.picture.map(|picture| &plan.resources[picture].form) {
        Some(Form::Texture(texture)) => texture.extent,
        _ => [1; 3],
    };
    let needs_layout = dialect == Dialect::C && !recipe.blocks.is_empty();
    let [vertex, fragment] =
        recipe.code.written.clone().map(|code| if needs_layout { with_std140(&code) } else { code });
    let parts = [
        ("VERTEX", dialect.string(&vertex)),
        ("FRAGMENT", dialect.string(&fragment)),
        ("WIDTH", width.to_string()),
        ("HEIGHT", height.to_string()),
        ("FRAMES", if plan.animates { FRAMES_OF_AN_ANIMATION } else { 1 }.to_string()),
        ("GLOBALS", writer.globals),
        ("SETUP", setup),
        ("FRAME", frame),
        ("FINISH", finish),
        ("DATA", writer.data),
    ];
    // One pass over the template, so that nothing in the user's text can be taken for a placeholder.
    let fill =
        |piece| parts.iter().find(|(name, _)| *name == piece).map_or(piece, |(_, part)| part.trim_end());
    Ok(dialect.template().split('@').map(fill).collect())
}

/// WebGL2 lays every block out by `std140`, but OpenGL ES must be told to.
fn with_std140(code: &str) -> String {
    let tokens = tokens(code, Span::new(0, code.len()));
    let heading = tokens.windows(2).rposition(|pair| pair[0].is("#") && pair[1].is("extension")).unwrap_or(0);
    let next_line = tokens.iter().skip(heading + 1).find(|token| token.starts_line);
    let (above, below) = code.split_at(next_line.map_or(code.len(), |token| token.span.start as usize));
    format!("{above}layout(std140) uniform;\n{below}")
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.code += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    fn comment(&mut self, comment: &str) {
        if !self.code.is_empty() && !self.code.ends_with("{\n") {
            self.code.push('\n');
        }
        self.line(&format!("// {comment}"));
    }

    /// Statements in which `gl.name` is a function and `gl.NAME` a constant, as WebGL spells them.
    fn gl(&mut self, statements: &str) {
        statements.lines().for_each(|line| self.line(&self.dialect.respell(line.trim_start())));
    }

    /// The variable that holds a resource's GL object. The prefix keeps it from being a reserved word.
    fn object(&self, resource: usize) -> String {
        let planned = &self.recipe.plan.resources[resource];
        let kind = if matches!(planned.form, Form::Texture(_)) { "texture" } else { "buffer" };
        format!("{kind}_{}", planned.declared.name)
    }

    /// Makes a resource's buffer, with its first contents.
    fn create_buffer(&mut self, variable: &str, resource: usize, bytes: Option<Vec<u8>>) {
        let form = &self.recipe.plan.resources[resource].form;
        let contents = bytes.map(|bytes| {
            let name = format!("data_{}", self.recipe.plan.resources[resource].declared.name);
            let (declaration, definition) = self.dialect.data(&name, form, &bytes);
            self.globals += &declaration;
            self.data += &definition;
            name
        });
        self.globals += &self.dialect.global(variable);
        let contents = contents.unwrap_or_else(|| self.dialect.null().to_owned());
        self.line(&format!("{variable} = makeBuffer({}, {contents});", form.byte_size()));
    }
}
