//! Trunk's post-build hook. It adds the wasm to the site, which Trunk's own pipeline can neither split
//! nor build in parallel, and moves the files into a folder named after their contents, so that no
//! cache can mix two versions.

mod wasm;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use eyre::{Result, WrapErr};
use threadlens_plan::{Compiler, Device};
use threadlens_protocol::compiler::{Compile, FIRST_BUILD, FIRST_SKETCH};

/// Stands for the folder's name in `index.html`.
const PLACEHOLDER: &str = "BUILD-FOLDER";

fn main() -> Result<()> {
    let site = PathBuf::from(env::var("TRUNK_STAGING_DIR").wrap_err("this program is run by Trunk")?);
    wasm::build(&site, env::var("TRUNK_PROFILE")? == "release")?;
    fs::write(site.join(FIRST_BUILD), first_build())?;
    move_into_versioned_folder(&site)
}

/// The compiler's answer for the first screen on any GPU, so that its first frame need not wait for
/// the compiler to download.
fn first_build() -> Vec<u8> {
    let device = Some(Device::baseline(Compiler::Browser));
    let call = Compile { text: FIRST_SKETCH.to_owned(), translated: None, device, assets: Vec::new() };
    threadlens_protocol::encode(&threadlens_compiler_worker::compile(call))
}

fn move_into_versioned_folder(site: &Path) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    for file in files_within(site)? {
        (file.strip_prefix(site)?, fs::read(&file)?).hash(&mut hasher);
    }
    let version = format!("{:016x}", hasher.finish());
    let (entries, page) = (entries_of(site)?, site.join("index.html"));
    fs::create_dir(site.join(&version))?;
    for entry in entries.iter().filter(|&entry| *entry != page) {
        fs::rename(entry, site.join(&version).join(entry.strip_prefix(site)?))?;
    }
    Ok(fs::write(&page, fs::read_to_string(&page)?.replace(PLACEHOLDER, &version))?)
}

fn entries_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

fn files_within(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    Ok(entries_of(path)?.iter().map(|entry| files_within(entry)).collect::<Result<Vec<_>>>()?.concat())
}
