//! Runs a sketch on each engine.

use std::rc::Rc;

use pollster::block_on;
use threadlens_cpu::{Code, Cpu, CpuEngine};
use threadlens_gpu::Gpu;
use threadlens_plan::*;

use crate::{planned, translated};

/// Every scalar of each buffer and texture after a frame, by the resource's name.
pub type Contents = Vec<(String, Vec<f64>)>;

pub fn open_gpu() -> Gpu {
    block_on(Gpu::request()).expect("these tests need a GPU or lavapipe")
}

/// Fits a sketch to a device with only WebGPU's guaranteed limits, whatever the real one has.
pub fn build(gpu: &Gpu, text: &str) -> Build {
    let (sketch, device) = (Sketch::parse(text), Device { limits: Limits::WEBGPU, ..gpu.device().clone() });
    threadlens_wgsl::build(&sketch, threadlens_hlsl::translate(&sketch), Some(&device), &[])
}

pub fn on_gpu(gpu: &Gpu, text: &str) -> Result<Contents, String> {
    match build(gpu, text) {
        Build { plan: Some(plan), route: Route::Gpu(fitted), .. } => {
            let plan = Rc::new(plan);
            gpu.load(plan.clone(), fitted, &Assets::new(), false);
            contents(gpu, &plan)
        }
        Build { route, findings, .. } => Err(format!("not for the GPU: {route:?} {findings:?}")),
    }
}

pub fn on_cpu(text: &str) -> Result<Contents, String> {
    let (sketch, translation) = translated(text);
    let plan = planned(&sketch, &translation);
    let lowered = threadlens_wgsl::lower(&translation).unwrap();
    let (module, info, source_map) = (&lowered.module, &lowered.info, &lowered.source_map);
    let code = Code { sketch: &sketch, translation: &translation, module, info, source_map };
    let cpu = Cpu::new(code, &plan, &Assets::new()).map_err(|findings| format!("{findings:?}"))?;
    contents(&CpuEngine::new(cpu, Assets::new(), || 0.0), &plan)
}

fn contents(engine: &dyn Engine, plan: &Plan) -> Result<Contents, String> {
    block_on(engine.run(&Inputs::at_frame(0))).map_err(|halt| format!("{halt:?}"))?;
    let stored = plan.resources.iter().enumerate().filter(|(_, resource)| resource.form.holds_data());
    let read = |(id, PlannedResource { declared, form, .. }): (usize, &PlannedResource)| {
        let bytes = block_on(engine.read(id, 0..form.byte_size())).unwrap();
        let cells = bytes.chunks(form.cell_bytes(0..1).end as usize).flat_map(|cell| form.read_cell(cell));
        (declared.name.clone(), cells.map(|(_, value)| value).collect())
    };
    Ok(stored.map(read).collect())
}
