//! lesson Transform feedback
//| OpenGL ES 3 and WebGL2 have no compute shaders, but a vertex shader is threads too: one for each vertex, with
//| `gl_VertexID` as its ID. **Transform feedback** captures its outputs in a buffer and draws nothing.
//|
//| A thread reads its own `in` values and writes its own `out` values. There are no groups, no shared memory and
//| no atomics, and so no races.
//|
//| **Task.** Capture the length of each velocity in `speed`.
//! hint
//| See each vertex's input and output in the [Data](#panel=data) tab.
//! hint
//| `length(velocity)`
//! trial fill velocity random 6 range -9 9
//! starter
//! vertices 64
//! fill velocity random 1 range -1 1
#version 300 es

in vec2 velocity;
out float speed;

void main() {
  speed = velocity.x;
}
//! solution
//| //! vertices 64
//| //! fill velocity random 1 range -1 1
//| #version 300 es
//|
//| in vec2 velocity;
//| out float speed;
//|
//| void main() {
//|   speed = length(velocity);
//| }
