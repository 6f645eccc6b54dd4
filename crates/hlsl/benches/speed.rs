//! `cargo bench -p threadlens-hlsl`: the time to translate 500 lines, and the GPU time of kernels
//! beside their twins in hand-written WGSL.

use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use pollster::block_on;
use threadlens_gpu::Gpu;
use threadlens_plan::*;

const ROUNDS: usize = 9;

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).expect(path)
}

fn least(samples: impl Iterator<Item = f64>) -> f64 {
    samples.fold(f64::INFINITY, f64::min)
}

fn translating() {
    let part = read("../../tests/bench/kernels/part.compute");
    let parts: String = (0..10).map(|index| part.replace("Part", &format!("Part{index}"))).collect();
    let sum: String = (0..10).map(|index| format!(" + Part{index}Shade(id)")).collect();
    let text = format!(
        "{parts}RWTexture2D<float4> Result;
        [numthreads(8, 8, 1)] void Main(uint2 id : SV_DispatchThreadID) {{ Result[id] = float4(0{sum}, 1); }}"
    );
    let milliseconds = least((0..200).map(|_| {
        let start = Instant::now();
        assert!(threadlens_hlsl::translate(&Sketch::parse(text.as_str())).translation.is_some());
        start.elapsed().as_secs_f64() * 1e3
    }));
    println!("{} lines to WGSL: {milliseconds:.2} ms", text.lines().count());
}

fn loaded(text: String, translate: fn(&Sketch) -> Translated) -> Gpu {
    let (sketch, own) =
        (Sketch::parse(text), block_on(Gpu::request()).expect("this benchmark needs a GPU or lavapipe"));
    let Build { plan: Some(plan), route: Route::Gpu(fitted), .. } =
        threadlens_wgsl::build(&sketch, translate(&sketch), Some(own.device()), &[])
    else {
        panic!("not for the GPU:\n{}", sketch.text)
    };
    own.load(Rc::new(plan), fitted, &Assets::new(), false);
    own
}

fn running(name: &str) {
    let wgsl = read(&format!("../../tests/kernels/{name}.wgsl"));
    let settings: String = wgsl.split_inclusive('\n').filter(|line| line.starts_with("//!")).collect();
    let hlsl = settings + &read(&format!("benches/kernels/{name}.compute"));
    let sides = [loaded(hlsl, threadlens_hlsl::translate), loaded(wgsl, threadlens_wgsl::translate)];
    let time = |side: &Gpu| block_on(side.time(&Inputs::at_frame(0))).expect(name).passes[0].expect(name).low;
    let rounds: Vec<[f64; 2]> = (0..ROUNDS).map(|_| sides.each_ref().map(time)).collect();
    let [hlsl, wgsl] = [0, 1].map(|side| least(rounds.iter().map(|round| round[side])));
    println!("{name}: {hlsl:.3} ms from HLSL, {wgsl:.3} ms from WGSL, ratio {:.2}", hlsl / wgsl);
}

fn main() {
    translating();

    ["fill", "blur", "matmul", "particles", "reduce"].into_iter().for_each(running);
}
