//! The models worker.

use threadlens_plan::Asset;
use threadlens_protocol::Envelope;
use threadlens_protocol::models::BuildModel;

fn main() {
    console_error_panic_hook::set_once();
    Envelope::serve(|call| {
        let Some((BuildModel { recipe, files }, responder)) = call.open() else { return };
        // A file that was dropped on the page has no folder.
        let file = |path: &str| match files.get(path).or_else(|| files.get(path.rsplit('/').next()?))? {
            Asset::Bytes(bytes) => Some(bytes.clone()),
            _ => None,
        };
        let parts = threadlens_mesh::models::assets(&recipe, &file, &mut |share| responder.report(share));
        responder.reply(&parts.map(Asset::of_bytes));
    });
}
