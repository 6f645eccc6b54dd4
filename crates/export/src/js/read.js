// Brings bytes back from the GPU. `copy` records the command that puts them in the buffer that it gets.
async function read(size, copy) {
  const buffer = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  submit((encoder) => copy(encoder, buffer));
  await buffer.mapAsync(GPUMapMode.READ);
  const bytes = new DataView(buffer.getMappedRange().slice(0));
  buffer.destroy();
  return bytes;
}

const readBuffer = (source, size) => read(size, (encoder, buffer) => encoder.copyBufferToBuffer(source, 0, buffer, 0, size));
