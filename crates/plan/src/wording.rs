//! How messages spell numbers.

/// `1234567` as "1,234,567".
pub fn thousands(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 texel", "624 texels".
pub fn counted(number: impl Into<u128>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// "8 × 8", leaving out trailing ones.
pub fn product(extent: [u32; 3]) -> String {
    let axes = extent.iter().rposition(|&length| length != 1).map_or(1, |last| last + 1);
    extent[..axes].iter().map(|&length| thousands(length)).collect::<Vec<_>>().join(" × ")
}

/// In the largest unit that divides it, so that a size just over a limit never reads as the limit.
pub fn byte_size(bytes: impl Into<u128>) -> String {
    let bytes = bytes.into();
    [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")]
        .into_iter()
        .find(|&(unit, _)| bytes >= unit && bytes.is_multiple_of(unit))
        .map_or_else(|| counted(bytes, "byte"), |(unit, name)| format!("{} {name}", thousands(bytes / unit)))
}
