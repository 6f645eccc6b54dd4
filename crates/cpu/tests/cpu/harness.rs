//! Runs a sketch on either engine.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use pollster::block_on;
use threadlens_cpu::{Code, Cpu, Probes, Status};
use threadlens_gpu::Gpu;
use threadlens_plan::*;
use threadlens_wgsl::{Lowered, build, lower, translate};

pub struct Built {
    pub sketch: Sketch,
    pub translation: Translation,
    pub lowered: Lowered,
    pub plan: Plan,
}

/// The bytes of each resource that holds data, and none for the others.
pub type Contents = Vec<Vec<u8>>;

impl Built {
    pub fn new(text: &str) -> Self {
        let sketch = Sketch::parse(text);
        let Translated { translation, findings } = translate(&sketch);
        // The engine has checks of its own for barriers, which only HLSL can otherwise reach.
        let is_fatal =
            |finding: &&Finding| finding.kind == FindingKind::Compile && finding.severity == Severity::Error;
        assert_eq!(findings.iter().find(is_fatal), None);
        let translation = translation.unwrap();
        let (plan, findings) = resolve(&sketch, &translation, &Limits::CPU, &[]);
        assert!(!has_errors(&findings), "{findings:?}");
        Self { lowered: lower(&translation).unwrap(), sketch, translation, plan }
    }

    pub fn code(&self) -> Code<'_> {
        let Lowered { module, info, source_map, .. } = &self.lowered;
        Code { sketch: &self.sketch, translation: &self.translation, module, info, source_map }
    }

    pub fn cpu(&self) -> Cpu {
        Cpu::new(self.code(), &self.plan, &Assets::new()).unwrap()
    }

    /// Ready to observe its first frame.
    pub fn instrumented(&self, probes: Probes) -> Cpu {
        let mut cpu = self.cpu();
        cpu.instrument(self.code(), probes).unwrap();
        cpu.start_frame(&Inputs::at_frame(0));
        cpu
    }

    pub fn on_cpu(&self, frames: u32) -> Contents {
        let mut cpu = self.cpu();
        (0..frames).for_each(|frame| run_frame(&mut cpu, frame).unwrap());
        contents(&cpu)
    }

    pub fn on_gpu(&self, frames: u32) -> Contents {
        with_gpu(|gpu| {
            let built = build(&self.sketch, translate(&self.sketch), Some(gpu.device()), &[]);
            let Route::Gpu(fitted) = built.route else { panic!("{:?} {:?}", built.route, built.findings) };
            gpu.load(Rc::new(built.plan.unwrap()), fitted, &Assets::new(), false);
            for frame in 0..frames {
                block_on(gpu.run(&Inputs::at_frame(frame))).unwrap();
            }
            let read = |(id, resource): (ResourceId, &PlannedResource)| match resource.form.holds_data() {
                true => block_on(gpu.read(id, 0..resource.form.byte_size())).unwrap(),
                false => Vec::new(),
            };
            self.plan.resources.iter().enumerate().map(read).collect()
        })
    }

    /// Every scalar or channel of a resource.
    pub fn numbers(&self, contents: &Contents, id: ResourceId) -> Vec<f64> {
        let bytes = &contents[id];
        match &self.plan.resources[id].form {
            Form::Buffer { ty, .. } => {
                ty.scalars().iter().map(|&(at, scalar)| scalar.read(&bytes[at..])).collect()
            }
            Form::Texture(Texture { format, .. }) => {
                bytes.chunks(format.texel_bytes()).flat_map(|texel| format.read(texel)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn line(&self, span: Span) -> usize {
        self.sketch.text[..span.start as usize].matches('\n').count() + 1
    }
}

pub fn with_gpu<T>(work: impl FnOnce(&Gpu) -> T) -> T {
    thread_local! {
        // A driver may not be unloaded while its thread ends.
        static GPU: &'static Gpu = Box::leak(Box::new(block_on(Gpu::request()).expect("a Vulkan driver, such as lavapipe")));
    }
    GPU.with(|gpu| work(gpu))
}

pub fn run_frame(cpu: &mut Cpu, frame: u32) -> Result<(), Box<Finding>> {
    cpu.start_frame(&Inputs::at_frame(frame));
    while cpu.run(Cpu::WORK_A_MILLISECOND)? != Status::Finished {}
    Ok(())
}

pub fn contents(cpu: &Cpu) -> Contents {
    let resources = cpu.plan().resources.iter().enumerate();
    resources
        .map(|(id, resource)| if resource.form.holds_data() { cpu.read(id).to_vec() } else { Vec::new() })
        .collect()
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The WGSL files in a folder.
pub fn wgsl_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "wgsl"));
    paths
}
