//! Trunk's post-build hook. It adds the wasm to the site, which Trunk's own pipeline can neither split
//! nor build in parallel. As `threadlens-site announce PORT` it prints the site's address for a room.

mod room;
mod versions;
mod wasm;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use eyre::{Result, WrapErr, ensure};
use threadlens_plan::{Compiler, Device};
use threadlens_protocol::compiler::{Compile, FIRST_BUILD, FIRST_SKETCH};

fn main() -> Result<()> {
    if let [_, command, port] = env::args().collect::<Vec<_>>().as_slice()
        && command == "announce"
    {
        return room::announce(port);
    }
    let site = PathBuf::from(env::var("TRUNK_STAGING_DIR").wrap_err("this program is run by Trunk")?);
    wasm::build(&site, env::var("TRUNK_PROFILE")? == "release")?;
    fs::write(site.join(FIRST_BUILD), first_build())?;
    versions::seal(&site)
}

/// The compiler's answer for the first screen on any GPU, so that its first frame need not wait for
/// the compiler to download.
fn first_build() -> Vec<u8> {
    let device = Some(Device::baseline(Compiler::Browser));
    let call = Compile { text: FIRST_SKETCH.to_owned(), translated: None, device, assets: Vec::new() };
    threadlens_protocol::encode(&threadlens_compiler_worker::compile(call))
}

fn entries_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

fn esbuild(entry: &Path, output: &Path) -> Command {
    let mut command = Command::new("node_modules/.bin/esbuild");
    command
        .args(["--bundle", "--log-level=warning"])
        .arg(format!("--outfile={}", output.display()))
        .arg(entry);
    command
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().wrap_err_with(|| format!("could not start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
