use threadlens_plan::*;

#[test]
fn texels_have_the_bytes_that_the_specification_gives() {
    let cases: [(&str, [f64; 4], &[u8]); 10] = [
        ("rgba8unorm", [0.0, 0.2, 7.0, -1.0], &[0, 51, 255, 0]),
        ("bgra8unorm", [1.0, 0.2, 0.0, 1.0], &[0, 51, 255, 255]),
        ("rgba8snorm", [-2.0, 1.0, 0.25, f64::NAN], &[0x81, 0x7f, 32, 0]),
        ("rg8uint", [300.0, 7.0, 0.0, 0.0], &[255, 7]),
        ("rg16sint", [-40_000.0, -2.0, 0.0, 0.0], &[0x00, 0x80, 0xfe, 0xff]),
        ("r16unorm", [0.2; 4], &[0x33, 0x33]),
        ("rg16float", [1.0, -2.5, 0.0, 0.0], &[0x00, 0x3c, 0x00, 0xc1]),
        ("r32float", [1.5; 4], &[0, 0, 0xc0, 0x3f]),
        ("rgb10a2unorm", [1.0, 0.0, 1.0, 0.34], &0x7ff0_03ffu32.to_le_bytes()),
        ("rg11b10ufloat", [1.0, -1.0, 2.0, 0.0], &0x8000_03c0u32.to_le_bytes()),
    ];
    for (name, values, expected) in cases {
        let format = Format::from_name(name).unwrap();
        let mut bytes = vec![0; format.texel_bytes()];
        format.write(values, &mut bytes);
        assert_eq!(bytes, expected, "{name}");
    }
}

#[test]
fn absent_channels_read_as_opaque_black() {
    assert_eq!(Format::R8Snorm.read(&[0x80]), [-1.0, 0.0, 0.0, 1.0]);
    assert_eq!(Format::Rg16Uint.read(&[1, 1, 2, 0]), [257.0, 2.0, 0.0, 1.0]);
}

#[test]
fn a_carrier_holds_every_value_of_its_format() {
    let mut random = fastrand::Rng::with_seed(3);
    for &format in Format::ALL {
        for _ in 0..200 {
            let (bytes, mut carried) = (random.u128(..).to_le_bytes(), [0; 16]);
            format.carrier().encode(format.decode(&bytes), &mut carried);
            let (before, after) = (format.read(&bytes), format.carrier().read(&carried));
            assert!(
                before.iter().zip(after).all(|(a, b)| *a == b || (a.is_nan() && b.is_nan())),
                "{}",
                format.name()
            );
        }
    }
}

#[test]
fn pictures_are_opaque_and_numbers_span_their_range() {
    let texture = |format, is_linear_colour| {
        Form::Texture(Texture {
            dimension: Dimension::D2,
            format,
            extent: [2, 1, 1],
            levels: 1,
            is_linear_colour,
        })
    };
    let shown = |form: Form, bytes: &[u8]| form.picture(bytes, 2, Tone::default()).rgba;
    assert_eq!(shown(texture(Format::Rgba8Unorm, false), &[1, 2, 3, 0]), [1, 2, 3, 255, 0, 0, 0, 0]);
    assert_eq!(shown(texture(Format::R8Sint, false), &[0xff, 3]), [0, 0, 0, 255, 255, 255, 255, 255]);
    assert_eq!(shown(texture(Format::R16Float, true), &[0x00, 0x38])[0], 188, "half of full light");
}
