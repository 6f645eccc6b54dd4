//! Showing the picture, printing the buffers, and the loop that plays the frames.

use threadlens_plan::*;

use crate::resources::{is_needed, rows};
use crate::{Page, list, view_type};

const SCALARS_PRINTED: usize = 8;

impl Page<'_> {
    pub fn results(&mut self) {
        let plan = self.plan;
        let is_picture = |&id: &ResourceId| {
            matches!(plan.resources[id].form, Form::Texture(_)) || plan.resolution()[1] > 1
        };
        let shown = plan.show.filter(is_picture);
        let mut steps = vec!["runFrame();".to_owned()];
        steps.extend(shown.map(|id| self.picture(id)));
        if shown.is_none() || !plan.animates {
            self.print_buffers();
            steps.push("await printBuffers();".to_owned());
        }
        if !plan.animates {
            return self.line(format!("\n{}", steps.join("\n")));
        }
        if self.reads_input_devices() {
            steps.push("live.dragDelta = [0, 0];".to_owned());
        }
        self.line(format!(
            "\nfor (let before = performance.now(); ; live.frame++) {{
  {}
  await device.queue.onSubmittedWorkDone();
  const now = await new Promise(requestAnimationFrame);
  live.delta = Math.min(Math.max(now - before, 0) / 1000, 0.1);
  live.time += live.delta;
  before = now;
}}",
            steps.join("\n  ")
        ));
    }

    /// Sets the canvas up, and gives the statement that draws on it.
    fn picture(&mut self, id: ResourceId) -> String {
        let (resource, [width, height, _]) = (&self.plan.resources[id], self.plan.resolution());
        self.line(format!("\nObject.assign(canvas, {{ width: {width}, height: {height}, hidden: false }});"));
        if resource.is_bottom_up {
            self.line(
                "// Unity's textures begin with their bottom row.\ncanvas.style.transform = \"scaleY(-1)\";",
            );
        }
        match &resource.form {
            Form::Texture(texture) if resource.form.holds_colour() => self.paint(id, texture),
            form => self.plot(id, form, u64::from(width) * u64::from(height)),
        }
    }

    fn paint(&mut self, id: ResourceId, texture: &Texture) -> String {
        let (dimension, shape, place) = match texture.dimension {
            Dimension::D1 => (Dimension::D1, "1d", "at.x"),
            Dimension::D2 => (Dimension::D2, "2d", "at"),
            Dimension::D3 => (Dimension::D3, "3d", "vec3(at, 0)"),
            _ => (Dimension::D2Array, "2d_array", "at, 0"),
        };
        let texel = format!(
            "textureLoad(image, {place}, 0).{}",
            if texture.format.channels() == 1 { "rrr" } else { "rgb" }
        );
        let colour = if texture.is_linear_colour { format!("srgb({texel})") } else { texel };
        self.needs(include_str!("js/draw.js"));
        self.line(format!("const paint = makePainter(\"texture_{shape}\", \"{colour}\");"));
        format!("paint({});", self.view(id, dimension))
    }

    /// For a buffer, or a texture of integers.
    fn plot(&mut self, id: ResourceId, form: &Form, cells: u64) -> String {
        let (name, cells) = (self.name(id), cells.min(volume(form.extent()) as u64));
        let (read, start, scalars): (_, _, Vec<(usize, String)>) = match form {
            Form::Texture(texture) => {
                let ([width, height, _], pitch, carrier) =
                    (texture.extent, texture.row_pitch(0), texture.format.carrier());
                let copy = format!(
                    "encoder.copyTextureToBuffer({{ texture: {name} }}, {{ buffer, {} }}, [{width}, {height}])",
                    rows(texture, 0)
                );
                let (bits, sign) = (
                    usize::from(carrier.channel_bits()[0]),
                    if carrier.kind() == SampleKind::Sint { "Int" } else { "Uint" },
                );
                (
                    format!("read({}, (encoder, buffer) => {copy})", u64::from(pitch) * u64::from(height)),
                    format!("Math.floor(i / {width}) * {pitch} + (i % {width}) * {}", carrier.texel_bytes()),
                    (0..form.channel_count())
                        .map(|channel| (channel * bits / 8, format!("{sign}{bits}")))
                        .collect(),
                )
            }
            Form::Buffer { ty, .. } => (
                format!("readBuffer({name}, {})", form.cell_bytes(0..cells).end.next_multiple_of(4)),
                format!("{} + i * {}", ty.elements().offset, ty.elements().stride),
                ty.elements()
                    .element
                    .scalars()
                    .into_iter()
                    .map(|(offset, scalar)| (offset, view_type(scalar).to_owned()))
                    .collect(),
            ),
            Form::Uniform(_) | Form::Sampler(_) => Default::default(),
        };
        let channel = |index: usize| match scalars.get(if scalars.len() == 1 { 0 } else { index }) {
            Some((offset, ty)) => format!("bytes.get{ty}(at + {offset}, true)"),
            None => "0".to_owned(),
        };
        self.needs(include_str!("js/read.js"));
        self.needs(include_str!("js/plot.js"));
        self.line(format!(
            "async function paint() {{
  const bytes = await {read};
  plot({cells}, (i) => {{
    const at = {start};
    return [{}];
  }});
}}",
            list((0..3).map(channel))
        ));
        "await paint();".to_owned()
    }

    fn print_buffers(&mut self) {
        let plan = self.plan;
        self.line("\nasync function printBuffers() {\n  const lines = [];");
        for (id, resource) in plan.resources.iter().enumerate().filter(|&(id, _)| is_needed(plan, id)) {
            let Form::Buffer { ty, .. } = &resource.form else { continue };
            let mut first = Vec::new();
            ty.for_each_scalar(0, &mut |offset, scalar| {
                first.extend((first.len() < SCALARS_PRINTED).then_some((offset, scalar)))
            });
            let size = first
                .iter()
                .map(|(offset, scalar)| offset + scalar.size())
                .max()
                .unwrap_or(4)
                .next_multiple_of(4);
            let values = first
                .iter()
                .map(|&(offset, scalar)| format!("\n      bytes.get{}({offset}, true),", view_type(scalar)));
            let more = if ty.scalar_count() > first.len() as u64 { "\n      \"…\"," } else { "" };
            self.needs(include_str!("js/read.js"));
            self.line(format!(
                "  {{\n    const bytes = await readBuffer({}, {size});\n    lines.push([\n      \"{}:\",{}{more}\n    ].join(\" \"));\n  }}",
                self.name(id),
                resource.declared.wgsl_name,
                String::from_iter(values)
            ));
        }
        self.line("  document.querySelector(\"output\").textContent = lines.join(\"\\n\");\n}");
    }
}
