//! The four ways in which a shader comes by a descriptor, and what a key holds of one.

use super::*;
use crate::exec::testing::try_interpret;
use crate::{BindingKind, DescriptorSource, Directory, Options, Resolved, Target};

/// Where the S#s and the indices of the lanes are, from `TABLE`.
const SAMPLERS: usize = 0x4000;
const INDICES: usize = 0x4100;

/// Texture `n` holds `10 * n` and `10 * n + 1`. Every third holds integers.
fn texture(number: u32) -> Texture {
    let texels = [10 * number, 10 * number + 1];
    let flat = match number % 3 {
        2 => Texture::flat("32_UINT", [2, 1], &texels),
        _ => Texture::flat("32_FLOAT", [2, 1], &texels.map(|it| (it as f32).to_bits())),
    };
    Texture { address: IMAGE + 0x100 * number, ..flat }
}

fn texel(number: u32, x: usize) -> u32 {
    texture(number).mips[0][x]
}

/// Runs `code` with a pointer to the table in s[0:1] and the lane's index in v1, and stores v2.
/// The table has a T# at each of `places`; then come a wrapping S# and a clamping one.
fn program(isa: Isa, code: &str, places: &[usize], indices: &[u32], expected: &[u32]) -> Request {
    let textures: Vec<_> = (0..places.len() as u32).map(texture).collect();
    let mut table = vec![0; INDICES / 4];
    for (texture, place) in textures.iter().zip(places) {
        table[8 * place..][..8].copy_from_slice(&texture.words(isa));
    }
    let samplers = [sampler_words(isa, &[]), sampler_words(isa, &[(sampler::CLAMP_X, 2)])];
    table[SAMPLERS / 4..][..8].copy_from_slice(samplers.as_flattened());
    table.extend(indices);
    let mut input = buffer_words(isa);
    input[0] = TABLE + INDICES as u32;
    let code = code.replace("DIM", &textures[0].dimension(isa));
    request(json!({
        "version": 1,
        "isa": isa.to_string(),
        "x-asm": format!(
            "v_lshlrev_b32 v0, 2, v0
             buffer_load_dword v1, v0, s[8:11], 0 offen
             v_mov_b32 v8, 0x3f900000
             v_mov_b32 v9, 0
             s_movk_i32 s3, {SAMPLERS}
             s_load_dwordx4 s[24:27], s[0:1], s3
             {code}
             buffer_store_dword v2, v0, s[4:7], 0 offen
             s_endpgm"
        ),
        "user_data": words(&[&[TABLE, 0, 0, 0][..], &buffer_words(isa), &input].concat()),
        "compute": { "threads": [indices.len(), 1, 1] },
        "memory": [{ "address": OUTPUT, "words": "deadbeef*64" }, { "address": TABLE, "words": words(&table) }],
        "images": textures.iter().map(Texture::json).collect::<Vec<_>>(),
        "expect": { "memory": [{ "address": OUTPUT, "words": words(expected) }] },
    }))
}

/// Serves each index in turn, with `32 * index` in s2.
fn waterfall(body: &str) -> String {
    format!(
        "s_mov_b64 s[30:31], exec
         next:
         v_readfirstlane_b32 s2, v1
         v_cmp_eq_u32 vcc, s2, v1
         s_and_saveexec_b64 s[28:29], vcc
         s_lshl_b32 s2, s2, 5
         {body}
         s_xor_b64 exec, exec, s[28:29]
         s_cbranch_execnz next
         s_mov_b64 exec, s[30:31]"
    )
}

const LOAD: &str = "s_load_dwordx8 s[16:23], s[0:1], s2";
const SAMPLE: &str = "image_sample_lz v2, v[8:9], s[16:23], s[24:27] dmask:0x1 DIM";

/// The kinds of the bindings after a run on the interpreter and on the device.
#[track_caller]
fn bindings(request: &Request) -> Vec<BindingKind> {
    run_on_device(request);
    try_interpret(request, &Options { force_waves: true, ..Options::default() }).unwrap();
    let outcome = try_interpret(request, &Options::default()).unwrap();
    outcome.modules[0].bindings().iter().map(|binding| binding.kind).collect()
}

fn image_sources(kinds: &[BindingKind]) -> Vec<DescriptorSource> {
    let source =
        |kind: &_| if let BindingKind::Image(image) = *kind { Some(image.source) } else { None };
    kinds.iter().filter_map(source).collect()
}

