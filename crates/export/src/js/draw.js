// A compute shader cannot write to the screen, so one large triangle carries the texture there.
// `colour` is a WGSL expression for the pixel at `at`.
function makePainter(textureType, colour) {
  const module = device.createShaderModule({
    code: `
      @group(0) @binding(0) var image: ${textureType}<f32>;
      fn srgb(light: vec3f) -> vec3f {
        return select(1.055 * pow(light, vec3(1 / 2.4)) - 0.055, light * 12.92, light <= vec3(0.0031308));
      }
      @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4(vec2f(vec2(i & 1, i >> 1)) * 4 - 1, 0, 1);
      }
      @fragment fn pixel(@builtin(position) position: vec4f) -> @location(0) vec4f {
        let at = vec2u(position.xy);
        return vec4(${colour}, 1);
      }`,
  });
  const format = navigator.gpu.getPreferredCanvasFormat();
  const pipeline = device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment: { module, targets: [{ format }] } });
  const context = canvas.getContext("webgpu");
  context.configure({ device, format });
  return (resource) =>
    submit((encoder) => {
      const view = context.getCurrentTexture().createView();
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource }] }));
      pass.draw(3);
      pass.end();
    });
}
