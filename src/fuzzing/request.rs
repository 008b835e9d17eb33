//! Request files of both kinds.

use std::path::Path;

use serde_json::Value;

use super::{Fuzzer, Mutator, accepted, modules_of};
use crate::payload::{self, Log};
use crate::request::{AnyRequest, DxbcRequest, Request};
use crate::{Module, Options, Resolved, Stage, container, dxbc};

/// What is read must compile or be refused, and must read the same once it is written.
pub const REQUEST: Fuzzer =
    Fuzzer { seeds, mutate, run, describe: |input| String::from_utf8_lossy(input).into() };

/// The request of any file that the command takes.
pub fn of_file(path: &Path, bytes: &[u8]) -> Option<AnyRequest> {
    let amd = |request: Request| AnyRequest::Amd(request.into());
    if crate::front::dxbc::is_bytecode(bytes) {
        Some(AnyRequest::Dxbc(DxbcRequest::of_container(bytes.into()).ok()?.into()))
    } else if payload::has_its_extension(path) {
        Log::new(bytes).request(1).ok().map(amd)
    } else if container::takes(path, bytes) {
        container::read(path, bytes, <_>::default()).ok().map(amd)
    } else {
        AnyRequest::parse(bytes).ok()
    }
}

/// Without the notes, which are most of some files.
fn seeds(_: &Path, bytes: &[u8]) -> Vec<Vec<u8>> {
    let Ok(Value::Object(mut fields)) = serde_json::from_slice(bytes) else { return Vec::new() };
    fields.retain(|name, _| !name.starts_with("x-"));
    vec![Value::Object(fields).to_string().into()]
}

fn mutate(mutator: &mut Mutator, input: &[u8], donor: &[u8]) -> Option<Vec<u8>> {
    let mut json = serde_json::from_slice(input).ok()?;
    change(mutator, &mut json, &serde_json::from_slice(donor).ok()?);
    Some(json.to_string().into())
}

/// Goes down to one value. `donor` is what the other request has in the same place.
fn change(mutator: &mut Mutator, json: &mut Value, donor: &Value) {
    match json {
        Value::Object(fields) => {
            let donated = donor.as_object().into_iter().flatten();
            let names: Vec<_> = fields.keys().chain(donated.map(|it| it.0)).cloned().collect();
            let Some(name) = mutator.pick(&names) else { return };
            match (fields.get_mut(name), mutator.below(10)) {
                (Some(field), 2..) => change(mutator, field, &donor[name]),
                (Some(_), 1) => drop(fields.remove(name)),
                _ => drop(fields.insert(name.clone(), donor[name].clone())),
            }
        }
        Value::Array(items) => {
            let donated = donor.as_array().unwrap_or(items).clone();
            match mutator.pick_mut(items).filter(|_| !mutator.one_in(6)) {
                Some(item) => change(mutator, item, donated.first().unwrap_or(&Value::Null)),
                None => mutator.list(items, &donated),
            }
        }
        Value::Number(number) => match number.as_u64() {
            Some(old) => *json = change_number(mutator, old).into(),
            None => *json = f32::from_bits(mutator.number(0, 32) as u32).into(),
        },
        Value::String(text) if !donor.is_string() || !mutator.one_in(4) => {
            change_text(mutator, text)
        }
        Value::Bool(flag) => *flag ^= true,
        _ => *json = donor.clone(),
    }
}

fn change_number(mutator: &mut Mutator, old: u64) -> u64 {
    let bits = if old >> 32 != 0 || mutator.one_in(8) { 64 } else { 32 };
    mutator.number(old, bits)
}

/// Changes an address, a register's number, or one of a string of words.
fn change_text(mutator: &mut Mutator, text: &mut String) {
    let mut tokens: Vec<_> = text.split(' ').map(str::to_owned).collect();
    let Some(token) = mutator.pick_mut(&mut tokens) else { return };
    let hex = |digits| u64::from_str_radix(digits, 16).ok();
    if let Some(old) = token.strip_prefix("0x").and_then(hex) {
        *token = format!("{:#x}", change_number(mutator, old));
    } else if let Some(old) = hex(token).filter(|_| !mutator.one_in(4)) {
        *token = format!("{:08x}", mutator.number(old, 32));
    } else if token.ends_with(|last: char| last.is_ascii_digit()) && mutator.one_in(2) {
        let stem = token.trim_end_matches(|it: char| it.is_ascii_digit());
        *token = format!("{stem}{}", mutator.number(0, 12));
    } else {
        let donor = tokens.clone();
        mutator.list(&mut tokens, &donor);
    }
    *text = tokens.join(" ");
}

fn run(input: &[u8]) -> Vec<Module> {
    match AnyRequest::parse(input) {
        Ok(AnyRequest::Amd(request)) => compile(&request),
        Ok(AnyRequest::Dxbc(request)) => {
            std::hint::black_box(request.check(request.state()));
            let options = request.options(&Options::default());
            modules_of(dxbc::link(&request.containers(), &options))
        }
        Err(_) => Vec::new(),
    }
}

/// Compiles each program for its own draw, after the one before it in the pipeline.
pub fn compile(request: &Request) -> Vec<Module> {
    match AnyRequest::parse(request.to_json().as_bytes()) {
        Ok(AnyRequest::Amd(saved)) => assert!(saved.program() == request.program()),
        other => panic!("what `--emit request` writes is refused: {:?}", other.err()),
    }
    std::hint::black_box(request.check(request.state()));

    let (mut shared, mut modules) = (request.options(&Options::default()), Vec::new());
    let mut programs: Vec<_> = request.programs().collect();
    programs.sort_by_key(|it| it.program().state.stage() == Stage::Pixel);
    for program in programs {
        let Some(shader) = accepted(program.lift(request.state())) else { continue };
        let (plan, mut draw) = (shader.plan(), Resolved::new());
        let resolved = accepted(plan.resolve(program.user_data(), request.state(), &mut draw));
        let key = resolved.map_or(plan.default_key(), |()| draw.key());
        let options = program.options(&shared);
        for module in modules_of(shader.compile(key, &options)) {
            shared.follow(&module);
            modules.push(module);
        }
    }
    modules
}
