use threadlens_sketch::MAX_TEXT_BYTES;
use threadlens_sketch::link::{Link, LinkError, Target};

const TEXT: &str = "//! size 画 8\n// 😀 ü\nfn main() {} fn main() {} fn main() {}\n";
/// `TEXT` from the reference zlib at levels 0, 1 and 9. These must open for ever.
const FORMAT_1: [&str; 3] = [
    "eAEBQQC-_y8vISBzaXplIOeUuyA4Ci8vIPCfmIAgw7wKZm4gbWFpbigpIHt9IGZuIG1haW4oKSB7fSBmbiBtYWluKCkge30K9tYWMQ",
    "eAHT11dUKM6sSlV4PmW3ggWXvr7Ch_kzGhQO7-FKy1PITczM09BUqK5VwMnhAgD21hYx",
    "eNrT11dUKM6sSlV4PmW3ggWXvr7Ch_kzGhQO7-FKy1PITczM09BUqK5VwMnhAgD21hYx",
];

fn target(fragment: &str) -> Option<Result<Target, LinkError>> {
    Link::parse(fragment).map(|link| link.map(|link| link.target))
}

fn link_to(text: &str) -> String {
    Link { target: Target::Text(text.to_owned()), view: Vec::new() }.to_string()
}

#[test]
fn links_of_format_1_open() {
    for payload in FORMAT_1 {
        for fragment in [format!("#v1={payload}"), format!(" v1={payload}==&future=1&odd\n")] {
            assert_eq!(target(&fragment), Some(Ok(Target::Text(TEXT.to_owned()))));
        }
    }
    assert_eq!(target("#v1=eNoDAAAAAAE"), Some(Ok(Target::Text(String::new()))));
}

#[test]
fn a_link_carries_its_view() {
    let link =
        Link { target: Target::Text(TEXT.to_owned()), view: vec![("thread".to_owned(), "1,2".to_owned())] };
    assert_eq!(Link::parse(&link.to_string()), Some(Ok(link)));
    let example = Link::parse("#example=life&panel=data").unwrap().unwrap();
    assert_eq!((&example.target, example.get("panel")), (&Target::Example("life".to_owned()), Some("data")));
}

#[test]
fn other_fragments_are_told_apart() {
    assert_eq!([target(""), target("#heading"), target("#view=1")], [None, None, None]);
    assert_eq!(target("#v2=abc"), Some(Err(LinkError::LaterFormat)));
    assert_eq!(target("#v1=eNr7_w8AAv4B_g"), Some(Err(LinkError::Damaged)), "not UTF-8");
}

#[test]
fn a_link_cut_anywhere_is_damaged() {
    for payload in FORMAT_1 {
        for length in 0..payload.len() {
            assert_eq!(
                target(&format!("#v1={}", &payload[..length])),
                Some(Err(LinkError::Damaged)),
                "{length}"
            );
        }
    }
}

#[test]
fn the_limit_on_text_is_exact() {
    assert!(matches!(target(&link_to(&" ".repeat(MAX_TEXT_BYTES))), Some(Ok(_))));
    assert_eq!(target(&link_to(&" ".repeat(MAX_TEXT_BYTES + 1))), Some(Err(LinkError::TooLarge)));
}

#[test]
fn a_mangled_link_never_gives_another_text() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let mut payload: Vec<char> = random.choice(FORMAT_1).unwrap().chars().collect();
        for _ in 0..random.usize(1..4) {
            let (at, new) = (
                random.usize(..payload.len()),
                if random.u8(..8) == 0 { random.char(..) } else { random.alphanumeric() },
            );
            payload.splice(at..at + random.usize(..2), random.bool().then_some(new));
        }
        let opened = target(&format!("#v1={}", String::from_iter(payload))).unwrap();
        assert!(opened.is_err() || opened == Ok(Target::Text(TEXT.to_owned())));
    }
}
