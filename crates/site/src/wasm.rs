//! Turns the page and each worker into one script that starts itself, and its wasm.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use eyre::{Result, WrapErr};

use crate::{entries_of, esbuild, run};

const PAGE: &str = "page";
const TARGET: &str = "wasm32-unknown-unknown";
const FEATURES: [&str; 3] = ["--enable-simd", "--enable-bulk-memory", "--enable-nontrapping-float-to-int"];

pub fn build(site: &Path, is_release: bool) -> Result<()> {
    let workers = entries_of(Path::new("src/workers"))?
        .into_iter()
        .filter(|folder| folder.join("src/main.rs").exists());
    let workers: Vec<String> =
        workers.filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned())).collect();
    let (profile, folder) = if is_release { ("web", "web") } else { ("dev", "debug") };
    run(Command::new("cargo")
        .args(["build", "--target", TARGET, "--profile", profile, "--package=threadlens-app"])
        .args(workers.iter().map(|name| format!("--package=threadlens-{name}-worker"))))?;

    let built =
        PathBuf::from(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join(TARGET).join(folder);
    let binaries = workers.iter().map(String::as_str).chain([PAGE]).map(|name| Binary {
        name,
        input: built.join(name).with_extension("wasm"),
        output: built.join("site").join(name),
        is_release,
    });
    thread::scope(|scope| {
        let jobs: Vec<_> = binaries.map(|binary| scope.spawn(move || binary.add_to(site))).collect();
        jobs.into_iter().try_for_each(|job| job.join().expect("a job reports its errors"))
    })
}

struct Binary<'a> {
    name: &'a str,
    input: PathBuf,
    /// A folder that keeps the results for as long as `input` stays the same.
    output: PathBuf,
    is_release: bool,
}

impl Binary<'_> {
    fn add_to(&self, site: &Path) -> Result<()> {
        let script = self.output.join(self.name).with_extension("js");
        let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
        if modified(&script) < modified(&self.input) {
            self.process(&script).wrap_err_with(|| format!("could not build `{}`", self.name))?;
        }
        for file in entries_of(&self.output)?.iter().filter(|path| path.is_file()) {
            fs::copy(file, site.join(file.strip_prefix(&self.output)?))?;
        }
        Ok(())
    }

    /// Writes `script` last, so that it shows the whole to be finished.
    fn process(&self, script: &Path) -> Result<()> {
        if self.output.exists() {
            fs::remove_dir_all(&self.output)?;
        }
        let work = self.output.join("work");
        fs::create_dir_all(&work)?;
        let glue = format!("./{}.js", self.name);
        let mut modules = vec![work.join(format!("{}_bg.wasm", self.name))];
        let mut bindgen = Command::new("wasm-bindgen");
        bindgen.args(["--target=web", "--no-typescript", "--out-name", self.name, "--out-dir"]).arg(&work);
        if self.name == PAGE && self.is_release {
            let (input, main) = (fs::read(&self.input)?, work.join("main.wasm"));
            let mut options = wasm_split_cli_support::Options::new(&input);
            (options.output_dir, options.main_out_path, options.main_module) = (&work, &main, &glue);
            modules.extend(wasm_split_cli_support::transform(options)?.split_modules);
            run(bindgen.args(["--keep-lld-exports", "--no-demangle"]).arg(main))?;
        } else {
            run(bindgen.arg(&self.input))?;
        }

        for module in modules {
            let optimised = self.output.join(module.strip_prefix(&work)?);
            if self.is_release {
                run(Command::new("wasm-opt")
                    .args(["-Oz", "--strip-debug"])
                    .args(FEATURES)
                    .arg(module)
                    .arg("-o")
                    .arg(optimised))?;
            } else {
                fs::rename(module, optimised)?;
            }
        }
        // Unlike a rejected promise, a reported error reaches whoever started the worker.
        let start = work.join("start.js");
        fs::write(&start, format!("import start from {glue:?}; start().catch(reportError);"))?;
        run(esbuild(&start, script).arg("--format=esm").args(self.is_release.then_some("--minify")))
    }
}
