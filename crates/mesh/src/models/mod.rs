//! Triangle models, generated or read from the user's files, and the arrays that a sketch gets of them.

mod generated;
mod gltf;
mod obj;

use glam::Vec3;
use threadlens_sketch::{Model, ModelPart, Recipe};

use crate::meshlets;

pub const MOST_FILE_BYTES: usize = 128 << 20;

/// Gives the contents of an attached file.
pub type Files<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

/// Its triangles run counter-clockwise, seen from outside.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<[f32; 3]>,
    /// One for each position.
    pub normals: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
}

/// The bytes of each part, under its asset name. `progress` is told what share is done.
/// The error is a message for the user.
pub fn assets(
    recipe: &Recipe,
    files: Files,
    progress: &mut dyn FnMut(f32),
) -> Result<Vec<(String, Vec<u8>)>, String> {
    let mesh = Mesh::load(&recipe.model, files)?;
    let cut = meshlets::cut(&mesh, recipe.cut, progress)
        .map_err(|error| format!("The model cannot be cut into meshlets: {error}."))?;
    let bytes = |part| match part {
        ModelPart::Vertices => bytemuck::cast_slice(&mesh.vertices()).to_vec(),
        ModelPart::Meshlets => bytemuck::cast_slice(&cut.meshlets).to_vec(),
        ModelPart::MeshletVertices => bytemuck::cast_slice(&cut.vertices).to_vec(),
        ModelPart::MeshletTriangles => cut.triangles.as_flattened().to_vec(),
        ModelPart::Indices => bytemuck::cast_slice(&cut.indices()).to_vec(),
        ModelPart::Levels => bytemuck::cast_slice(&cut.levels).to_vec(),
    };
    Ok(ModelPart::ALL.iter().map(|&part| (recipe.asset_name(part), bytes(part))).collect())
}

impl Mesh {
    /// The model, moved and scaled to fit the unit sphere.
    pub fn load(model: &Model, files: Files) -> Result<Self, String> {
        match model {
            Model::Generated(solid, triangles) => generated::solid(*solid, *triangles)?.fitted(),
            Model::File(name) => {
                let bytes = files(name).ok_or_else(|| {
                    format!("The model `{name}` is not attached; a link cannot carry files. Attach it to the sketch.")
                })?;
                let mesh = Self::read(name, &bytes, files).and_then(Self::fitted);
                mesh.map_err(|why| format!("`{name}` cannot be used. {why}"))
            }
        }
    }

    fn read(name: &str, bytes: &[u8], files: Files) -> Result<Self, String> {
        if bytes.len() > MOST_FILE_BYTES {
            return Err(format!("A model file may have {} MiB.", MOST_FILE_BYTES >> 20));
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if name.to_ascii_lowercase().ends_with(".obj") { obj::read(bytes) } else { gltf::read(bytes, files) }
    }

    /// Adds a piece. Normals that it lacks are worked out from its triangles.
    fn append(&mut self, mut piece: Mesh) -> Result<(), String> {
        check_size(self.positions.len() + piece.positions.len(), self.indices.len() + piece.indices.len())?;
        if !piece.indices.len().is_multiple_of(3) {
            return Err("Its last triangle has fewer than three corners.".to_owned());
        }
        if piece.indices.iter().any(|&index| index as usize >= piece.positions.len()) {
            return Err("A triangle names a vertex that it does not have.".to_owned());
        }
        if piece.normals.len() != piece.positions.len() {
            piece.normals = piece.smooth_normals();
        }
        let first = self.positions.len() as u32;
        self.indices.extend(piece.indices.iter().map(|index| first + index));
        self.positions.extend(piece.positions);
        self.normals
            .extend(piece.normals.iter().map(|&normal| Vec3::from(normal).normalize_or(Vec3::Y).to_array()));
        Ok(())
    }

    /// Weighted by area, and not of unit length.
    fn smooth_normals(&self) -> Vec<[f32; 3]> {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for triangle in self.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| Vec3::from(self.positions[index as usize]));
            triangle.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
        }
        sums.into_iter().map(Into::into).collect()
    }

    fn fitted(mut self) -> Result<Self, String> {
        if self.indices.is_empty() {
            return Err("It has no triangles.".to_owned());
        }
        let points = self.positions.iter().map(|&position| Vec3::from(position));
        let centre =
            points.clone().fold(Vec3::MAX, Vec3::min).midpoint(points.clone().fold(Vec3::MIN, Vec3::max));
        let radius = points.clone().map(|point| point.distance(centre)).fold(0.0, f32::max);
        if !radius.is_finite() || !points.clone().all(Vec3::is_finite) {
            return Err("A vertex is infinitely far away, or is not a number.".to_owned());
        }
        if radius == 0.0 {
            return Err("All its vertices are in one place.".to_owned());
        }
        self.positions = points.map(|point| ((point - centre) / radius).into()).collect();
        Ok(self)
    }

    fn vertices(&self) -> Vec<[f32; 8]> {
        let pairs = self.positions.iter().zip(&self.normals);
        pairs.map(|(&[x, y, z], &[nx, ny, nz])| [x, y, z, 1.0, nx, ny, nz, 0.0]).collect()
    }
}

fn check_size(vertices: usize, indices: usize) -> Result<(), String> {
    // With two vertices for each triangle, the vertex buffer still fits WebGPU's default limit.
    let most = Model::MOST_TRIANGLES as usize;
    if indices / 3 > most || vertices > 2 * most {
        let millions = most / 1_000_000;
        return Err(format!(
            "A model may have {millions} million triangles and {} million vertices.",
            2 * millions
        ));
    }
    Ok(())
}