#[test]
fn a_branch_chooses_between_bound_images() {
    let code = format!(
        "v_readfirstlane_b32 s2, v1
         s_load_dwordx8 s[16:23], s[0:1], 0
         s_cmp_eq_u32 s2, 0
         s_cbranch_scc1 chosen
         s_movk_i32 s2, 64
         {LOAD}
         chosen:
         {SAMPLE}"
    );
    for (isa, number) in [(Isa::Gcn2, 2), (Isa::Rdna2, 0), (Isa::Rdna2, 2)] {
        let kinds = bindings(&program(isa, &code, &[0, 1, 2], &[number], &[texel(number, 0)]));
        assert_eq!(image_sources(&kinds), [0, 1].map(DescriptorSource::Resolved));
    }
}

#[test]
fn lanes_index_a_table_of_mixed_images() {
    // Element 3 is null, and element 400 lies past what the host reads ahead.
    let (places, indices) = ([0, 1, 2, 400], [2, 0, 400, 3, 1, 2]);
    let expected = [texel(2, 0), texel(0, 0), texel(3, 0), 0, texel(1, 0), texel(2, 0)];
    for isa in BOTH {
        let request =
            program(isa, &waterfall(&format!("{LOAD}\n{SAMPLE}")), &places, &indices, &expected);
        let kinds = bindings(&request);
        assert_eq!(image_sources(&kinds), [0, 1].map(DescriptorSource::Directory));
        assert!(!kinds.contains(&BindingKind::PageTable));

        let target = Target { descriptor_indexing: false, ..Target::default() };
        let error = try_interpret(&request, &Options::new(target)).unwrap_err();
        assert!(error.contains("the target lacks descriptorIndexing"), "{error}");
    }
}

#[test]
fn lanes_index_a_table_of_samplers() {
    let body = format!(
        "s_lshr_b32 s2, s2, 1
         s_add_u32 s2, s2, s3
         s_load_dwordx4 s[24:27], s[0:1], s2
         s_load_dwordx8 s[16:23], s[0:1], 0
         {SAMPLE}"
    );
    let expected = [1, 0, 1].map(|x| texel(0, x));
    let kinds = bindings(&program(Isa::Rdna2, &waterfall(&body), &[0], &[1, 0, 1], &expected));
    assert!(kinds.contains(&BindingKind::Directory));
}

#[test]
fn a_shader_may_build_a_descriptor() {
    let body = format!(
        "s_load_dwordx8 s[16:23], s[0:1], 0
         s_lshr_b32 s2, s2, 5
         s_add_u32 s16, s16, s2
         {SAMPLE}"
    );
    let indices = [3, 1, 0, 3];
    for isa in BOTH {
        let request = program(
            isa,
            &waterfall(&body),
            &[0, 1, 2, 3],
            &indices,
            &indices.map(|it| texel(it, 0)),
        );
        assert_eq!(image_sources(&bindings(&request)), [DescriptorSource::Directory(0)]);
    }
    // An edit that is known at draw time costs nothing.
    let code = format!("s_load_dwordx8 s[16:23], s[0:1], 0\ns_add_u32 s16, s16, 1\n{SAMPLE}");
    let kinds = bindings(&program(Isa::Gcn2, &code, &[0, 1], &[0], &[texel(1, 0)]));
    assert_eq!(image_sources(&kinds), [DescriptorSource::Resolved(0)]);
}

