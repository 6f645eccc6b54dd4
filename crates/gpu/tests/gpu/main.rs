//! Runs sketches on a real driver. With no GPU, point `VK_DRIVER_FILES` at lavapipe.

mod guards;
mod launches;
mod mesh;
mod pictures;
mod resources;
mod settings;
mod state;
mod textures;
mod timing;

use std::rc::Rc;

use pollster::block_on;
use threadlens_gpu::Gpu;
use threadlens_plan::*;

struct Rig {
    gpu: Gpu,
    /// What sketches are fitted to. A test may make it lesser than the real device.
    device: Device,
    assets: Assets,
    sketch: Sketch,
    plan: Option<Rc<Plan>>,
    frame: u32,
}

impl Rig {
    /// A device with only WebGPU's guaranteed limits, whatever the real one has.
    fn new() -> Self {
        let gpu = block_on(Gpu::request()).expect("these tests need a GPU or lavapipe");
        let device = Device { limits: Limits::WEBGPU, uniform_buffers: 12, ..gpu.device().clone() };
        Self { gpu, device, assets: Assets::new(), sketch: Sketch::parse(""), plan: None, frame: 0 }
    }

    fn after(text: &str, frames: u32) -> Self {
        let mut rig = Self::new();
        if let Some((recipe, _)) = Sketch::parse(text).model() {
            rig.assets =
                Asset::of_bytes(threadlens_mesh::models::assets(&recipe, &|_| None, &mut |_| {}).unwrap());
        }
        rig.load(text, false);
        rig.run(frames);
        rig
    }

    fn build(&self, text: &str) -> Build {
        let sketch = Sketch::parse(text);
        threadlens_wgsl::build(
            &sketch,
            threadlens_wgsl::translate(&sketch),
            Some(&self.device),
            &AssetInfo::of(&self.assets),
        )
    }

    fn fit(&self, text: &str) -> (Rc<Plan>, Fitted) {
        match self.build(text) {
            Build { plan: Some(plan), route: Route::Gpu(fitted) | Route::GpuIfAccepted(fitted), .. } => {
                (Rc::new(plan), fitted)
            }
            Build { findings, route, .. } => panic!("not for the GPU: {route:?} {findings:#?}\n{text}"),
        }
    }

    fn cpu_reason(&self, text: &str) -> String {
        match self.build(text) {
            Build { route: Route::Cpu { reason }, .. } => reason,
            Build { findings, .. } => panic!("not for the CPU: {findings:#?}"),
        }
    }

    fn load(&mut self, text: &str, keep_state: bool) -> Fitted {
        let (plan, fitted) = self.fit(text);
        self.gpu.load(plan.clone(), fitted.clone(), &self.assets, keep_state);
        (self.sketch, self.plan) = (Sketch::parse(text), Some(plan));
        self.frame *= u32::from(keep_state);
        fitted
    }

    fn step(&mut self) -> Result<Ran, Halt> {
        self.frame += 1;
        block_on(self.gpu.run(&Inputs::at_frame(self.frame - 1)))
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.step().unwrap_or_else(|halt| panic!("{halt:?}\n{}", self.sketch.text));
        }
    }

    /// The finding that stops the next frame, with the text of its line.
    fn stop(&mut self) -> (Finding, String) {
        let Err(Halt::Stopped(finding)) = self.step() else { panic!("not stopped:\n{}", self.sketch.text) };
        let line = self.sketch.locate(finding.spans[0].start).line;
        (*finding, self.sketch.text.lines().nth(line as usize - 1).unwrap().to_owned())
    }

    fn resource(&self, name: &str) -> (ResourceId, &Form) {
        let plan = self.plan.as_ref().unwrap();
        let id = plan.find(name).unwrap();
        (id, &plan.resources[id].form)
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        let (id, form) = self.resource(name);
        block_on(self.gpu.read(id, 0..form.byte_size())).unwrap()
    }

    fn words(&self, name: &str) -> Vec<u32> {
        self.bytes(name).as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }

    fn floats(&self, name: &str) -> Vec<f32> {
        self.words(name).into_iter().map(f32::from_bits).collect()
    }
}

/// A sketch of one thread, with an array `out` of `length` words.
fn one_thread(length: u32, declarations: &str, body: &str) -> String {
    format!(
        "//! size out {length}
//! dispatch 1
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
{declarations}
@compute @workgroup_size(1) fn main() {{
{body}
}}"
    )
}
