//! Models, meshlets and a plain software rasteriser.

#[cfg(feature = "models")]
pub mod meshlets;
#[cfg(feature = "models")]
pub mod models;
pub mod raster;
