// Transform feedback on OpenGL ES 3, exported from Threadlens. It opens no window.
//
//     cc feedback.c -lEGL -lGLESv2 && ./a.out
//
// With Mesa and no display, set EGL_PLATFORM=surfaceless. The shaders are as you wrote them, so nothing
// stops an endless loop.
#include <EGL/egl.h>
#include <GLES3/gl3.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = @FRAMES@, WIDTH = @WIDTH@, HEIGHT = @HEIGHT@ };

static const char *vertexShader =@VERTEX@;

static const char *fragmentShader =@FRAGMENT@;

static GLuint program;
GLint location;
@GLOBALS@

static void require(bool holds, const char *otherwise) {
  if (holds) return;
  fprintf(stderr, "%s\n", otherwise);
  exit(1);
}

static void makeContext(void) {
  EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
  require(eglInitialize(display, NULL, NULL), "There is no EGL display.");
  const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
                           EGL_RED_SIZE, 8, EGL_NONE};
  EGLConfig config;
  EGLint found = 0;
  eglChooseConfig(display, wanted, &config, 1, &found);
  require(found > 0, "There is no OpenGL ES 3.");
  const EGLint size[] = {EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE};
  const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
  EGLSurface surface = eglCreatePbufferSurface(display, config, size);
  EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
  require(eglMakeCurrent(display, surface, surface, context), "No context could be made.");
}

static GLuint compile(GLenum type, const char *source) {
  GLuint shader = glCreateShader(type);
  glShaderSource(shader, 1, &source, NULL);
  glCompileShader(shader);
  GLint compiled;
  char log[4096] = "";
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  glGetShaderInfoLog(shader, sizeof log, NULL, log);
  require(compiled, log);
  return shader;
}

static void linkProgram(void) {
  glLinkProgram(program);
  GLint linked;
  char log[4096] = "";
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  glGetProgramInfoLog(program, sizeof log, NULL, log);
  require(linked, log);
}

// With no data, it holds zeros.
static GLuint makeBuffer(GLsizeiptr size, const void *data) {
  GLuint buffer;
  void *zeros = data ? NULL : calloc(size, 1);
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  glBufferData(GL_ARRAY_BUFFER, size, data ? data : zeros, GL_DYNAMIC_COPY);
  free(zeros);
  return buffer;
}

GLuint makeTexture(void) {
  GLuint texture;
  glGenTextures(1, &texture);
  return texture;
}

void bindBlock(const char *name, GLuint point) {
  GLuint index = glGetUniformBlockIndex(program, name);
  if (index != GL_INVALID_INDEX) glUniformBlockBinding(program, index, point);
}

void swap(GLuint *a, GLuint *b) {
  GLuint first = *a;
  *a = *b;
  *b = first;
}

static void show(const char *name, GLuint buffer, GLenum type, int components, int stride, int offset,
                 int count) {
  // A real program would do other work until the fence is passed. Mapping sooner would block.
  GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
  while (glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 1000000) == GL_TIMEOUT_EXPIRED) continue;
  glDeleteSync(fence);
  glBindBuffer(GL_COPY_READ_BUFFER, buffer);
  const char *bytes = glMapBufferRange(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)count * stride, GL_MAP_READ_BIT);
  require(bytes && glGetError() == GL_NO_ERROR, "OpenGL reports an error.");
  for (int index = 0; index < count && index < 8; index++) {
    printf("%s[%d] =", name, index);
    for (int lane = 0; lane < components; lane++) {
      const void *value = bytes + index * stride + offset + lane * 4;
      if (type == GL_FLOAT) printf(" %.9g", *(const GLfloat *)value);
      else if (type == GL_INT) printf(" %d", *(const GLint *)value);
      else printf(" %u", *(const GLuint *)value);
      putchar(lane + 1 < components ? ',' : '\n');
    }
  }
  glUnmapBuffer(GL_COPY_READ_BUFFER);
}

static void setUp(void) {
  program = glCreateProgram();
  glAttachShader(program, compile(GL_VERTEX_SHADER, vertexShader));
  glAttachShader(program, compile(GL_FRAGMENT_SHADER, fragmentShader));

@SETUP@
}

static void drawFrame(int frame) {
  (void)frame;
@FRAME@
}

int main(void) {
  makeContext();
  setUp();
  for (int frame = 0; frame < FRAMES; frame++) drawFrame(frame);
@FINISH@
}

// What the inputs hold before the first frame.
@DATA@
