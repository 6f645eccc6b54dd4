// Shows numbers as a picture, from black for the least to full for the greatest. `cell` gives the
// red, green and blue of each.
function plot(count, cell) {
  const cells = Array.from({ length: count }, (_, index) => cell(index));
  let [low, high] = [0, 0];
  for (const value of cells.flat().filter(Number.isFinite)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  const image = new ImageData(canvas.width, canvas.height);
  const level = (value) => Math.round((255 * (value - low)) / (high - low || 1));
  cells.forEach((values, index) => image.data.set([...values.map(level), 255], 4 * index));
  canvas.getContext("2d").putImageData(image, 0, 0);
}
