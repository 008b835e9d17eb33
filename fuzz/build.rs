//! Links the SPIRV-Tools library that was installed with the `spirv-val` on the path.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let path = env::var_os("PATH").unwrap_or_default();
    let tools = env::split_paths(&path).find(|folder| folder.join("spirv-val").is_file());
    let libraries = tools.expect("spirv-val is not on the path").with_file_name("lib");
    println!("cargo::rustc-link-search=native={}", libraries.display());
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", libraries.display());
    println!("cargo::rustc-link-lib=SPIRV-Tools-shared");
}
