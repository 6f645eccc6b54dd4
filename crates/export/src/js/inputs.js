// The mouse is in texels of the picture. Its buttons are 1 for left, 2 for middle and 3 for right.
Object.assign(live, { mouse: [0, 0], button: 0, drag: [0, 0], dragStart: [0, 0], dragDelta: [0, 0], zoom: 1 });
live.keys = new Uint32Array(8);
canvas.onpointermove = (event) => {
  const scale = Math.min(canvas.clientWidth / canvas.width, canvas.clientHeight / canvas.height);
  live.mouse = [
    (event.offsetX - canvas.clientWidth / 2) / scale + canvas.width / 2,
    (event.offsetY - canvas.clientHeight / 2) / scale + canvas.height / 2,
  ];
  if (!live.button) return;
  live.dragDelta = live.dragDelta.map((moved, axis) => moved + live.mouse[axis] - live.drag[axis]);
  live.drag = live.mouse;
};
canvas.onpointerdown = (event) => {
  canvas.onpointermove(event);
  Object.assign(live, { button: event.button + 1, drag: live.mouse, dragStart: live.mouse });
};
canvas.onwheel = (event) => (live.zoom *= Math.exp(-event.deltaY / 1000));
addEventListener("pointerup", () => (live.button = 0));
addEventListener("keydown", (event) => (live.keys[event.keyCode >> 5] |= 1 << event.keyCode));
addEventListener("keyup", (event) => (live.keys[event.keyCode >> 5] &= ~(1 << event.keyCode)));
