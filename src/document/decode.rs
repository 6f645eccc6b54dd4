//! What a file is, going by its name, and what it holds.

use leptos::prelude::*;
use threadlens_plan::sketch::bundle::Attachment;
use threadlens_plan::{Asset, Picture, thousands};
use threadlens_protocol::tools::ReadTable;
use wasm_bindgen::prelude::*;
use web_sys::{
    Blob, ColorSpaceConversion, FileReader, HtmlCanvasElement, HtmlImageElement, ImageBitmap,
    ImageBitmapOptions, PremultiplyAlpha, Url, WebGl2RenderingContext as Gl, WebglLoseContext,
};

use crate::app::App;
use crate::browser::{blob, create, wait};

pub const MOST_PICTURE_SIDE: u32 = 8192;

const PICTURES: &[&str] = &["png", "jpg", "jpeg", "webp", "gif", "bmp", "avif"];
const TABLES: &[&str] = &["csv", "tsv", "txt"];

pub fn has_extension(name: &str, extensions: &[&str]) -> bool {
    let own = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}

pub fn is_picture(name: &str) -> bool {
    has_extension(name, PICTURES)
}

/// Unlike `Blob.text`, a reader goes by the byte-order mark, and so reads UTF-16 too.
pub async fn text(file: &Blob) -> Option<String> {
    let reader = FileReader::new().ok()?;
    reader.read_as_text(file).ok()?;
    wait(&|wake| reader.set_onloadend(Some(wake))).await;
    reader.result().ok()?.as_string()
}

/// The error is a sentence that names the file.
pub async fn asset(app: App, Attachment { name, bytes }: &Attachment) -> Result<Asset, String> {
    let asset = if is_picture(name) {
        picture(&blob(bytes, "")).await.map(Asset::Picture)
    } else if has_extension(name, TABLES) {
        let call = ReadTable(text(&blob(bytes, "")).await.unwrap_or_default());
        let reply = app.tools.call(&call).await;
        reply
            .unwrap_or_else(|crash| Err(format!("The table reader {}", crash.describe())))
            .map(Asset::Numbers)
    } else {
        Ok(Asset::Bytes(bytes.clone()))
    };
    asset.map_err(|why| format!("`{name}` cannot be used. {why}"))
}

async fn picture(file: &Blob) -> Result<Picture, String> {
    let unreadable = |_| "This browser cannot read it as a picture.".to_owned();
    let [width, height] = size(file).await.map_err(unreadable)?;
    if width.max(height) > MOST_PICTURE_SIDE {
        let [width, height, most] = [width, height, MOST_PICTURE_SIDE].map(thousands);
        return Err(format!("It has {width} × {height} pixels, and a picture may have {most} a side."));
    }
    let options = ImageBitmapOptions::new();
    options.set_color_space_conversion(ColorSpaceConversion::None);
    options.set_premultiply_alpha(PremultiplyAlpha::None);
    let decoding = window().create_image_bitmap_with_blob_and_image_bitmap_options(file, &options);
    let bitmap: ImageBitmap = decoding.map_err(unreadable)?.await.map_err(unreadable)?.unchecked_into();
    let picture = pixels(&bitmap);
    bitmap.close();
    picture.ok_or_else(|| {
        "Reading a picture needs WebGL2, which is off here or cannot hold this one.".to_owned()
    })
}

/// An image element reads the header alone, so a huge picture is refused before it is decoded.
async fn size(file: &Blob) -> Result<[u32; 2], JsValue> {
    let (image, address): (HtmlImageElement, _) = (create("img"), Url::create_object_url_with_blob(file)?);
    wait(&|wake| {
        image.set_onload(Some(wake));
        image.set_onerror(Some(wake));
        image.set_src(&address);
    })
    .await;
    Url::revoke_object_url(&address)?;
    Ok([image.natural_width(), image.natural_height()])
}

/// A 2D canvas would premultiply, and so lose the colour of transparent pixels.
fn pixels(bitmap: &ImageBitmap) -> Option<Picture> {
    let gl: Gl = create::<HtmlCanvasElement>("canvas").get_context("webgl2").ok()??.unchecked_into();
    let (texture, (width, height)) = (gl.create_texture(), (bitmap.width(), bitmap.height()));
    gl.bind_texture(Gl::TEXTURE_2D, texture.as_ref());
    gl.tex_image_2d_with_u32_and_u32_and_image_bitmap(
        Gl::TEXTURE_2D,
        0,
        Gl::RGBA as i32,
        Gl::RGBA,
        Gl::UNSIGNED_BYTE,
        bitmap,
    )
    .ok()?;
    gl.bind_framebuffer(Gl::FRAMEBUFFER, gl.create_framebuffer().as_ref());
    gl.framebuffer_texture_2d(Gl::FRAMEBUFFER, Gl::COLOR_ATTACHMENT0, Gl::TEXTURE_2D, texture.as_ref(), 0);
    let mut rgba = vec![0; width as usize * height as usize * 4];
    gl.read_pixels_with_opt_u8_array(
        0,
        0,
        width as i32,
        height as i32,
        Gl::RGBA,
        Gl::UNSIGNED_BYTE,
        Some(&mut rgba),
    )
    .ok()?;
    let is_read = gl.get_error() == Gl::NO_ERROR;
    // A page may have only a few contexts, and loses its oldest to make room.
    gl.get_extension("WEBGL_lose_context").ok()??.unchecked_into::<WebglLoseContext>().lose_context();
    is_read.then_some(Picture { width, height, rgba })
}
