//! The user's own pictures and data, decoded, for `fill` settings to use.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Picture;

/// By file name.
pub type Assets = BTreeMap<String, Asset>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Asset {
    Picture(Picture),
    /// A table's numbers, row by row.
    Numbers(Vec<f64>),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
}

impl Asset {
    pub fn of_bytes(named: Vec<(String, Vec<u8>)>) -> Assets {
        named.into_iter().map(|(name, bytes)| (name, Self::Bytes(bytes))).collect()
    }
}

/// As much of an asset as planning needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssetInfo {
    pub name: String,
    pub kind: AssetKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AssetKind {
    Picture { width: u32, height: u32 },
    Numbers { count: u64 },
    Bytes { count: u64 },
}

impl AssetInfo {
    pub fn of(assets: &Assets) -> Vec<Self> {
        let kind = |asset: &Asset| match asset {
            Asset::Picture(picture) => AssetKind::Picture { width: picture.width, height: picture.height },
            Asset::Numbers(numbers) => AssetKind::Numbers { count: numbers.len() as u64 },
            Asset::Bytes(bytes) => AssetKind::Bytes { count: bytes.len() as u64 },
        };
        assets.iter().map(|(name, asset)| Self { name: name.clone(), kind: kind(asset) }).collect()
    }
}
