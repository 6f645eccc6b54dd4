//! Lists the examples in `shaders/` for the gallery. Their texts are fetched when they are opened.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    if env::var("CARGO_CFG_TARGET_FAMILY")? == "wasm" && env::var("PROFILE")? == "release" {
        // The page is split into two modules by its relocations.
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
    let mut paths =
        fs::read_dir("shaders")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.is_file());
    paths.sort();

    let mut list = String::from("&[");
    for path in paths {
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
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("examples.rs"), list + "]")?)
}
