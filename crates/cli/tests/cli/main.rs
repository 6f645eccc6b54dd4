mod files;
mod findings;
mod grading;
mod models;
mod run;

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const SQUARES: &str = "//! size out 4
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  out[id.x] += id.x * id.x;
}
";

const ENGINES: [&str; 2] = ["cpu", "gpu"];

struct Folder(TempDir);

struct Answer {
    status: i32,
    output: String,
    errors: String,
}

impl Folder {
    fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self(TempDir::new().unwrap()).and(name, contents)
    }

    fn and(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    fn call(&self, arguments: &str) -> Answer {
        let mut command = Command::new(env!("CARGO_BIN_EXE_threadlens"));
        let answer = command.args(arguments.split_whitespace()).current_dir(self.0.path()).output().unwrap();
        let [output, errors] = [answer.stdout, answer.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Answer { status: answer.status.code().unwrap(), output, errors }
    }

    fn json(&self, arguments: &str, status: i32) -> Value {
        let answer = self.call(&format!("{arguments} --json"));
        assert_eq!(answer.status, status, "{arguments}\n{}{}", answer.output, answer.errors);
        serde_json::from_str(&answer.output).unwrap()
    }
}
