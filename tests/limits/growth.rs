//! Below the limits, cost follows size. It is counted, since a clock would measure the machine.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::shapes::{SHAPES, Shape};
use crate::stack::on_small_stack;
use crate::{Dialect, Guest, assemble, capped, options};

/// A shape is compiled at its full size, and at this many times less.
const SCALE: usize = 8;
/// How much more a unit of size may cost then. A vector that doubles can account for this much.
const SLACK: usize = 2;

/// The bytes that are allocated in all, the most of them at once, and the module's words.
fn cost(guest: &Guest) -> [usize; 3] {
    on_small_stack(|| {
        let mut words = 0;
        let counts = allocation_counter::measure(|| {
            words = guest.compile(&options("desktop")).unwrap().spirv().len();
        });
        [counts.bytes_total as usize, counts.bytes_max as usize, words]
    })
}

/// Leaves the files of each size in `target/tmp/shapes`, for `wavelift bench`.
fn check(dialect: Dialect) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shapes");
    fs::create_dir_all(&folder).unwrap();
    for Shape { name, size, steps } in SHAPES {
        let spell = |size| dialect.spell(&steps(size));
        let (Some(small), Some(large)) = (spell(size / SCALE), spell(size)) else { continue };
        let module = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        for (size, guest) in [(size, &large), (size / SCALE, &small)] {
            let file = format!("{name}.{dialect:?}.{size}").to_lowercase();
            fs::write(folder.join(&file), guest.to_bytes()).unwrap();
            let (status, said) =
                capped(&folder, ["compile", &file, "-o", module.to_str().unwrap()]);
            assert_eq!(status, 0, "{said}");
        }
        // Only the small one, since the validator's own time grows much faster than the nesting.
        let mut validator = Command::new("spirv-val");
        let judged = validator.args(["--target-env", "vulkan1.3"]).arg(&module).output().unwrap();
        assert!(judged.status.success(), "{name}: {}", String::from_utf8_lossy(&judged.stderr));

        let (small, large) = (cost(&small), cost(&large));
        println!("{name:18} {dialect:?}: from {small:?} to {large:?}");
        let is_linear =
            small.iter().zip(large).all(|(small, large)| large <= small * SCALE * SLACK);
        assert!(is_linear, "{name} grows from {small:?} to {large:?}");
    }
}

#[test]
fn scalar_branches_cost_what_their_size_does() {
    check(Dialect::Scalar);
}

#[test]
fn so_do_masked_branches() {
    check(Dialect::Masked);
}

#[test]
fn so_does_direct3d() {
    check(Dialect::Dxbc);
}

/// To survey each copy shader for each geometry program would take many times the cap.
#[test]
fn a_folder_of_copy_shaders_is_surveyed_once() {
    const FILES: u32 = 200;
    let bytes = |source: &str| -> Vec<u8> {
        assemble(source).into_iter().flat_map(u32::to_le_bytes).collect()
    };
    let geometry = bytes(
        "buffer_store_dword v0, off, s[0:3], s4 glc slc
        s_mov_b32 m0, s5; s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0); s_endpgm",
    );
    let end = "exp pos0 v1, v1, v1, v1 done; s_endpgm";
    let fitting = bytes(&format!("buffer_load_dword v1, v0, s[0:3], 0 offen glc slc; {end}"));
    let other = bytes(&format!("{} {end}", "v_mov_b32 v1, v0;".repeat(2000)));
    let folder = tempfile::tempdir().unwrap();
    let put = |name: String, bytes| fs::write(folder.path().join(name), bytes).unwrap();
    for hash in 0..FILES {
        put(format!("gs_0x{hash:016x}_0.bin"), &geometry);
        put(format!("vs_0x{hash:016x}_0.copy.bin"), if hash == 99 { &fitting } else { &other });
    }
    let (status, said) = capped(folder.path(), ["compile", ".", "-o", "out", "--jobs", "2"]);
    assert_eq!(status, 0, "{said}");
    assert_eq!(said.matches("vs_0x0000000000000063_0.copy.bin").count(), FILES as usize);
}
