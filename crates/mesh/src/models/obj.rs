//! Wavefront OBJ. Materials, points and lines are left out.

use tobj::LoadError;

use super::Mesh;

pub fn read(bytes: &[u8]) -> Result<Mesh, String> {
    let text = String::from_utf8_lossy(bytes).replace('\u{a0}', " ");
    let no_materials = |_: &_| Ok(Default::default());
    let (objects, _) =
        tobj::load_obj_buf(&mut text.as_bytes(), &tobj::GPU_LOAD_OPTIONS, no_materials).map_err(explain)?;
    let mut mesh = Mesh::default();
    for tobj::Mesh { positions, normals, indices, .. } in objects.into_iter().map(|object| object.mesh) {
        let [positions, normals] = [positions, normals].map(|scalars| scalars.as_chunks().0.to_vec());
        mesh.append(Mesh { positions, normals, indices })?;
    }
    Ok(mesh)
}

fn explain(error: LoadError) -> String {
    match error {
        LoadError::PositionParseError => "A `v` line does not have three numbers.".to_owned(),
        LoadError::NormalParseError => "A `vn` line does not have three numbers.".to_owned(),
        LoadError::FaceParseError => "An `f` line is not a list of vertex numbers.".to_owned(),
        LoadError::FaceVertexOutOfBounds => {
            "An `f` line names a vertex that the file does not have.".to_owned()
        }
        other => format!("It is damaged, or is not an OBJ file: {other}."),
    }
}
