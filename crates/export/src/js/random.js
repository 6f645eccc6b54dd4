// 32 random bits for each index, the same as Threadlens makes.
function randomBits(seed, index) {
  const mix = (value, shift, factor) => Math.imul(value ^ (value >>> shift), factor);
  const hash = (value) => mix(mix(mix((value + 0x9e3779b9) | 0, 16, 0x7feb352d), 15, 0x846ca68b), 16, 1);
  return hash(index ^ hash(seed)) >>> 0;
}
