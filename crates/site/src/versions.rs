//! Moves the site's files into a folder named after their contents, so that no cache can mix two
//! versions, and writes the service worker that keeps one version for use offline.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use eyre::Result;

use crate::{entries_of, esbuild, run};

/// Stands for the folder's name in `index.html`.
const PLACEHOLDER: &str = "BUILD-FOLDER";
const PAGE: &str = "index.html";
/// An installed app is known by these addresses, so they stay the same in every version.
const UNVERSIONED: [&str; 2] = ["manifest.webmanifest", "icon.svg"];

pub fn seal(site: &Path) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    for file in files_within(site)? {
        (file.strip_prefix(site)?, fs::read(&file)?).hash(&mut hasher);
    }
    let version = format!("{:016x}", hasher.finish());
    let (entries, page) = (entries_of(site)?, site.join(PAGE));
    fs::create_dir(site.join(&version))?;
    for entry in entries
        .iter()
        .filter(|&entry| *entry != page && !UNVERSIONED.iter().any(|name| entry.ends_with(name)))
    {
        fs::rename(entry, site.join(&version).join(entry.strip_prefix(site)?))?;
    }
    fs::write(&page, fs::read_to_string(&page)?.replace(PLACEHOLDER, &version))?;

    let files = files_within(site)?.into_iter().filter(|file| *file != page);
    let addresses = files
        .map(|file| Ok(file.strip_prefix(site)?.to_string_lossy().replace('\\', "/")))
        .collect::<Result<Vec<_>>>()?;
    run(esbuild(Path::new("static/offline/service-worker.ts"), &site.join("service-worker.js"))
        .arg(format!("--define:VERSION={version:?}"))
        .arg(format!("--define:FILES={addresses:?}")))
}

fn files_within(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    Ok(entries_of(path)?.iter().map(|entry| files_within(entry)).collect::<Result<Vec<_>>>()?.concat())
}
