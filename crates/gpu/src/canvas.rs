//! Showing a resource on a page.

use threadlens_plan::{Halt, View};
use web_sys::HtmlCanvasElement;

use crate::Gpu;
use crate::paint::Target;

pub(crate) struct Canvas {
    surface: wgpu::Surface<'static>,
    size: [u32; 2],
}

impl Gpu {
    /// Makes `canvas` the one that [`Gpu::present`] draws on. It must have no other kind of context.
    pub fn attach(&self, canvas: HtmlCanvasElement) {
        let surface = self.context.instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas));
        self.canvas.replace(surface.ok().map(|surface| Canvas { surface, size: [0; 2] }));
    }

    /// Sizes the canvas to the window and draws it, as the frames started so far leave the resource.
    pub fn present(&self, view: &View) {
        let view = *view;
        drop(self.in_turn(move |gpu| {
            gpu.state.borrow_mut().current.iter_mut().for_each(|run| run.shown = Some(view));
            gpu.present_again();
            Box::pin(std::future::ready(Ok::<(), Halt>(())))
        }));
    }

    pub(crate) fn present_again(&self) -> Option<()> {
        let (context, mut state, mut canvas) =
            (&self.context, self.state.borrow_mut(), self.canvas.borrow_mut());
        let (run, canvas) = (state.current.as_mut()?, canvas.as_mut()?);
        let view = run.shown.filter(|view| !view.window.size.contains(&0))?;
        if canvas.size != view.window.size {
            canvas.size = view.window.size;
            let configuration = wgpu::SurfaceConfiguration {
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                format: canvas.surface.get_capabilities(&context.adapter).formats[0],
                color_space: wgpu::SurfaceColorSpace::Srgb,
                width: canvas.size[0],
                height: canvas.size[1],
                present_mode: wgpu::PresentMode::Fifo,
                desired_maximum_frame_latency: 2,
                alpha_mode: wgpu::CompositeAlphaMode::PreMultiplied,
                view_formats: Vec::new(),
            };
            canvas.surface.configure(&context.device, &configuration);
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = canvas.surface.get_current_texture() else {
            return None;
        };
        let mut encoder = run.stage.open(context);
        let source = (&run.stage.plan().resources.get(view.resource)?.form, run.stage.slot(view.resource)?);
        self.painter.paint(
            context,
            &mut encoder,
            source,
            &view,
            Target { texture: &frame.texture, premultiplies: true },
        );
        context.submit(encoder);
        context.queue.present(frame);
        Some(())
    }
}
