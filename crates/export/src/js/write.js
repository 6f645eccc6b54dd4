// Fills a buffer. `set` gets its bytes, which start as zeros.
function write(buffer, set) {
  const bytes = new DataView(new ArrayBuffer(buffer.size));
  set(bytes);
  device.queue.writeBuffer(buffer, 0, bytes);
}
