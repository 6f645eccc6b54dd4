//! glTF 2.0, as JSON or GLB: the triangles of its scene, each where its node puts it.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use glam::{Mat3, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::Source;
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Primitive, Semantic};

use super::{Files, MOST_FILE_BYTES, Mesh, check_size};

const GLB_HEADER_BYTES: u32 = 12;

pub fn read(bytes: &[u8], files: Files) -> Result<Mesh, String> {
    let (document, blob) = parse(bytes)?;
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        Source::Bin => blob.clone().ok_or_else(|| damaged("its binary chunk is missing")),
        Source::Uri(uri) => fetch(uri, files),
    });
    let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
    let scene = document.default_scene().or_else(|| document.scenes().next()).ok_or("It has no scene.")?;
    let mut open: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let (mut mesh, mut is_seen) = (Mesh::default(), vec![false; document.nodes().len()]);
    while let Some((node, parent)) = open.pop() {
        if std::mem::replace(&mut is_seen[node.index()], true) {
            return Err(damaged("a node is inside itself, or has two parents"));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            mesh.append(placed(piece(&primitive, &buffers)?, transform))?;
        }
        open.extend(node.children().map(|child| (child, transform)));
    }
    Ok(mesh)
}

fn damaged(why: impl std::fmt::Display) -> String {
    format!("It is damaged, or is not glTF 2.0: {why}.")
}

/// The library trusts a GLB's length and the index of a position accessor, so those are checked first.
fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), String> {
    if let [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] = *bytes
        && !(GLB_HEADER_BYTES..=bytes.len() as u32).contains(&u32::from_le_bytes([a, b, c, d]))
    {
        return Err(damaged("it is not as long as its header says"));
    }
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes).map_err(damaged)?;
    let mut root = document.into_json();
    root.extensions_required.retain(|name| !name.contains("material") && !name.contains("texture"));
    if let Some(extension) = root.extensions_required.first() {
        return Err(format!("It needs the extension `{extension}`. Export it without compression."));
    }
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if primitives.flat_map(|own| own.attributes.values()).any(|index| index.value() >= root.accessors.len()) {
        return Err(damaged("a mesh names an accessor that is not there"));
    }
    Ok((Document::from_json(root).map_err(damaged)?, blob))
}

fn fetch(uri: &str, files: Files) -> Result<Vec<u8>, String> {
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        return STANDARD.decode(data).map_err(|_| damaged("a buffer is not base64"));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    files(&name)
        .ok_or_else(|| format!("Its triangles are in `{name}`. Attach that too, or export one .glb file."))
}

/// Points and lines give an empty piece.
fn piece(primitive: &Primitive, buffers: &[Vec<u8>]) -> Result<Mesh, String> {
    let mode = primitive.mode();
    if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
        return Ok(Mesh::default());
    }
    for vectors in
        [Semantic::Positions, Semantic::Normals].iter().filter_map(|semantic| primitive.get(semantic))
    {
        check(&vectors, Dimensions::Vec3, &[DataType::F32])?;
    }
    if let Some(indices) = primitive.indices() {
        check(&indices, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32])?;
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let cut_short = || damaged("a buffer is cut short");
    let positions: Vec<_> = reader.read_positions().ok_or_else(cut_short)?.collect();
    let listed: Vec<_> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or_else(cut_short)?.into_u32().collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let corners = |at: usize| match mode {
        Mode::TriangleFan => [0, at - 1, at],
        _ => [at - 2, at - 1 + at % 2, at - at % 2],
    };
    let indices = match mode {
        Mode::Triangles => listed,
        _ => (2..listed.len()).flat_map(corners).map(|corner| listed[corner]).collect(),
    };
    Ok(Mesh { positions, normals: reader.read_normals().into_iter().flatten().collect(), indices })
}

/// Refuses an accessor that the library's reader would panic on.
fn check(accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> Result<(), String> {
    let view = accessor.view().filter(|_| accessor.sparse().is_none());
    let view = view.ok_or("It has a sparse accessor. Export it without those.")?;
    check_size(0, accessor.count())?;
    let is_sound = accessor.dimensions() == dimensions
        && types.contains(&accessor.data_type())
        && accessor.count() > 0
        && view.stride().is_none_or(|stride| stride >= accessor.size())
        && [accessor.offset(), view.offset(), view.length()].iter().all(|&bytes| bytes <= MOST_FILE_BYTES);
    if is_sound { Ok(()) } else { Err(damaged("an accessor has the wrong type or size")) }
}

fn placed(mut piece: Mesh, transform: Mat4) -> Mesh {
    let for_normals = Mat3::from_mat4(transform).inverse().transpose();
    piece.positions.iter_mut().for_each(|point| *point = transform.transform_point3((*point).into()).into());
    piece.normals.iter_mut().for_each(|normal| *normal = (for_normals * Vec3::from(*normal)).into());
    // A mirror turns the triangles inside out.
    if transform.determinant() < 0.0 {
        piece.indices.chunks_exact_mut(3).for_each(<[u32]>::reverse);
    }
    piece
}
