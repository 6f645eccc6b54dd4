//! Tells the room where the site is.

use eyre::{Result, ensure};
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;

/// Prints this machine's address on each of its networks, as text and as a QR code.
pub fn announce(port: &str) -> Result<()> {
    let mut interfaces = if_addrs::get_if_addrs()?;
    interfaces.retain(|interface| interface.ip().is_ipv4() && !interface.is_loopback());
    ensure!(
        !interfaces.is_empty(),
        "This machine is on no network. Join the room's network, then try again."
    );
    for interface in interfaces {
        let address = format!("http://{}:{port}/", interface.ip());
        let code = QrCode::new(&address)?.render::<Dense1x2>().build();
        // Black on white whatever the terminal's colours, as phones expect.
        code.lines().for_each(|line| println!("\x1b[30;107m{line}\x1b[0m"));
        println!("On the network of {}, open {address}\n", interface.name);
    }
    Ok(())
}
