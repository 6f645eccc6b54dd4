//! Compiling and linking.

use std::rc::Rc;

use threadlens_plan::Finding;
use threadlens_plan::sketch::CaptureMode;
use wasm_bindgen::JsValue;
use web_sys::{WebGl2RenderingContext as Gl, WebGlProgram, WebGlShader};

use super::context::{Context, Owned};
use crate::glsl::link_error;
use crate::{Recipe, Shader, Stage, bindings};

pub struct Program {
    pub object: Owned<WebGlProgram>,
    source: Source,
}

#[derive(PartialEq)]
struct Source {
    shaders: [String; 2],
    varyings: Vec<String>,
    mode: CaptureMode,
}

impl Context {
    pub fn verdict(&self, shader: &Shader) -> Vec<Finding> {
        let compiled = self.shader(shader.stage, &shader.for_verdict());
        let Some(object) = compiled.get() else { return Vec::new() };
        let is_refused = self.gl.get_shader_parameter(object, Gl::COMPILE_STATUS).as_bool() == Some(false);
        shader.findings(&self.gl.get_shader_info_log(object).unwrap_or_default(), is_refused)
    }

    /// The recipe's own program, and then one for each of its watches.
    pub fn programs(&self, Recipe { code, draw, .. }: &Recipe) -> Result<Vec<Rc<Program>>, Box<Finding>> {
        let varyings = draw.captured.iter().map(|stream| stream.name.clone()).collect();
        let own = Source { shaders: code.guarded.clone(), varyings, mode: draw.mode };
        let watches = (code.watches.iter()).map(|watch| Source {
            shaders: watch.shaders.clone(),
            varyings: Vec::new(),
            mode: CaptureMode::Separate,
        });
        let program = |source: Source| {
            let known = self.linked.borrow().iter().find(|known| known.source == source).cloned();
            known.map_or_else(|| self.link(source).map(Rc::new), Ok)
        };
        let programs = [own].into_iter().chain(watches).map(program).collect::<Result<Vec<_>, _>>();
        let programs = programs.map_err(|log| link_error(&log, &code.declarations))?;
        self.linked.replace(programs.clone());
        Ok(programs)
    }

    fn shader(&self, stage: Stage, code: &str) -> Owned<WebGlShader> {
        let kind = if stage == Stage::Vertex { Gl::VERTEX_SHADER } else { Gl::FRAGMENT_SHADER };
        let shader = Owned::new(&self.gl, self.gl.create_shader(kind), Gl::delete_shader);
        if let Some(shader) = shader.get() {
            self.gl.shader_source(shader, code);
            self.gl.compile_shader(shader);
        }
        shader
    }

    /// The error is the driver's log.
    fn link(&self, source: Source) -> Result<Program, String> {
        let gl = &self.gl;
        let object = Owned::new(gl, gl.create_program(), Gl::delete_program);
        let program = object.get().ok_or("the context is lost")?;
        let shaders = [
            self.shader(Stage::Vertex, &source.shaders[0]),
            self.shader(Stage::Fragment, &source.shaders[1]),
        ];
        let shaders = || shaders.iter().filter_map(Owned::get);
        shaders().for_each(|shader| gl.attach_shader(program, shader));
        let varyings: js_sys::Array = source.varyings.iter().map(JsValue::from).collect();
        gl.transform_feedback_varyings(program, &varyings, bindings::capture_mode(source.mode).value);
        gl.link_program(program);
        if gl.get_program_parameter(program, Gl::LINK_STATUS).is_truthy() {
            return Ok(Program { object, source });
        }
        let logs = shaders().map(|shader| gl.get_shader_info_log(shader));
        Err([gl.get_program_info_log(program)]
            .into_iter()
            .chain(logs)
            .flatten()
            .collect::<Vec<_>>()
            .join(" "))
    }
}
