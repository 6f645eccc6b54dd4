//! What differs between a browser, which has an event loop, and a native program, which blocks.

pub(crate) use imp::*;

#[cfg(target_arch = "wasm32")]
mod imp {
    use threadlens_plan::{Compiler, Halt, Pending};

    pub const COMPILER: Compiler = Compiler::Browser;

    /// Runs `work` to its end, whether or not anyone waits for it.
    pub fn start<T: 'static>(work: impl Future<Output = Result<T, Halt>> + 'static) -> Pending<T> {
        let (sender, receiver) = futures::channel::oneshot::channel();
        wasm_bindgen_futures::spawn_local(async move { drop(sender.send(work.await)) });
        Box::pin(async { receiver.await.unwrap_or(Err(Halt::Cancelled)) })
    }

    /// The browser calls back by itself.
    pub fn drive(_: &wgpu::Device) {}

    pub fn milliseconds() -> f64 {
        web_sys::window().and_then(|window| window.performance()).map_or(0.0, |clock| clock.now())
    }

    pub fn why_no_adapter() -> &'static str {
        if web_sys::window().is_some_and(|window| !window.is_secure_context()) {
            "Browsers offer WebGPU only to pages from https or localhost."
        } else {
            "This browser offers no WebGPU on this computer."
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod imp {
    use std::sync::LazyLock;
    use std::time::Instant;

    use threadlens_plan::{Compiler, Halt, Pending};

    pub const COMPILER: Compiler = Compiler::Naga;

    /// Runs `work` to its end, whether or not anyone waits for it.
    pub fn start<T: 'static>(work: impl Future<Output = Result<T, Halt>> + 'static) -> Pending<T> {
        Box::pin(std::future::ready(pollster::block_on(work)))
    }

    /// Waits for what has been submitted, and makes the callbacks that are due.
    pub fn drive(device: &wgpu::Device) {
        // A failure here is a lost device, which has its own callback.
        let _ = device.poll(wgpu::PollType::wait_indefinitely());
    }

    pub fn milliseconds() -> f64 {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        EPOCH.elapsed().as_secs_f64() * 1000.0
    }

    pub fn why_no_adapter() -> &'static str {
        "No GPU with a Vulkan, Metal or Direct3D 12 driver was found."
    }
}
