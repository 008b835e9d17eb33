//! Names the shared library, so that a program records that name and not a path.

fn main() {
    let flag = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("windows") => return,
        Ok("macos") => "-Wl,-install_name,@rpath/libwavelift_c.dylib",
        _ => "-Wl,-soname,libwavelift_c.so",
    };
    println!("cargo::rustc-link-arg-cdylib={flag}");
    println!("cargo::rerun-if-changed=build.rs");
}