#[test]
fn a_shader_may_overwrite_a_descriptor_before_it_loads_it() {
    let code = format!(
        "s_mov_b32 s8, s0
         v_mov_b32 v3, {:#x}
         buffer_store_dword v3, off, s[8:11], 0
         s_waitcnt vmcnt(0)
         s_load_dwordx8 s[16:23], s[0:1], 0
         {SAMPLE}",
        texture(1).address >> 8
    );
    let kinds = bindings(&program(Isa::Rdna2, &code, &[0, 1], &[0], &[texel(1, 0)]));
    assert!(kinds.contains(&BindingKind::Directory));
}

#[test]
fn a_directory_learns_from_misses() {
    let request = program(Isa::Rdna2, &waterfall(&format!("{LOAD}\n{SAMPLE}")), &[0, 5], &[0], &[]);
    let shader = crate::lift(&request.program(), request.state()).unwrap();
    let (plan, mut draw, mut directory) = (shader.plan(), Resolved::new(), Directory::new(0));
    plan.resolve(request.user_data(), request.state(), &mut draw).unwrap();
    assert!(plan.needs_directory(&draw));
    directory.update(plan, &mut draw, request.state(), |_| true).unwrap();
    assert_eq!((directory.images(0), draw.key()), (&[][..], plan.default_key()));

    let mut misses = vec![0; Directory::MISS_WORDS];
    misses[..2].copy_from_slice(&[1, 5]);
    assert!(directory.add_misses(&misses) && !directory.add_misses(&misses));
    directory.update(plan, &mut draw, request.state(), |_| true).unwrap();
    assert_eq!(directory.images(0)[0].address(), u64::from(texture(1).address));
    directory.update(plan, &mut draw, request.state(), |_| false).unwrap();
    assert_eq!(directory.images(0), []);
    assert!(directory.update(plan, &mut Resolved::new(), request.state(), |_| true).is_err());
}

#[test]
fn keys_hold_shapes_and_no_addresses_or_sizes() {
    let key = |texture: Texture, sampler| {
        let request = Script::new(Isa::Gcn2, &texture, sampler)
            .gives("sample_lz", &[0; 2], &[0; 4])
            .request();
        let shader = crate::lift(&request.program(), request.state()).unwrap();
        let mut draw = Resolved::new();
        shader.plan().resolve(request.user_data(), request.state(), &mut draw).unwrap();
        draw.key().clone()
    };
    let first = key(texture(0), &[]);
    let other = Texture::flat("8_8_8_8_SRGB", [1, 3], &[0; 3]).with(image::DST_SEL, 0o4567);
    assert_eq!(key(other.with(image::BASE_LOW, 77), LINEAR), first);
    assert_ne!(key(texture(0).with(image::NUMBER_FORMAT, 4), &[]), first);
    assert_ne!(key(texture(0).with(image::TYPE, ImageType::D3 as u32), &[]), first);
    assert_ne!(key(texture(0), &[(sampler::FORCE_UNNORMALIZED, 1)]), first);
}

#[test]
fn an_image_that_the_request_lacks_is_reported() {
    let texture = texture(0).with(image::LAST_LEVEL, 1);
    let request = Script::new(Isa::Rdna2, &texture, &[]).gives("load", &[1, 0], &[0; 4]).request();
    let outcome = try_interpret(&request, &Options::default()).unwrap();
    assert_eq!(outcome.missed_images, ["the image at 0x300000 lacks the levels of its T#"]);
}

#[test]
fn any_key_compiles_or_is_refused() {
    let mut script = Script::new(Isa::Gcn2, &texture(0), &[]);
    script.gives("sample_c_d_o", &[9; 8], &[0; 4]).gives("gather4_l dmask:0x2", &[0; 3], &[0; 4]);
    script.gives("load_mip", &[0; 3], &[0; 4]).writes("store_pck", &[0; 2], &[0; 4]);
    let request = script.writes("atomic_inc dmask:0x1", &[0; 2], &[0]).request();
    let shader = crate::lift(&request.program(), request.state()).unwrap();
    let (default, mut seed, mut compiled) = (shader.plan().default_key().words(), 1u64, 0);
    for round in 0..1000 {
        seed = seed.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        let mut words = default.to_vec();
        let mask = if round % 2 == 0 { 0xfff_803f } else { 0xfff_ffff };
        words[shader.plan().images.use_at(round / 2 % 5)] = (seed >> 32) as u32 & mask;
        compiled +=
            usize::from(shader.compile(&crate::Key::from_words(&words), &<_>::default()).is_ok());
    }
    assert!(compiled > 100, "{compiled}");
}

#[test]
fn chains_tell_where_descriptors_come_from() {
    let request = program(Isa::Rdna2, &waterfall(&format!("{LOAD}\n{SAMPLE}")), &[0], &[0], &[]);
    let shader = crate::lift(&request.program(), request.state()).unwrap();
    let image = shader.plan().image_chain(DescriptorSource::Directory(0));
    assert_eq!(image.words, "load from user[0:1] + 32 * index");
    let sampler = shader.plan().sampler_chain(DescriptorSource::Resolved(0));
    assert!(sampler.links[0].text.contains("load from user[0:1] + 0x4000"));
}
