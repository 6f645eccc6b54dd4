//! Lists the examples in `shaders/` for the gallery, which fetches one when it is opened, and the lessons.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    if env::var("CARGO_CFG_TARGET_FAMILY")? == "wasm" && env::var("PROFILE")? == "release" {
        // The page is split into two modules by its relocations.
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
    let output = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(output.join("examples.rs"), examples()?)?;
    Ok(fs::write(output.join("lessons.rs"), lessons()?)?)
}

fn files_in(folder: &str) -> std::io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}

/// `05-flatten.wgsl` is the lesson `flatten`.
fn lessons() -> Result<String, Box<dyn Error>> {
    let mut list = String::from("&[");
    for path in files_in("shaders/lessons")? {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let (_, name) = stem.split_once('-').ok_or("a lesson's file name begins with its number")?;
        write!(list, "({name:?}, {:?}),", fs::read_to_string(&path)?)?;
    }
    Ok(list + "]")
}

fn examples() -> Result<String, Box<dyn Error>> {
    let mut list = String::from("&[");
    for path in files_in("shaders")? {
        let text = fs::read_to_string(&path)?;
        let mut comments = text.lines().filter_map(|line| line.strip_prefix("// "));
        let (title, summary) =
            comments.next().zip(comments.next()).ok_or("an example opens with a title and a summary")?;
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let has_thumbnail = Path::new("shaders/thumbnails").join(&*file).with_extension("png").exists();
        write!(
            list,
            "Example {{ file: {file:?}, title: {title:?}, summary: {summary:?}, has_thumbnail: {has_thumbnail} }},"
        )?;
    }
    Ok(list + "]")
}
